/** Past one of these comes a refusal, never a silent cut. docs/trigger.md gives the reasons. */
export const LIMITS = {
	targets: 10_000,
	rememberedRecords: 1_000_000,
	waitingMegabytes: 32,
	setAside: 500_000,
	inventory: 100_000,
	outlines: 50_000,
	pages: 50_000,
	results: 100_000,
	spareFinds: 20_000,
	replyMegabytes: 64,
	nesting: 100,
	concurrency: 32,
	pollMs: 20_000,
} as const;

const COUNTS = new Intl.NumberFormat('en-US');

export const formatCount = (count: number): string =>
	Number.isInteger(count) && Math.abs(count) < 1000 ? String(count) : COUNTS.format(count);
