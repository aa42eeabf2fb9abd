export interface Row {
	measure: string;
	measured: string;
}

export const median = (values: number[]): number =>
	values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
export const count = (value: number): string => value.toLocaleString('en-US');
export const duration = (ms: number): string =>
	ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`;
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 2 ? 2 : 1)}×`;

export async function repeat<T>(runs: number, measure: () => Promise<T>): Promise<T[]> {
	const results: T[] = [];
	for (let run = 0; run < runs; run++) results.push(await measure());
	return results;
}

/** A figure from a run that did something else than it should is worse than none. */
export function expectCount(what: string, actual: number, expected: number): void {
	if (actual !== expected) throw new Error(`Expected ${count(expected)} ${what}, and got ${count(actual)}`);
}

export function toTable(rows: Row[]): string {
	return [
		['Measure', 'Measured'],
		['---', '---'],
		...rows.map(({ measure, measured }) => [measure, measured]),
	]
		.map((cells) => `| ${cells.join(' | ')} |`)
		.join('\n');
}

export const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
