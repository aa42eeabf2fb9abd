import { RANSOMWARE_ROUTES } from '../../dev/sandbox';
import { errorsOf, HOUR, itemsOf, OLD, story } from '../support/story';

const { flat: FLAT } = RANSOMWARE_ROUTES;
const OURS = { victim: 'Our Shop', website: 'example.com' };
const TICKETS = { events: ['ransomware'], output: 'finding', options: { minPriority: 'P3' } };

const summaryOf = (results) => itemsOf(results).map(({ status, priority }) => `${status} ${priority}`);

/** A trigger that has learned twelve strangers. `settle` polls past a full scan, and gives all that came. */
const watching = (route, play, parameters = TICKETS) =>
	story({ pageSize: 5 }, async (stage) => {
		const { world, records, watchlists, poll } = stage;
		watchlists.watch('keyword', 'Example Corp');
		const strangers = records.addMany('ransomware', 'akira', 12, OLD);
		const trigger = world.publish(parameters, { credential: { ransomwareRoute: route } });
		await poll(trigger);
		await play({
			...stage,
			trigger,
			strangers,
			post: (fields, group = 'akira') => records.add('ransomware', group, fields),
			settle: async () => [...(await poll(trigger, 1, HOUR + 1)), ...(await poll(trigger, 5))],
		});
	})();

describe.each([...Object.values(RANSOMWARE_ROUTES), `${FLAT}?domain={domain}`])('at %s', (route) => {
	test('our victim comes once as a P1, whatever happens to its row, and strangers never', () =>
		watching(route, async ({ records, post, settle, trigger }) => {
			const ours = post(OURS);
			records.addMany('ransomware', 'akira', 50);
			const results = await settle();
			for (const change of [
				{ id: 9999, description: 'All data is published.', post_url: `http://mirror.onion/post/${ours.id}` },
				{ victim: 'OUR SHOP', group: 'Akira' },
				{ created_at: '2026-02-01T00:00:00Z' },
				{ post_url: 'http://mirror.onion/moved' },
			]) {
				records.alter(ours, change);
				results.push(...(await settle()));
				trigger.restart();
			}
			expect([summaryOf(results), errorsOf(results)]).toEqual([['new P1'], []]);
		}));

	test("a second group, and the same group's next post, are news", () =>
		watching(route, async ({ world, post, settle }) => {
			post(OURS);
			const results = await settle();
			await world.clock.sleep(48 * HOUR);
			post(OURS);
			post(OURS, 'lockbit');
			results.push(...(await settle()));
			const groups = itemsOf(results).map(({ group }) => group.id);
			expect([groups.length, new Set(groups).size]).toEqual([3, 2]);
		}));
});

test.each([
	['a stranger gets our site', 'Firm', 'example.com', ['new P4', 'escalated P1']],
	["a keyword's victim gets our site", 'Example Corp', 'example.com', ['new P2', 'escalated P1']],
	["a keyword's victim gets another site", 'Example Corp', 'other.example', ['new P2']],
	['a stranger gets its own site', 'Firm', 'other.example', ['new P4']],
])('when %s filled in, it stays one case', (_, victim, website, expected) =>
	watching(
		FLAT,
		async ({ records, post, settle }) => {
			const row = post({ victim, website: undefined });
			const results = await settle();
			records.alter(row, { website });
			results.push(...(await settle()), ...(await settle()));
			expect(summaryOf(results)).toEqual(expected);
			expect(new Set(itemsOf(results).map(({ group }) => group.id)).size).toBe(1);
		},
		{ ...TICKETS, options: {} },
	),
);

test('a victim that was filtered comes once its site turns out to be ours', () =>
	watching(FLAT, async ({ records, post, settle }) => {
		const row = post({ website: undefined });
		expect(summaryOf(await settle())).toEqual([]);
		records.alter(row, { website: 'example.com' });
		expect(summaryOf(await settle())).toEqual(['escalated P1']);
	}));

test('a new keyword, a post that is taken down and a change of route bring no old victim', () =>
	watching(
		FLAT,
		async ({ records, watchlists, strangers, settle, trigger }) => {
			watchlists.watch('keyword', 'Test Firm');
			records.remove(strangers[0]);
			const results = [...(await settle()), ...(await settle())];
			records.addMany('ransomware', 'akira', 20, OLD);
			trigger.setup.credential.ransomwareRoute = RANSOMWARE_ROUTES.nested;
			results.push(...(await settle()));
			expect([summaryOf(results), errorsOf(results)]).toEqual([[], []]);
		},
		{ ...TICKETS, statuses: ['new', 'escalated', 'resolved'], options: { resolveAfterHours: 0 } },
	));

test.each(['domain', 'keyword'])(
	'no victim is judged while the list of %ss is down after a restart',
	(list) =>
		watching(FLAT, async ({ faults, post, poll, settle, trigger }) => {
			const heal = faults.inject({ type: 'status', status: 503, path: `/watchlists/${list}` });
			trigger.restart();
			post(OURS);
			post({ victim: 'Example Corp' });
			post({});
			expect(summaryOf(await poll(trigger, 3))).toEqual([]);
			heal();
			expect(summaryOf(await settle())).toEqual(['new P1', 'new P2']);
		}),
);

test('a service without a list of keywords is an error, and our own victim still comes', () =>
	watching(FLAT, async ({ faults, post, settle, trigger }) => {
		faults.inject({ type: 'status', status: 404, path: '/watchlists/keyword' });
		trigger.restart();
		post(OURS);
		const results = await settle();
		expect(summaryOf(results)).toEqual(['new P1']);
		expect(errorsOf(results)[0]).toContain('watched keywords');
	}));

test('while the route is taken away other events go on, and no victim is lost', () =>
	watching(
		FLAT,
		async ({ add, post, settle, trigger }) => {
			trigger.setup.credential.ransomwareRoute = '';
			post(OURS);
			add('credential', 1, { victim_type: 'employee' });
			const results = await settle();
			expect(itemsOf(results)).toMatchObject([{ kind: 'credential' }]);
			expect(errorsOf(results)[0]).toContain('has no Ransomware Route');
			trigger.setup.credential.ransomwareRoute = FLAT;
			expect(summaryOf(await settle())).toEqual(['new P1']);
		},
		{ ...TICKETS, events: ['credential', 'ransomware'] },
	));

test.each([
	['', 'has no Ransomware Route'],
	['https://other.example/victims', 'on another host'],
	['/api/v1/wrong', 'no such route'],
])('the route %j fails the test event and the publishing', (ransomwareRoute, message) =>
	story({}, async ({ world, add }) => {
		add('credential', 1);
		const trigger = world.publish(
			{ events: ['credential', 'ransomware'] },
			{ credential: { ransomwareRoute } },
		);
		const results = [await trigger.poll({ mode: 'manual' }), await trigger.poll()];
		expect(errorsOf(results)).toEqual(Array(2).fill(expect.stringContaining(message)));
	})(),
);
