// The whole way: the Case node in n8n's engine, its parameters as the editor saves them, and n8n's HTTP client.
import { inspect } from 'node:util';
import { Jira } from '../../../dev/stand-ins/jira';
import { ServiceNow, SERVICENOW } from '../../../dev/stand-ins/servicenow';
import { TheHive } from '../../../dev/stand-ins/thehive';
import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { SAMPLE_CASE_ID } from '../../src/case-node/operation';
import { NOTICE } from '../../src/store/entries';
import { runCaseNode } from '../support/case-node';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { parametersFor, picked, signedInTo, SYSTEMS } from '../support/ticket-systems';
import { cards, fixed, flaw, leak } from '../tickets/support';

const NAME = 'Tickets';

const tenant = useTenant();
const clock = useClock();
let standIn;
let parameters;

function useStandIn(StandIn) {
	beforeEach(async () => {
		standIn = await new StandIn().start();
		parameters = {};
		await giveName(tenant, { name: NAME, on: 'ticketWork' });
	});
	afterEach(async () => await standIn.close());
}

const run = async (hint = {}) =>
	await runCaseNode(
		tenant,
		{ resource: 'ticket', ...parametersFor(standIn, parameters) },
		{ ...signedInTo(standIn), items: [{ on: 'ticketWork', name: NAME, ...hint }] },
	);

/** Records these, and gives the output of a run that comes a minute later. */
async function after(...findings) {
	await tenant.record(findings.flat());
	clock.pass(MINUTE_MS);
	const output = await run();
	clock.pass(MINUTE_MS);
	return output;
}

const routeCards = (destination) => ({ routes: { route: [{ by: 'kind', kind: 'card', ...destination }] } });
const resultsOf = (output) => output.map(({ result }) => result);
const theRow = async () => (await tenant.rows('tickets'))[0];
const theCase = async () => (await tenant.cases())[0];
const notices = async () =>
	(await tenant.rows('entries')).filter(({ type }) => type === NOTICE.type).map(NOTICE.dataOf);

describe.each(SYSTEMS)('$label', ({ label, StandIn }) => {
	useStandIn(StandIn);

	test('a flaw is filed with the extra labels, and closed when it is fixed', async () => {
		parameters = { options: { extraFields: '{"labels": ["soc"]}' } };

		const [filed] = await after(flaw('a'));
		expect(filed).toMatchObject({ result: 'filed', ticket: standIn.tickets()[0].name, priority: 'P2' });
		expect(filed.url.startsWith(`${standIn.url}/`)).toBe(true);
		expect(standIn.tickets()[0].labels).toEqual(
			expect.arrayContaining(['threat-intel', 'vulnerability', 'soc']),
		);

		expect(resultsOf(await after(fixed('a', 0)))).toEqual(['commented', 'closed']);
		expect([standIn.tickets()[0].isOpen, standIn.refusals]).toEqual([false, []]);
	});

	test('a test run checks the connection, and files nothing', async () => {
		await tenant.record(leak('ann'));

		expect(await run({ caseId: SAMPLE_CASE_ID })).toMatchObject([
			{ goesTo: expect.stringContaining(standIn.url) },
		]);
		expect(standIn.tickets()).toEqual([]);
	});

	test("it follows a person's move and due date", async () => {
		await after(leak('ann'));
		standIn.moveTicket(0);
		standIn.moveDueDate(0, '2026-07-01');
		await after();

		const { name, dueOn = '2026-06-18' } = standIn.tickets()[0];
		expect(await theRow()).toMatchObject({ name, dueOn, state: 'open' });
	});

	test('a hidden ticket leaves its case open, and is taken up again when it shows', async () => {
		await after(leak('ann'));
		standIn.hideTicket(0);
		clock.pass(HOUR_MS);
		await after();
		expect([(await theRow()).state, (await theCase()).state]).toEqual(['missing', 'open']);

		standIn.hideTicket(0, false);
		clock.pass(HOUR_MS);
		await after();
		expect([(await theRow()).state, standIn.tickets().length]).toEqual(['open', 1]);
	});

	test('after a 429 nothing is sent until the wait is over, and then all are filed', async () => {
		standIn.limitRate(600);
		await after(Array.from({ length: 20 }, (_, number) => leak(`user${number}`)));
		await after();
		expect(standIn.received).toHaveLength(1);

		clock.pass(10 * MINUTE_MS);
		expect(resultsOf(await after())).toEqual(Array(20).fill('filed'));
	});

	test('an expired token is an outage, which closes nothing and spills no secret', async () => {
		await after(leak('ann'));
		standIn.isTokenExpired = true;
		clock.pass(HOUR_MS);

		const error = await after().catch((thrown) => thrown);

		expect(error.message).toBe(`${label} does not accept the credential (HTTP 401)`);
		expect([(await theRow()).state, (await theCase()).state]).toEqual(['open', 'open']);
		const kept = [error, await tenant.rows('outages'), await tenant.rows('entries')];
		expect(inspect(kept, { depth: null })).not.toContain(standIn.authorization.split(' ')[1]);
	});

	test('64 new cases take little more than a request each', async () => {
		const output = await after(Array.from({ length: 64 }, (_, number) => leak(`user${number}`)));

		expect([output.length, standIn.tickets().length]).toEqual([64, 64]);
		expect(standIn.received.length).toBeLessThan(80);
	});
});

describe('Jira', () => {
	useStandIn(Jira);

	test("a German site with a scoped token files by each route's scheme, and closes", async () => {
		Object.assign(standIn, { siteLanguage: 'de', hasScopedToken: true, asksForResolution: true });
		parameters = routeCards({ project: picked('OPS'), issueType: picked('Bug'), assignee: picked('') });

		await after(flaw('a', 'Critical'));
		const [ofCards] = await after(cards(0, 1));
		await after(flaw('a', 'Critical', { status: 'resolved', open: 0 }));

		expect(ofCards.url).toBe(`${standIn.url}/browse/OPS-2`);
		expect(standIn.tickets()).toMatchObject([
			{ name: 'SEC-1', priority: 'P1', isOpen: false },
			{ name: 'OPS-2', priority: ofCards.priority, isOpen: true },
		]);
		expect(standIn.refusals).toEqual([]);
	});

	test('Data Center is an error that points to the pattern, and the alerts hear of it', async () => {
		standIn.isDataCenter = true;

		await expect(after(leak('ann'))).rejects.toThrow('Jira Data Center');
		expect(await tenant.rows('outages')).toMatchObject([{ reason: expect.stringContaining('github.json') }]);
	});
});

describe('TheHive', () => {
	useStandIn(TheHive);

	test("an imported alert keeps its case open until TheHive's case is closed", async () => {
		await after(leak('ann'));
		standIn.importTicket(0);
		clock.pass(HOUR_MS);
		await after(leak('ann', 'another password'));
		expect([(await theCase()).state, standIn.cases[0].comments.length]).toEqual(['open', 1]);

		standIn.closeTicket(0, 'done');
		await after();
		expect([(await theCase()).state, (await theRow()).state]).toEqual(['closed', 'closed']);

		await after(leak('ann', 'a third password'));
		expect(standIn.tickets()).toMatchObject([{ isOpen: false }, { isOpen: true }]);
		expect(standIn.refusals).toEqual([]);
	});

	test("reopening TheHive's case reopens ours", async () => {
		await after(leak('ann'));
		standIn.closeTicket(0, 'forGood');
		await after();
		standIn.reopenTicket(0);
		await after();

		expect(await theRow()).toMatchObject({ state: 'open' });
	});
});

describe('ServiceNow', () => {
	useStandIn(ServiceNow);

	test("a route's group is assigned by its name", async () => {
		parameters = routeCards({ group: { __rl: true, mode: 'id', value: 'Security' } });

		await after(cards(0, 1));

		expect(standIn.incidents[0].columns.assignment_group).toBe(SERVICENOW.groupId);
	});

	test('a dropped note is a problem, and is written once the right is given', async () => {
		await after(leak('ann'));
		standIn.readOnlyColumns = ['work_notes'];
		expect(await after(leak('ann', 'another password'))).toMatchObject([
			{ result: 'refused', reason: expect.stringContaining('dropped a work note') },
		]);

		standIn.readOnlyColumns = [];
		await after();
		expect([standIn.tickets()[0].comments.length, (await theRow()).problem]).toEqual([1, null]);
	});

	test('a note that cannot be read back is written only once', async () => {
		await after(leak('ann'));
		standIn.unreadableColumns = ['work_notes'];
		await after(leak('ann', 'another password'));
		clock.pass(HOUR_MS);
		await after();

		expect(standIn.tickets()[0].comments).toHaveLength(1);
		expect((await theRow()).problem).toContain('read work_notes');
	});

	test("under an ignored filter no stranger's incident is adopted", async () => {
		standIn.addStrangersTicket();
		standIn.unsearchableColumns = ['correlation_id'];

		await after(leak('ann'));

		expect(await theRow()).toMatchObject({
			remoteId: null,
			problem: expect.stringContaining('ignores our filter'),
		});
		expect(standIn.tickets()).toMatchObject([{ comments: [], description: '' }]);
	});

	test('a person is told of a dropped column', async () => {
		standIn.readOnlyColumns = ['due_date'];

		await after(leak('ann'));

		expect(await notices()).toMatchObject([{ text: expect.stringContaining('due_date') }]);
	});
});
