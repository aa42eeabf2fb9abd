import { Jira } from '../../../dev/stand-ins/jira';
import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { SAMPLE_CASE_ID } from '../../src/case-node/operation';
import { runCaseNode } from '../support/case-node';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { parametersFor, picked, signedInTo } from '../support/ticket-systems';
import { cards, fixed, flaw, leak } from './support';

const tenant = useTenant();
const clock = useClock();
const HINT = { on: 'ticketWork', name: 'Jira' };

let jira;
beforeEach(async () => {
	jira = await new Jira().start();
	await giveName(tenant, HINT);
});
afterEach(async () => await jira.close());

async function fileInJira(parameters = {}, item = HINT) {
	clock.pass(MINUTE_MS);
	const all = { resource: 'ticket', ...parametersFor(jira, parameters) };
	return await runCaseNode(tenant, all, { ...signedInTo(jira), items: [item] });
}

const toFraud = { routes: { route: [{ by: 'kind', kind: 'card', project: picked('FRAUD') }] } };

test('the output says what has happened to each ticket', async () => {
	const resultsAfter = async (finding) => {
		await tenant.record(finding);
		return (await fileInJira()).map(({ result }) => result);
	};
	await tenant.record(flaw('a'));
	const title = expect.stringContaining('a.example.com');
	expect(await fileInJira()).toMatchObject([
		{ result: 'filed', title, priority: 'P2', ticket: 'SEC-1', url: `${jira.url}/browse/SEC-1` },
	]);
	expect(await resultsAfter(fixed('a', 0))).toEqual(['commented', 'closed']);
	expect(await resultsAfter(flaw('b'))).toEqual(['reopened', 'commented', 'updated']);
	expect(await resultsAfter([])).toEqual([]);

	jira.refusesTitles = /ann@/;
	await tenant.record(leak('ann'));
	expect(await fileInJira()).toMatchObject([
		{
			result: 'refused',
			title: expect.stringContaining('ann@'),
			url: null,
			reason: expect.stringContaining('Team'),
		},
	]);
});

test('a route goes by a kind that is picked', async () => {
	await tenant.record(cards(1, 1));
	expect(await fileInJira(toFraud)).toMatchObject([{ ticket: 'FRAUD-1' }]);
});

test('a bad setting fails with an outage that names it, until it is corrected', async () => {
	await expect(fileInJira({ options: { dueDaysP1: -1 } })).rejects.toThrow(
		"'Due Days for P1' is not a valid number",
	);
	expect(await tenant.rows('outages')).toMatchObject([
		{ system: 'Jira', reason: expect.stringContaining('Due Days for P1'), endedAt: null },
	]);
	await fileInJira();
	expect(await tenant.rows('outages')).toMatchObject([{ endedAt: Date.now() }]);
});

test('an expired token is an outage, though the search answers', async () => {
	jira.isTokenExpired = true;
	await expect(fileInJira()).rejects.toThrow('401');
	expect(await tenant.rows('outages')).toMatchObject([{ endedAt: null }]);
});

test('a system that goes down in a run costs one round of cases, and the tickets before it are in the output', async () => {
	await tenant.record(Array.from({ length: 100 }, (_, index) => leak(`user${index}`)));
	const handle = jira.handle.bind(jira);
	jira.handle = (request) => {
		if (jira.tickets().length === 20) jira.goDown();
		return handle(request);
	};
	const results = (await fileInJira()).map(({ result }) => result);
	expect(results.filter((result) => result === 'filed')).toHaveLength(20);
	expect(results).toHaveLength(32);
	expect(await tenant.rows('outages')).toMatchObject([{ endedAt: null }]);
});

test('one that takes no write at all is down too', async () => {
	await tenant.record(Array.from({ length: 40 }, (_, index) => leak(`user${index}`)));
	jira.fail({ type: 'unavailable' });
	await expect(fileInJira()).rejects.toThrow('503');
	expect(await tenant.rows('tickets')).toHaveLength(16);
	jira.recover();
	expect(await fileInJira()).toHaveLength(40);
});

test('a second workflow for another site of the same system is refused', async () => {
	await tenant.record(leak('ann'));
	await fileInJira();
	await jira.close();
	jira = await new Jira().start();
	const second = { ...HINT, name: 'Other Jira' };
	await giveName(tenant, second);
	await expect(fileInJira({}, second)).rejects.toThrow(
		"The trigger 'Jira' files this tenant's cases at another site",
	);
	expect(jira.tickets()).toEqual([]);
});

test('a test run checks the connection and each route, shows what it would file, and writes nothing', async () => {
	await tenant.record([leak('ann'), flaw('a', 'Low')]);
	const entries = await tenant.rows('entries');
	const sample = { ...HINT, caseId: SAMPLE_CASE_ID };
	expect(await fileInJira(toFraud, sample)).toMatchObject([
		{
			goesTo: expect.stringContaining('in SEC'),
			routes: [{ value: 'card', goesTo: expect.stringContaining('in FRAUD') }],
			casesWithoutTicket: 1,
			wouldFile: [{ title: expect.stringContaining('ann@'), priority: 'P2' }],
		},
	]);
	await expect(fileInJira({ project: picked('TYPO') }, sample)).rejects.toThrow('TYPO');
	expect([jira.tickets(), await tenant.rows('entries')]).toEqual([[], entries]);
});

test('without its trigger it says what it lacks', async () => {
	await expect(fileInJira({}, {})).rejects.toThrow('needs its own Case Trigger');
});
