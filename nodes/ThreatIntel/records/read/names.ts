import { cached } from '../../core/remember';

/** `Card_Number`, `cardNumber` and `card-number` are all `cardnumber`. */
export const compact = cached((name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));

/** Of a dotted path: `victim.Maiden_Name` is `maidenname`. */
export const lastNameOf = cached((path) => compact(path.split('.').at(-1) ?? path));

export const wordsOf = (name: string): string[] =>
	name
		.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, ' ')
		.toLowerCase()
		.match(/[\p{L}\p{N}]+/gu) ?? [];

/** A list of names or words, written with spaces between them. */
export const names = (list: string): string[] => list.split(' ');
