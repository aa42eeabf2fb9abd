import type { Jira } from '../stand-ins/jira';
import { waitFor } from '../n8n';
import type { CasesDatabase } from '../n8n/cases-database';
import { seeded, type Sandbox } from '../sandbox';
import { scenesOf, type Scene } from '../sandbox/scenes';
import { POLL_SECONDS } from './source';
import type { Change } from './tickets';

/** Call it before the trigger's baseline, and what it returns afterwards. */
export function prepareScenes(
	sandbox: Sandbox,
	jira: Jira,
	changes: Change[],
): (database: CasesDatabase) => Promise<void> {
	const { laptop, comboList, flaw, fix, relapse } = scenesOf(sandbox);
	let heard = 0;

	/** Fails unless exactly this happens in Jira. */
	async function scene({ story, play }: Scene, expected: string): Promise<void> {
		console.log(`\n▶ ${story}`);
		play();
		await waitFor(`"${expected}"`, () => changes.length > heard);
		expectChanges(expected);
	}

	function expectChanges(expected: string): void {
		const actual = changes
			.slice(heard)
			.map(({ number, change, priority }) => `${number} ${change} ${priority}`);
		heard = changes.length;
		if (actual.join() !== expected) throw new Error(`Expected "${expected}" in Jira, and got "${actual}"`);
	}

	async function outage(database: CasesDatabase): Promise<void> {
		console.log('\n▶ Jira goes down, and a payment card leaks.');
		jira.goDown();
		sandbox.records.add('card', seeded.bins[0]);
		const tries = jira.received.length;
		await waitFor('its case', () => database.count("cases where kind = 'card'"));
		await waitFor('a try', () => jira.received.length > tries);
		expectChanges('');
		console.log('  The database has its case, and n8n keeps trying.');
		await scene({ story: 'Jira is back. Nobody presses Retry.', play: () => jira.recover() }, '3 opened P2');
	}

	/** Every poll reads the list to its end, so a read in a later poll means that the first one is over. */
	async function untilCredentialsAreRead(): Promise<void> {
		const { records, requests, settings } = sandbox;
		const lastPage = Math.ceil(records.list('credential', seeded.domains[0]).length / settings.pageSize);
		requests.length = 0;
		await waitFor('n8n to read the credentials', () => {
			const times = requests
				.filter(({ path, query }) => path.endsWith('/credentials') && query.page === String(lastPage))
				.map(({ startedAt }) => startedAt);
			return Math.max(...times) - Math.min(...times) > 1.5 * POLL_SECONDS * 1000;
		});
	}

	return async (database) => {
		await scene(laptop, '1 opened P1');

		console.log(`\n▶ ${comboList.story}`);
		comboList.play();
		await untilCredentialsAreRead();
		expectChanges('');
		console.log('  n8n read them all, and made no ticket.');

		await scene(flaw, '2 opened P2');
		await scene(fix, '2 closed P2');
		await scene(relapse, '2 reopened P2');
		await outage(database);
	};
}
