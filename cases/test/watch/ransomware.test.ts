import { RANSOMWARE_ROUTES } from '../../../dev/sandbox';
import { Jira } from '../../../dev/stand-ins/jira';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { acceptCase, closeCase, muteSubject } from '../../src/store/decisions';
import { findByText, selectCases } from '../../src/store/search';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { emptyService, WatchWorkflow } from '../support/watch';
import { runAgainst } from '../tickets/support';

const tenant = useTenant();
const clock = useClock();

let service;
let watch;
beforeEach(async () => {
	service = emptyService();
	service.credential.ransomwareRoute = RANSOMWARE_ROUTES.flat;
	watch = await new WatchWorkflow(tenant, service, clock, { events: ['ransomware'], keepDays: 30 }).publish();
});

const write = (change) => tenant.store.write({ actor: 'lee' }, change);
const terms = () => ({ reason: 'Known', until: Date.now() + 9 * DAY_MS });

const addPost = (group) =>
	service.records.addRaw('ransomware', group, [
		{
			victim: 'Nordlicht Bank',
			website: 'shop.example.com',
			group,
			post_url: `http://${group}.onion/${Date.now()}`,
			description: 'We have 40 GB of payroll',
			created_at: new Date().toISOString(),
		},
	]);

async function post(group = 'akira') {
	addPost(group);
	await watch.poll(13);
	return await tenant.cases();
}

it('gets a P1 ticket that says what the post says, with no live link', async () => {
	await giveName(tenant, { name: 'Jira', on: 'ticketWork' });
	await post();
	const jira = new Jira();
	await runAgainst(tenant.store, jira);
	const [{ title, priority, description }] = jira.tickets();
	expect([title, priority]).toEqual(['Ransomware victim: Nordlicht Bank, named by akira', 'P1']);
	expect(description).toContain('We have 40 GB of payroll');
	expect(description).not.toContain('akira.onion');
});

it.each(['nordlicht', 'Akira', 'shop.example.com'])('is found by %s', async (text) => {
	await post();
	const { db } = tenant.store;
	const cases = selectCases(db, {}).where(await findByText(db, text));
	expect(await cases.execute()).toHaveLength(1);
});

it("is hidden by no mute of the victim's site, and a further post ends its exception", async () => {
	await write((tx) => muteSubject(tx, 'shop.example.com', terms()));
	const [{ id, state }] = await post();
	expect(state).toBe('open');
	await write((tx) => acceptCase(tx, id, { kind: 'risk', ...terms() }));
	clock.pass(2 * DAY_MS);
	expect(await post()).toMatchObject([{ state: 'open', openCount: 2 }]);
});

it("is recorded on day one though another group's post about the victim is known", async () => {
	await post();
	addPost('play');
	await watch.publish({ name: 'Another', dayOne: true });
	await watch.poll(2);
	expect(await tenant.cases()).toMatchObject([{ origin: 'watch' }, { origin: 'dayOne' }]);
});

it('is deleted after Keep Days, and does not come back', async () => {
	const [{ id }] = await post();
	await write((tx) => closeCase(tx, id, { reason: 'Handled' }));
	clock.pass(31 * DAY_MS);
	await watch.poll();
	await watch.publish({ dayOne: true });
	await watch.poll(13);
	expect(await tenant.cases()).toEqual([]);
});
