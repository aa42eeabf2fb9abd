import { playHistories } from './play';

const HISTORIES = 80;

test(`${HISTORIES} histories lose nothing, repeat nothing, and give each finding the right status`, async () => {
	const { counts, failures } = await playHistories(HISTORIES);
	expect(failures).toEqual([]);
	// Histories in which nothing happens would prove nothing.
	expect(counts.new / HISTORIES).toBeGreaterThan(10);
	expect(counts.edited / HISTORIES).toBeGreaterThan(1);
	for (const status of ['escalated', 'relisted', 'resolved', 'reopened'])
		expect(counts[status]).toBeGreaterThan(5);
}, 600_000);
