import { waitFor } from '../n8n';
import { seeded, type Sandbox } from '../sandbox';
import { FLAW, infectLaptop, LAPTOP, oldPasswords, spreadFlaw } from '../sandbox/scenes';
import { POLL_SECONDS } from './source';
import type { Desk, Entry } from './tickets';

const OLD_PASSWORDS = 300;

/** Call it before the trigger's baseline, and what it returns afterwards. */
export function prepareScenes(sandbox: Sandbox, desk: Desk): () => Promise<void> {
	const passwords = oldPasswords(sandbox, OLD_PASSWORDS);

	/** Fails unless the desk hears exactly this. */
	async function scene(story: string, play: () => unknown, expected: Partial<Entry>): Promise<void> {
		console.log(`\n▶ ${story}`);
		const before = desk.log.length;
		await play();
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
		await scene(
			`An employee's laptop is infected: ${LAPTOP.logins} logins, with session cookies for the VPN and single sign-on.`,
			() => infectLaptop(sandbox),
			{ number: 1, change: 'opened', priority: 'P1' },
		);

		console.log(`\n▶ ${OLD_PASSWORDS} old passwords come round again in a new combo list.`);
		passwords.comeRound();
		await untilCredentialsAreRead();
		if (desk.log.length > 1) throw new Error(`Old passwords made ${desk.log.length - 1} tickets.`);
		console.log('  n8n read them all, and made no ticket.');

		let flaw: ReturnType<typeof spreadFlaw>;
		await scene(`One flaw appears on ${FLAW.hosts} hosts.`, () => (flaw = spreadFlaw(sandbox)), {
			number: 2,
			change: 'opened',
		});
		await scene('It is fixed on all of them.', () => flaw.fix(), { number: 2, change: 'closed' });
		await scene('It comes back on one.', () => flaw.comeBack(), { number: 2, change: 'reopened' });
		await scene('A payment card leaks.', () => sandbox.records.add('card', seeded.bins[0]), {
			number: 3,
			kind: 'card',
		});
	};
}
