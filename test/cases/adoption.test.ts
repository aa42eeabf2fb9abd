import { foundIn } from '../../nodes/ThreatIntel/cases/found';
import { DAY_MS } from '../../nodes/ThreatIntel/core/time';
import { flawOn, found, groupOf, password } from './findings';
import { SYSTEM_NAMES, TicketFile } from './ticket-file';

const START = Date.UTC(2026, 5, 15, 12);

/** The request with which each of the released workflows made a ticket. */
const RELEASED = {
	Jira: (id, title, description) => [
		'/rest/api/2/issue',
		{
			fields: {
				project: { key: 'SEC' },
				issuetype: { name: 'Task' },
				summary: title,
				description,
				priority: { id: '2' },
				labels: ['threat-intel', `threat-intel-${id}`],
			},
		},
	],
	TheHive: (id, title, description) => [
		'/api/v1/alert',
		{ title, description, type: 'kind', source: 'threat-intel', sourceRef: id, severity: 3, tags: [] },
	],
	ServiceNow: (id, title, description) => [
		'/api/now/table/incident',
		{
			short_description: title,
			description,
			impact: 2,
			urgency: 1,
			correlation_id: id,
			correlation_display: 'Threat Intel',
		},
	],
};

beforeEach(() => vi.useFakeTimers({ now: START }));
afterEach(() => vi.useRealTimers());

describe.each(SYSTEM_NAMES)('a ticket that the released workflows made in %s', (system) => {
	let file;
	beforeEach(() => void (file = new TicketFile(system)));

	function fileAsReleased({ findings: [{ group }], title, description }) {
		const text = `${description}\n\nRef ${Date.now()}-0123456789ab`;
		const [path, body] = RELEASED[system](group.formerId ?? group.id, title, text);
		file.request({ method: 'POST', url: `http://127.0.0.1${path}`, body: JSON.stringify(body) });
	}

	function after(...entries) {
		vi.setSystemTime(Date.now() + DAY_MS);
		file.tables.append(entries);
		file.run();
		return file.desk.tickets();
	}

	test('gets the news, and keeps its text', () => {
		fileAsReleased(groupOf('credential', password('ann')));
		const [before] = file.desk.tickets();
		const { title, description } = before;
		expect(after(found('credential', password('ann', 'Marked-Second')))).toMatchObject([
			{ title, description, comments: { length: 1 } },
		]);
	});

	test('closes when its flaw is fixed', () => {
		fileAsReleased(groupOf('vulnerability', flawOn('a')));
		const fixed = found('vulnerability', flawOn('a'), { status: 'resolved', open: 0 });
		expect(after(fixed)).toMatchObject([{ isOpen: false, comments: { length: 1 } }]);
	});

	test('stays closed on day one for what it shows, and reopens for what it does not', () => {
		const [leak, flaw] = [groupOf('credential', password('ann')), groupOf('vulnerability', flawOn('a'))];
		for (const [index, group] of [leak, flaw].entries()) {
			fileAsReleased(group);
			file.desk.closeTicket(index, 'done');
		}
		const listed = [leak, flaw, groupOf('vulnerability', flawOn('aa'))];
		const [ofLeak, ofFlaw] = after(...listed.flatMap((group) => foundIn(group, 'dayOne')));
		expect(ofLeak).toMatchObject({ isOpen: false, comments: [] });
		expect(ofFlaw).toMatchObject({
			isOpen: true,
			comments: [expect.stringMatching(/^Vulnerability: .* on aa\./)],
		});
	});

	test('is adopted by one of two devices with its name, and by no other tenant', () => {
		const device = (hwid) => ({ hwid, email: `${hwid}@example.com` });
		fileAsReleased(groupOf('credential', device('AAAA1111BBBB2222')));
		const other = new TicketFile(system, { tenant: 'acme', desk: file.desk });
		other.tables.append(found('credential', device('EEEE5555FFFF6666')));
		other.run();
		const tickets = after(
			found('credential', device('AAAA1111BBBB2222')),
			found('credential', device('CCCC3333DDDD4444')),
		);
		expect(tickets.map(({ comments }) => comments.length)).toEqual([1, 0, 0]);
	});
});

test('a closed ticket from simple-jira.json stays closed on day one', () => {
	const file = new TicketFile();
	const group = groupOf('credential', { hwid: 'AAAA1111BBBB2222' });
	const [path, body] = RELEASED.Jira(group.id, group.title, group.description);
	file.request({ method: 'POST', url: `http://127.0.0.1${path}`, body: JSON.stringify(body) });
	file.desk.closeTicket(0, 'done');
	file.tables.append(foundIn(group, 'dayOne'));
	file.run();
	expect(file.desk.tickets()).toMatchObject([{ isOpen: false, comments: [] }]);
	expect(file.tables.cases()).toMatchObject([{ open: [] }]);
});
