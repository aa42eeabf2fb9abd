import { CASE_OPERATIONS } from '../../nodes/ThreatIntel/actions/case';
import rows from '../fixtures/case-log-1.json';
import { TicketFile } from './ticket-file';

afterEach(() => vi.useRealTimers());

// Never regenerate the fixture: it stands for the logs that users have.
test('a log of format 1 gives the same cases, and nothing in it is filed or told again', () => {
	vi.useFakeTimers({ now: Date.UTC(2026, 5, 20) });
	const file = new TicketFile();
	for (const row of rows) file.tables.insert(row);
	expect(file.tables.entries()).toHaveLength(rows.length);
	expect(file.tables.cases()).toMatchObject([
		{ open: { length: 2 }, tickets: [{ name: 'SEC-1' }] },
		{ open: [], exception: { kind: 'wontDo' } },
		{ findings: [{ state: 'settled' }] },
	]);
	expect(file.run()).toEqual([]);
	expect(file.tables.rows()).toHaveLength(rows.length);
});

const LOG = 'List tables, Make log, Read log, Read case, Append, Append in bulk';
const TICKETS = `${LOG}, Make memory, Read memory, Add memory, Update memory, Request`;

test.each([
	['record', `${LOG}, Delete case, List findings`],
	['fileInJira', `${TICKETS}, Find site`],
	['fileInTheHive', TICKETS],
	['fileInServiceNow', TICKETS],
])('%s keeps the outputs that saved files connect by position', (operation, outputs) => {
	expect(CASE_OPERATIONS[operation].steps.join(', ').slice(0, outputs.length)).toBe(outputs);
});
