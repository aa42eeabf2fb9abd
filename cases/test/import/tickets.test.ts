import { DAY_MS, dayOf, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { isLeak } from '../../../nodes/ThreatIntel/core/kinds';
import { logDigestOf } from '../../src/import/format';
import { useTriggers } from '../support/case-trigger';
import { found, infection, password } from '../support/findings';
import { connectTo } from '../support/ticket-systems';
import { cards, flaw, leak, ticket, useTickets } from '../tickets/support';
import { importRows, OldLog } from './support';

const scene = useTickets();
const { tenant, clock } = scene;
const triggers = useTriggers(tenant, clock);

let log;
beforeEach(() => {
	log = new OldLog();
});

const place = () => ({ system: 'Jira', route: '', asOf: Date.now() });
const keysOf = (findings) => findings.map(({ emissionId }) => emissionId);
const revisionOf = ({ kind, id, emissionId }) =>
	`${logDigestOf(isLeak(kind) ? emissionId : id).slice(0, 12)}:000000`;

/** Records and files the findings of one case as release 0.2.0 did. It had adopted a ticket with a `mark` of its own. */
async function file(findings, { mark = undefined, isReplyLost = false } = {}) {
	const [{ group, title, priority, kind }] = findings;
	log.found(...findings);
	clock.pass(MINUTE_MS);
	const dueAt = Date.now() + 3 * DAY_MS;
	const ref = logDigestOf('ref', group.id);
	const tells = findings.map(revisionOf);
	log.append(group.id, 'writing', {
		...place(),
		does: 'create',
		ref,
		tells,
		writes: { title, priority, dueAt },
	});
	const jira = await connectTo(scene.system);
	const link = await jira.create({
		title,
		description: `As release 0.2.0 wrote it\n\nRef ${ref}`,
		priority,
		dueOn: dayOf(dueAt),
		kind,
		labels: [],
		mark: mark ?? logDigestOf('main', group.id, ''),
		serial: 0,
		destination: {},
	});
	const written = { title, priority, dueAt, isAdopted: mark && true, tells };
	if (!isReplyLost) log.append(group.id, 'filed', { ...place(), ...link, ...written });
	clock.pass(MINUTE_MS);
}

function close(index, findings, how) {
	const [{ group, priority }] = findings;
	scene.system.closeTicket(index, how);
	const keys = keysOf(findings);
	const terms = { kind: how, reason: 'Closed', until: Date.now() + 90 * DAY_MS, covers: keys, priority };
	if (how !== 'done') log.append(group.id, 'accepted', terms, `ticket-${index}`);
	log.append(group.id, 'closed', { ...place(), how, byPerson: true, settles: how === 'done' ? keys : [] });
	clock.pass(MINUTE_MS);
}

async function importAndRun() {
	await importRows(tenant, log.rows);
	await scene.after();
	return await scene.after();
}

async function alertsOfCases() {
	const channel = await triggers.publish({ name: 'Chat', on: 'alerts', silenceHours: 1000 });
	await triggers.run(10 * MINUTE_MS, { every: MINUTE_MS });
	return channel.delivered.filter(({ caseId }) => caseId).map(({ type }) => type);
}

it('writes to no ticket and repeats no alert, for overdue people, devices, cards and flaws', async () => {
	await file([leak('kim')]);
	await file([found('credential', infection('lee'))]);
	await file(cards(0, 3));
	await file([flaw('vpn', 'Critical')]);
	const before = scene.system.tickets();
	clock.pass(10 * DAY_MS);
	expect(await importAndRun()).toEqual(before);
	expect(await tenant.cases()).toMatchObject(Array(4).fill({ isOverdue: 1 }));
	expect(await alertsOfCases()).toEqual([]);
});

it('comments on a ticket with what only the new watch has found', async () => {
	await file([leak('kim')]);
	clock.pass(10 * DAY_MS);
	await tenant.record(leak('kim', 'Second-Secret'));
	expect(await importAndRun()).toMatchObject([ticket('P2', true, 1)]);
});

describe.each([
	['cards', () => cards(0, 3)],
	['a login', () => [leak('kim')]],
])('a ticket for %s whose reply was lost just before the move', (_kind, findings) => {
	it('is found, and not written to', async () => {
		await file(findings(), { isReplyLost: true });
		const before = scene.system.tickets();
		expect(await importAndRun()).toEqual(before);
		expect(await scene.theRow()).toMatchObject({ state: 'open', name: before[0].name, intent: null });
		expect(await scene.notices()).toEqual([]);
	});

	it('stays closed if a person has closed it', async () => {
		await file(findings(), { isReplyLost: true });
		scene.system.closeTicket(0, 'done');
		expect(await importAndRun()).toMatchObject([ticket('P2', false, 0)]);
		expect(await scene.theCase()).toMatchObject({ state: 'closed' });
	});

	it('is made if it never arrived', async () => {
		await file(findings(), { isReplyLost: true });
		scene.system = new scene.system.constructor();
		clock.pass(10 * MINUTE_MS);
		expect(await importAndRun()).toMatchObject([
			{ ...ticket('P2', true, 0), description: expect.stringContaining('Due ') },
		]);
	});
});

it('gives later cards a ticket of their own, and leaves the closed one closed', async () => {
	await file(cards(0, 3));
	close(0, cards(0, 3), 'done');
	await tenant.record(cards(2, 2));
	expect(await importAndRun()).toMatchObject([
		ticket('P2', false, 0),
		{ isOpen: true, title: expect.stringMatching(/^1 leaked card/) },
	]);
});

it('reopens a flaw that a person closed as done, once it has stayed listed for a week', async () => {
	await file([flaw('vpn')]);
	close(0, [flaw('vpn')], 'done');
	expect(await importAndRun()).toMatchObject([ticket('P2', false, 0)]);
	clock.pass(7 * DAY_MS);
	expect(await scene.after()).toMatchObject([ticket('P2', true, 1)]);
});

it("leaves a flaw closed whose ticket a person corrected from done to won't do", async () => {
	await file([flaw('vpn')]);
	close(0, [flaw('vpn')], 'done');
	close(0, [flaw('vpn')], 'wontDo');
	clock.pass(10 * DAY_MS);
	expect(await importAndRun()).toMatchObject([ticket('P2', false, 0)]);
	expect(await scene.states()).toEqual(['accepted']);
});

it('does not let an old closing deal with a leak that day one finds, and that its ticket never named', async () => {
	await file([leak('kim')]);
	close(0, [leak('kim')], 'done');
	await importRows(tenant, log.rows);
	const backdated = { ...password('kim', 'Second-Secret'), created_at: '2026-06-01T00:00:00Z' };
	await tenant.record(found('credential', backdated), { origin: 'dayOne' });
	expect(await scene.after()).toMatchObject([ticket('P2', true, 1)]);
});

it.each([
	["its group's ID", () => leak('kim').group.id],
	["its group's ID of release 0.1.0", () => 'a'.repeat(32)],
	['its own mark, as after a lost reply', () => logDigestOf('main', leak('kim').group.id, '')],
])('keeps an adopted ticket that bears %s', async (_mark, markOf) => {
	await file([leak('kim')], { mark: markOf() });
	await importAndRun();
	expect(await scene.after(leak('kim', 'Second-Secret'))).toMatchObject([ticket('P2', true, 1)]);
	expect(await scene.notices()).toEqual([]);
});
