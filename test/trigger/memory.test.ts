import { passMinutes, useSandbox } from '../support/service';

const service = useSandbox();
const addCard = (bin = '411111') => service.sandbox.records.add('card', bin, { created_at: '2020-01-01' });
const cardsOf = (items) => (items ?? []).map(({ record }) => record.cardid);

async function baselined(parameters = {}, settings = {}) {
	const trigger = service.publish({ events: ['card'], ...parameters }, settings);
	await trigger.drain();
	return trigger;
}

test.each(['republish', 'restart'])(
	'a rename and a %s lose nothing, and renaming back repeats nothing',
	async (step) => {
		const trigger = await baselined();
		for (const name of ['Renamed', 'Node']) {
			const { cardid } = addCard();
			trigger.settings.name = name;
			trigger[step]();
			expect(cardsOf(await trigger.drain())).toEqual([cardid]);
		}
	},
);

test('two triggers that hold separate copies of a workflow’s data do not undo each other’s state', async () => {
	const first = await baselined({ scope: 'custom', bins: '411111' });
	const second = first.addSibling(
		{ events: ['card'], scope: 'custom', bins: '555555' },
		{ nodeId: 'second', name: 'Second' },
	);
	await second.drain();
	addCard('555555');
	addCard('411111');
	expect([(await second.poll()).length, (await first.poll()).length]).toEqual([1, 1]);

	// The first one saved last.
	second.saved = first.saved;
	const { cardid } = addCard('555555');
	second.restart();
	expect(cardsOf(await second.drain())).toEqual([cardid]);
});

describe.each([
	['n8n 1, which delivers it', undefined],
	['n8n 2, which discards it', 300_000],
])('saving the workflow during a poll in %s', (_, budgetMs) => {
	test('leaves the batch to the new registration', async () => {
		const trigger = await baselined();
		trigger.budgetMs = budgetMs;
		const { cardid } = addCard();
		service.sandbox.settings.latencyMs = 100;
		const outdated = trigger.poll();
		trigger.republish();
		expect([await trigger.poll(), await outdated]).toEqual([null, null]);
		expect(cardsOf(await trigger.drain())).toEqual([cardid]);
	});
});

test('in n8n 1, a poll that ends after the workflow was loaded anew is not repeated', async () => {
	const trigger = await baselined();
	trigger.budgetMs = undefined;
	addCard();
	const outdated = trigger.poll();
	trigger.republish();
	expect([(await outdated).length, await trigger.poll()]).toEqual([1, null]);
});

test('under the durable scheduler, the poll at publishing does not repeat a scheduled one that n8n has yet to save', async () => {
	const trigger = await baselined();
	const { saved } = trigger;
	addCard();
	trigger.budgetMs = 36_000;
	expect(await trigger.poll()).toHaveLength(1);
	trigger.saved = saved;
	trigger.budgetMs = 300_000;
	trigger.republish();
	expect(await trigger.poll()).toBeNull();
});

test('an older state that another writer has put back repeats nothing while the process lives', async () => {
	const trigger = await baselined();
	const { saved } = trigger;
	addCard();
	expect([(await trigger.poll()).length, await trigger.poll()]).toEqual([1, null]);
	trigger.saved = saved;
	trigger.republish();
	expect(await trigger.poll()).toBeNull();
});

describe('a trigger that replaces another under the same name', () => {
	test('takes over its memory, and loses and repeats nothing', async () => {
		const events = ['credential', 'card', 'vulnerability'];
		const trigger = await baselined({ events });
		const leak = () =>
			events.map((kind) =>
				service.sandbox.records.add(kind, kind === 'card' ? '411111' : 'example.com', {
					created_at: undefined,
				}),
			);
		leak();
		expect(await trigger.poll()).toHaveLength(3);
		leak();
		Object.assign(trigger.settings, { nodeId: 'replacement' });
		trigger.restart();
		expect((await trigger.drain()).map(({ kind }) => kind).sort()).toEqual([...events].sort());
		passMinutes(61);
		expect([await trigger.poll(), trigger.warnings, trigger.state.retired]).toEqual([null, [], undefined]);
		expect(Object.keys(trigger.staticData.global.threatIntelTriggers)).toEqual(['replacement']);
	});
});

test.each(['republish', 'restart'])(
	'a new trigger under a renamed one’s old name takes none of its memory, at a %s',
	async (step) => {
		const first = await baselined({ scope: 'custom', bins: '411111' });
		const { cardid } = addCard();
		first.settings.name = 'Renamed';
		const second = first.addSibling(
			{ events: ['card'], scope: 'custom', bins: '411111' },
			{ nodeId: 'second', name: 'Node' },
		);
		first[step]();
		expect(await second.drain()).toEqual([]);
		first.restart();
		expect(cardsOf(await first.drain())).toEqual([cardid]);
	},
);
