export function median(values: number[]): number | undefined {
	const sorted = Float64Array.from(values).sort();
	const low = sorted[(sorted.length - 1) >> 1];
	const high = sorted[sorted.length >> 1];
	return low === undefined || high === undefined ? undefined : (low + high) / 2;
}
