/** For a function that is asked the same several times in a row, as while one record is read. */
export function rememberingLast<From, To>(compute: (from: From) => To): (from: From) => To {
	let last: { from: From; to: To } | undefined;
	return (from) => (last && last.from === from ? last : (last = { from, to: compute(from) })).to;
}
