import { playHistories } from './history';

const HISTORIES = 60;

test(`${HISTORIES} histories of outages, crashes, overlapping runs and people's edits end with the right tickets`, () => {
	const { eitherCases = 0, ...counts } = playHistories(HISTORIES);
	// Histories in which nothing happens, or any ending would do, prove nothing.
	expect(Math.min(...Object.values(counts))).toBeGreaterThan(10);
	expect(eitherCases).toBeLessThan((counts.openCases + counts.closedCases) / 5);
});
