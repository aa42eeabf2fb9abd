import { useTenant } from '../support/tenant';
import { playHistories } from './history';

const HISTORIES = 24;

const tenant = useTenant({ database: 'builtIn' });

test(`${HISTORIES} histories of outages, crashes, overlapping runs and people's edits end with the right tickets`, async () => {
	const { eitherCases = 0, ...counts } = await playHistories(tenant.store, HISTORIES);
	// Histories in which nothing happens, or any ending would do, prove nothing.
	expect(Object.keys(counts)).toEqual(
		expect.arrayContaining(['wontDo', 'reopen', 'moveDueDate', 'hide', 'missingCases', 'verifiedFlaws']),
	);
	expect(eitherCases).toBeLessThan((counts.openCases + counts.closedCases) / 5);
}, 120_000);
