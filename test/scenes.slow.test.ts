import { seeded } from '../dev/sandbox';
import { infectLaptop, oldPasswords, spreadFlaw } from '../dev/sandbox/scenes';
import { CREDENTIAL_SHAPES } from '../dev/sandbox/shapes';
import { inVirtualTime } from '../dev/virtual';

/** The situations in which a security team needs a decision and not a pile of records. Options keep their defaults. */
const GROUPS = { output: 'group', statuses: ['new', 'escalated', 'resolved', 'reopened'] };
const HOUR_MS = 3_600_000;

async function itemsOf(world, trigger, polls, everyMs = 60_000) {
	const results = await world.poll(trigger, { polls, everyMs });
	expect(results.flatMap(({ error }) => error?.message ?? [])).toEqual([]);
	return results.flatMap(({ items }) => items ?? []);
}

async function published(world, parameters) {
	const trigger = world.publish(parameters);
	expect(await itemsOf(world, trigger, 2)).toEqual([]);
	return trigger;
}

describe.each(CREDENTIAL_SHAPES)('with credentials in the shape %s', (credentialShape) => {
	test('an infected laptop is one P1, at once', async () => {
		await inVirtualTime({ credentialShape }, async (world) => {
			const trigger = await published(world, GROUPS);
			infectLaptop(world.sandbox);
			const items = await itemsOf(world, trigger, 1);
			expect(items).toMatchObject([
				{
					by: 'device',
					priority: 'P1',
					count: 40,
					title: 'Infected employee device: LT-FINANCE-07, 40 logins',
				},
			]);
			expect(items[0].description).toMatch(
				/Sessions for: (vpn|sso).example.com, (vpn|sso).example.com\n[^]*Isolate.*\n.*Revoke.*\n.*Reset/,
			);
			expect(await itemsOf(world, trigger, 3, HOUR_MS)).toEqual([]);
		});
	});

	test('300 old passwords in a new combo list are silence, and a new one among them is not', async () => {
		await inVirtualTime({ credentialShape }, async (world) => {
			const passwords = oldPasswords(world.sandbox);
			const [trigger, curious] = [
				await published(world, GROUPS),
				await published(world, { statuses: ['relisted'] }),
			];
			passwords.comeRound();
			expect(await itemsOf(world, trigger, 3, HOUR_MS)).toEqual([]);
			const relisted = await itemsOf(world, curious, 3, HOUR_MS);
			expect(relisted.map(({ priority }) => priority)).toEqual(Array(300).fill('P4'));

			world.sandbox.records.add('credential', 'example.com', {
				email: 'test.person0@example.com',
				source: 'Combo list',
			});
			expect(await itemsOf(world, trigger, 1)).toMatchObject([
				{ status: 'new', name: 'test.person0@example.com' },
			]);
		});
	});
});

test('one flaw on 60 hosts is one ticket that closes, and reopens', async () => {
	await inVirtualTime({}, async (world) => {
		const trigger = await published(world, GROUPS);
		const flaw = spreadFlaw(world.sandbox);
		const opened = await itemsOf(world, trigger, 2, HOUR_MS);
		expect(opened).toMatchObject([{ by: 'flaw', status: 'new', count: 60, open: 60 }]);
		const [{ id, findings }] = opened;

		flaw.fix();
		expect(await itemsOf(world, trigger, 5, 4 * HOUR_MS)).toEqual([]);
		const closed = await itemsOf(world, trigger, 4, 4 * HOUR_MS);
		expect(closed).toMatchObject([{ id, status: 'resolved', priority: 'P2', count: 60, open: 0 }]);
		expect(closed[0].description).toContain('Close the ticket: nothing');

		flaw.comeBack();
		const first = findings.find(({ details }) => details.host === 'web-1.example.com');
		expect(await itemsOf(world, trigger, 2, HOUR_MS)).toMatchObject([
			{ id, status: 'reopened', open: 1, findings: [{ id: first.id }] },
		]);
	});
});

test('on day one, 1,537 existing records come worst first', async () => {
	await inVirtualTime({ order: 'oldestFirst' }, async (world) => {
		const { records } = world.sandbox;
		const existing = (await world.run({ resource: 'finding', returnAll: true })).length;
		const customer = { victim_type: 'customer', severity: 'medium', source: 'Combo list' };
		records.addMany('credential', seeded.domains[0], 1537 - existing - 40, customer);
		infectLaptop(world.sandbox);

		const all = await world.run({ resource: 'finding', returnAll: true });
		const priorities = all.map(({ priority }) => priority);
		expect([all.length, new Set(priorities).size, priorities]).toEqual([1537, 4, priorities.toSorted()]);
		const worst = await world.run({
			resource: 'finding',
			output: 'group',
			limit: 50,
			options: { minPriority: 'P1' },
		});
		// A device passes the filter whole, and nothing else below P1 does.
		expect(worst).toContainEqual(expect.objectContaining({ by: 'device', count: 40, priority: 'P1' }));
		const findings = worst.flatMap((group) => group.findings);
		const lesser = findings.filter(({ priority }) => priority !== 'P1');
		expect(findings.length - lesser.length).toBe(priorities.lastIndexOf('P1') + 1);
		expect(new Set(lesser.map(({ group }) => group.name))).toEqual(new Set(['LT-FINANCE-07']));
	});
});

test('a question about one address or host gets one short, honest answer', async () => {
	await inVirtualTime({}, async (world) => {
		const login = { email: 'test.clerk@example.com', url: 'https://gate.example.com/login' };
		world.sandbox.records.addMany('credential', seeded.domains[0], 250, login);
		for (const query of [login.email, 'gate.example.com']) {
			const answers = await world.run({ resource: 'finding', operation: 'lookUp', query });
			expect(answers).toMatchObject([{ total: 250, truncated: true, complete: true }]);
			expect(JSON.stringify(answers).length).toBeLessThanOrEqual(4000);
			expect(answers[0].findings.length).toBeGreaterThanOrEqual(5);
		}
	});
});
