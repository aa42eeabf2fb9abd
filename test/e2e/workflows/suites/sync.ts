import { expectFailure, expectSuccess } from '../imported';
import { setups } from '../setups';
import { DOMAIN, type Stage } from '../stage';
import { createTable, deleteTables, findTable } from '../tables';

const TABLE = 'threat_intel_domains';

export function describeSync(stage: Stage): void {
	/** Runs it on a watchlist that holds kept.example and stale.example: first to make the table, then with these in it. */
	async function sync(domains: string[]) {
		const { watchlists } = stage.sandbox;
		const { id } = watchlists.addGroup('From the table');
		for (const domain of ['kept.example', 'stale.example'])
			watchlists.watch('domain', { domain, watchlistid: id });
		const workflow = await stage.import(setups.sync(id));
		await deleteTables(stage.n8n, TABLE);
		expectFailure(await workflow.run(), 'no input item has a value');
		await (await findTable(stage.n8n, TABLE)).insert(domains.map((domain) => ({ domain })));
		await createTable(stage.n8n, ['domain'], [{ domain: 'wrong.example' }], `${TABLE}_copy`);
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
			expect(watched()).toEqual([DOMAIN, 'kept.example', 'stale.example']);
		});

		test('names an unreadable row once, and deletes nothing', async () => {
			const execution = await sync([...Array(6).fill('kept.example'), '???']);
			expectFailure(execution, /^Row 7: [^\n]*\nRefused: 1\. /);
			expect(watched()).toEqual([DOMAIN, 'kept.example', 'stale.example']);
		});
	});
}
