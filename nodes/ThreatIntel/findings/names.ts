import {
	DESCRIPTIVE_WORDS,
	FIELD_NAMES,
	HASH_WORDS,
	SECRET_NAMES,
	SECRET_STEMS,
	SECRET_WORDS,
} from './assumed';

/** What a field's name says about its value. */
export type Meaning = 'secret' | 'hash' | 'card' | 'id' | 'descriptive' | 'other';

const MAX_CACHED_NAMES = 2000;

/** The same few names come back in every record, and a hostile record must not fill the cache. */
function cached<T>(compute: (name: string) => T): (name: string) => T {
	const results = new Map<string, T>();
	return (name) => {
		const known = results.get(name);
		if (known !== undefined) return known;
		if (results.size >= MAX_CACHED_NAMES) results.clear();
		const result = compute(name);
		if (name.length <= 100) results.set(name, result);
		return result;
	};
}

/** `Card_Number`, `cardNumber` and `card-number` are all `cardnumber`. */
export const compact = cached((name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));

/** Of a dotted path: `victim.Maiden_Name` is `maidenname`. */
export const lastNameOf = cached((path) => compact(path.split('.').at(-1) ?? path));

const wordsOf = (name: string): string[] =>
	name
		.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, ' ')
		.toLowerCase()
		.match(/[\p{L}\p{N}]+/gu) ?? [];

export const meaningOf = cached((name): Meaning => {
	const whole = compact(name);
	const words = wordsOf(name);
	const last = words.at(-1) ?? '';
	const hasWord = (list: string[]) =>
		words.some((word) => list.includes(word) || list.includes(word.replace(/\d$/, '')));

	if (FIELD_NAMES.cardNumber.includes(whole) || /card(number|num|no)s?$/.test(whole)) return 'card';
	if (DESCRIPTIVE_WORDS.includes(last) || /(length|(?<!ac)count|strength)$|^(count|total)/.test(whole))
		return 'descriptive';
	if (words.length > 1 && /^(has|is|num)$/.test(words[0] ?? '')) return 'descriptive';
	const isId = /^(id|uid|uuid)$/.test(last) || /^(card|user|domain|cve|asset|weakness)id$/.test(whole);
	if (isId && !whole.includes('session')) return 'id';
	if (SECRET_STEMS.some((stem) => whole.replace('secretar', '').includes(stem))) return 'secret';
	if (SECRET_NAMES.includes(whole) || hasWord(SECRET_WORDS)) return 'secret';
	if (hasWord(HASH_WORDS)) return words.includes('file') ? 'other' : 'hash';
	return FIELD_NAMES.time.includes(whole) || whole === 'port' ? 'descriptive' : 'other';
});

/** A list of names or words, written with spaces between them. */
export const names = (list: string): string[] => list.split(' ');
