import { expectFailure, expectSuccess } from '../imported';
import { setups } from '../setups';
import { DOMAIN, type Stage } from '../stage';
import { createTable } from '../tables';

export function describeSync(stage: Stage): void {
	/** Runs it on a watchlist that holds kept.example and stale.example. */
	async function sync(domains: string[]) {
		const { watchlists } = stage.sandbox;
		const { id } = watchlists.addGroup('From the table');
		for (const domain of ['kept.example', 'stale.example'])
			watchlists.watch('domain', { domain, watchlistid: id });
		const table = await createTable(
			stage.n8n,
			['domain'],
			domains.map((domain) => ({ domain })),
		);
		const workflow = await stage.import(setups.sync(table.id, id));
		return workflow.run();
	}

	const watched = () => stage.sandbox.watchlists.entries('domain').map(({ domain }) => domain);

	describe('a watchlist from a table', () => {
		test('gains and loses domains, and other watchlists lose none', async () => {
			expectSuccess(await sync(['kept.example', 'new.example']));
			expect(watched()).toEqual([DOMAIN, 'kept.example', 'new.example']);
		});

		test('fails with the reason when the service refuses a domain', async () => {
			stage.sandbox.settings.quotas.domain = 3;
			expectFailure(await sync(['kept.example', 'new.example', 'over.example']), /over\.example: .*quota/);
			expect(watched()).toEqual([DOMAIN, 'kept.example', 'new.example']);
		});

		test.each([
			['an empty table', [], 'no input item has a value'],
			['an unreadable row', ['kept.example', '???'], 'could not be read'],
		])('fails on %s, and deletes nothing', async (_, table, reason) => {
			expectFailure(await sync(table), reason);
			expect(watched()).toEqual([DOMAIN, 'kept.example', 'stale.example']);
		});
	});
}
