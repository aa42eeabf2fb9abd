/** For a function that is asked the same several times in a row, as while one record is read. */
export function rememberingLast<From, To>(compute: (from: From) => To): (from: From) => To {
	let last: { from: From; to: To } | undefined;
	return (from) => (last && last.from === from ? last : (last = { from, to: compute(from) })).to;
}

const MAX_CACHED = 2000;
const MAX_CACHED_LENGTH = 100;

/** The same few names come back in every record, and a hostile record must not fill the cache. */
export function cached<To, From extends string | number = string>(
	compute: (from: From) => To,
): (from: From) => To {
	const results = new Map<From, To>();
	return (from) => {
		const known = results.get(from);
		if (known !== undefined) return known;
		if (results.size >= MAX_CACHED) results.clear();
		const result = compute(from);
		if (String(from).length <= MAX_CACHED_LENGTH) results.set(from, result);
		return result;
	};
}
