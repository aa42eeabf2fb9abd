import { errorsOf, itemsOf, story } from '../support/story';

const MISTAKES = [
	['credential', 'domains', 'example.com', 'exmaple.org'],
	['document', 'domains', 'example.com', 'exmaple.org'],
	['vulnerability', 'domains', 'example.com', 'exmaple.org'],
	['vulnerability', 'domainIds', '101', '999'],
	['card', 'bins', '411111', '411112'],
	['credential', 'emails', 'kim@example.com', 'kim@exmaple.org'],
];

describe.each(MISTAKES)('for the event %s, a mistyped second entry in %s', (kind, field, right, wrong) => {
	const parametersWith = (list) => ({ events: [kind], scope: 'custom', [field]: list });
	const mistyped = parametersWith(`${right}, ${wrong}`);
	const namesIt = [expect.stringContaining(wrong)];
	const withRecords = (play) =>
		story({}, async (stage) => {
			stage.watchlists.watch('bin', '411111');
			stage.add(kind, 10, field === 'emails' ? { email: right } : {});
			await play(stage);
		});

	test(
		'fails the test event, though the first has records enough',
		withRecords(async ({ world }) => {
			expect((await world.publish(parametersWith(right)).poll({ mode: 'manual' })).items).toHaveLength(5);
			expect(errorsOf([await world.publish(mistyped).poll({ mode: 'manual' })])).toEqual(namesIt);
		}),
	);

	test(
		'fails the publishing of a trigger that has run before, and nothing is lost meanwhile',
		withRecords(async ({ world, add, poll }) => {
			const trigger = world.publish(parametersWith(right));
			await poll(trigger, 2);
			add(kind, 1, field === 'emails' ? { email: right } : {});
			trigger.republish(mistyped);
			expect(errorsOf(await poll(trigger))).toEqual(namesIt);
			trigger.republish(parametersWith(right));
			expect(itemsOf(await poll(trigger, 2))).toHaveLength(1);
		}),
	);
});

test(
	'an outage of one typed domain does not stop the publishing',
	story({}, async ({ world, watchlists, faults, poll }) => {
		watchlists.watch('domain', 'example.org');
		const trigger = world.publish({ events: ['credential'], scope: 'custom', domains: 'example.com' });
		await poll(trigger);
		faults.inject({ type: 'status', status: 503, query: { domain: 'example.org' } });
		trigger.republish({ domains: 'example.com, example.org' });
		expect(errorsOf(await poll(trigger))).toEqual([]);
	}),
);
