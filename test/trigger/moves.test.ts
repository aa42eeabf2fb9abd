import { errorsOf, HOUR, itemsOf, numbered, OLD, story } from '../support/story';

const ALL = ['new', 'escalated', 'relisted', 'resolved', 'reopened'];
const statusesOf = (results) => itemsOf(results).map(({ status }) => status);

test.each([
	['America/New_York', ['2026-02-27']],
	['Asia/Tokyo', ['2026-02-27']],
	['UTC', ['2026-02-27']],
])(
	'Emit Since 27 February in %s takes a record that is dated only with that day, and not the day before',
	(timezone, days) =>
		story({}, async ({ world, add, poll }) => {
			for (const created_at of ['2026-02-26', '2026-02-27']) add('credential', 1, { created_at });
			const trigger = world.publish(
				{ events: ['credential'], firstRun: 'emitSince', since: '2026-02-27T00:00:00' },
				{ timezone },
			);
			expect(itemsOf(await poll(trigger, 2)).map(({ record }) => record.created_at)).toEqual(days);
		})(),
);

test.each([
	['at once', 0],
	['after it was on both for a while', 2],
])(
	'a domain that moves to another watchlist %s keeps its memory, and a fixed flaw resolves',
	(_, overlapHours) =>
		story({}, async ({ world, watchlists, records, faults, add, poll }) => {
			const flaws = add('vulnerability', 5);
			const trigger = world.publish({ events: ['vulnerability'], statuses: ALL });
			await poll(trigger, 1, HOUR);
			const [{ id: formerId }] = watchlists.entries('domain');
			const serve = (path, body, query = {}) =>
				faults.inject({ type: 'status', status: 200, path, body, query });
			const watchIds = (...ids) =>
				serve('/watchlists/domain', { data: ids.map((id) => ({ id, domain: 'example.com' })) });

			// The new ID's list is empty until the service has scanned it.
			watchIds(formerId, 999);
			serve('/vulnerabilities', { vulnerabilities: [] }, { domainId: '999' });
			const results = await poll(trigger, overlapHours, HOUR);
			faults.clear();
			watchIds(999);
			records.remove(flaws);
			serve('/vulnerabilities', {
				vulnerabilities: flaws.slice(1),
				pagination: { totalRecords: 4, totalPages: 1, pageSize: 100 },
			});
			results.push(...(await poll(trigger, 5, 12 * HOUR)));
			expect([itemsOf(results), errorsOf(results)]).toMatchObject([
				[{ status: 'resolved', details: { host: flaws[0].host } }],
				[],
			]);
		})(),
);

test(
	'after a new API key, an old password is still old news, and a new one comes in the same poll',
	story({ pageSize: 5 }, async ({ world, settings, add, poll }) => {
		const [{ email, password, url }] = add('credential', 30, { ...OLD, source: 'Combo list' });
		const trigger = world.publish({ events: ['credential'], statuses: ALL });
		await poll(trigger);
		trigger.setup.credential.apiKey = settings.acceptedKey = 'rotated-key';
		add('credential', 1, { email, password, url, source: 'Paste site' });
		add('credential', 1, { email, url, source: 'Paste site' });
		expect(statusesOf(await poll(trigger)).sort()).toEqual(['new', 'relisted']);
		expect(itemsOf(await poll(trigger, 2, HOUR))).toEqual([]);
	}),
);

describe('a laptop with 40 logins, 12 of them under a private address', () => {
	const laptop = (options, check) =>
		story({}, async ({ world, add, poll }) => {
			const trigger = world.publish({ events: ['credential'], output: 'group', options });
			await poll(trigger);
			const login = (device) => (index) => ({
				computer_name: device,
				source: 'Stealer log',
				victim_type: undefined,
				severity: undefined,
				email: index < 12 ? 'private@mail.example' : 'clerk@example.com',
			});
			add('credential', 40, login('LT-7'));
			add('credential', 3, login('HOME-PC'));
			const groups = itemsOf(await poll(trigger, 3, HOUR));
			expect(groups).toHaveLength(1);
			check(groups[0]);
		})();

	test.each([{ roles: ['employee'] }, { minPriority: 'P1' }])('passes %j whole', (options) =>
		laptop(options, (group) =>
			expect(group).toMatchObject({ count: 40, title: expect.stringContaining('40 logins') }),
		),
	);
});

test(
	'a trigger that moves on to a later node version repeats nothing, loses nothing and resolves its open flaws',
	story({}, async ({ world, watchlists, records, add, poll }) => {
		watchlists.watch('bin', '41111170');
		const leak = () => [
			...add('credential', 1, {
				email: 'CORP\\jdoe+shop@example.com',
				computer_name: 'USER-PC',
				hwid: 'A1B2C3D4',
			}),
			...records.addMany('card', '41111170', 1),
		];
		const events = ['credential', 'card', 'vulnerability', 'port'];
		const trigger = world.publish({ events, statuses: ALL, options: { maxPerPoll: 2 } });
		await poll(trigger);
		const exposed = [...add('vulnerability', 1), ...add('port', 1, { host: 'bücher.example.com' })];
		numbered(2, leak);
		const results = await poll(trigger, 2);
		trigger.setup.settings.typeVersion = 2.1;
		trigger.republish();
		leak();
		results.push(...(await poll(trigger, 4)));
		records.remove(exposed);
		results.push(...(await poll(trigger, 4, 13 * HOUR)));
		expect(statusesOf(results)).toEqual([...Array(8).fill('new'), 'resolved', 'resolved']);
		expect(new Set(itemsOf(results).map(({ id }) => id)).size).toBe(8);
	}),
);
