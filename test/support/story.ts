import { inVirtualTime } from '../../dev/virtual';

export const OLD = { created_at: '2020-01-01T00:00:00Z' };
export const CUSTOMER = { victim_type: 'customer', severity: 'Medium', source: 'Combo list' };
export const HOUR = 3_600_000;

export const itemsOf = (results) => results.flatMap(({ items }) => items ?? []);
export const errorsOf = (results) => results.flatMap(({ error }) => error?.message ?? []);
export const statusOf = (results) => results.flatMap(({ status }) => status);
export const numbered = (count, name) => Array.from({ length: count }, (_, index) => name(index));

/** A story in virtual time, with one domain watched unless it says otherwise. */
export const story = (options, play) => async () =>
	await inVirtualTime({ empty: true, ...options }, async (world) => {
		const { records, watchlists } = world.sandbox;
		watchlists.watch('domain', 'example.com');
		await play({
			...world.sandbox,
			world,
			add: (kind, count, fields = {}) =>
				records.addMany(kind, kind === 'card' ? '411111' : 'example.com', count, fields),
			poll: async (trigger, polls = 1, everyMs = undefined) => await world.poll(trigger, { polls, everyMs }),
		});
	});
