import { waitFor } from '../n8n';
import { seeded, type Sandbox } from '../sandbox';
import { scenesOf, type Scene } from '../sandbox/scenes';
import { POLL_SECONDS } from './source';
import type { Desk, Entry } from './tickets';

/** Call it before the trigger's baseline, and what it returns afterwards. */
export function prepareScenes(sandbox: Sandbox, desk: Desk): () => Promise<void> {
	const { laptop, comboList, flaw, fix, relapse } = scenesOf(sandbox);

	/** Fails unless the desk hears exactly this. */
	async function scene({ story, play }: Scene, expected: Partial<Entry>): Promise<void> {
		console.log(`\n▶ ${story}`);
		const before = desk.log.length;
		play();
		await waitFor('the ticket desk', () => desk.log.length > before);
		const heard = desk.log.slice(before);
		const fits = (entry: Entry) =>
			Object.entries(expected).every(([name, value]) => entry[name as keyof Entry] === value);
		if (heard.length > 1 || !heard.every(fits))
			throw new Error(
				`Expected ${JSON.stringify(expected)}, and got: ${heard.map(({ title }) => title).join('; ')}`,
			);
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

	return async () => {
		await scene(laptop, { number: 1, change: 'opened', priority: 'P1' });

		console.log(`\n▶ ${comboList.story}`);
		comboList.play();
		await untilCredentialsAreRead();
		if (desk.log.length > 1) throw new Error(`Old passwords made ${desk.log.length - 1} tickets.`);
		console.log('  n8n read them all, and made no ticket.');

		await scene(flaw, { number: 2, change: 'opened' });
		await scene(fix, { number: 2, change: 'closed' });
		await scene(relapse, { number: 2, change: 'reopened' });
		const card = { story: 'A payment card leaks.', play: () => sandbox.records.add('card', seeded.bins[0]) };
		await scene(card, { number: 3, kind: 'card' });
	};
}
