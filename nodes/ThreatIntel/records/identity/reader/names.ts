const MAX_CACHED_NAMES = 2000;

/** The same few names come back in every record, and a hostile record must not fill the cache. */
export function cached<T>(compute: (name: string) => T): (name: string) => T {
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

export const wordsOf = (name: string): string[] =>
	name
		.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, ' ')
		.toLowerCase()
		.match(/[\p{L}\p{N}]+/gu) ?? [];

/** A list of names or words, written with spaces between them. */
export const names = (list: string): string[] => list.split(' ');
