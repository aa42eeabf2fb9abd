import { playHistories } from './play';

const HISTORIES = 120;

test(`${HISTORIES} histories lose nothing, repeat nothing, and give each finding the right status`, async () => {
	const { unstable, floodedFromUnstable, ...byStatus } = await playHistories(HISTORIES);
	// Histories in which nothing happens would prove nothing.
	expect(byStatus.new / HISTORIES).toBeGreaterThan(10);
	expect(Math.min(...Object.values(byStatus))).toBeGreaterThan(5);
	expect(floodedFromUnstable / unstable).toBeLessThan(0.05);
}, 600_000);
