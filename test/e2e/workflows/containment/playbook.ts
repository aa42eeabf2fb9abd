import { waitFor } from '../../../../dev/n8n';
import type { Fields } from '../../../../dev/sandbox';
import type { Imported } from '../imported';
import { withSettings } from '../settings';
import { byId, DOMAIN, type Stage } from '../stage';
import type { Mail, Mailbox } from '../stand-ins/mailbox';
import { createTable, type Row } from '../tables';
import type { Directory } from './directory';

const FILE = '10-contain-leaked-accounts.json';
const COLUMNS = ['leak', 'account', 'action', 'outcome', 'approver', 'note'];
const BROWSER = 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36';

export const APPROVER = 'Test Approver';

const isAbout = (account: string, { subject }: Mail) => subject.includes(` of ${account} in `);

/** The three workflows, set up for one directory, and what their users do and see. */
export class Playbook {
	private constructor(
		private readonly stage: Stage,
		readonly mailbox: Mailbox,
		readonly leaks: Imported,
		readonly cases: Imported,
		readonly rows: () => Promise<Row[]>,
	) {}

	static async start(
		stage: Stage,
		directory: Directory,
		mailbox: Mailbox,
		settings: Parameters<typeof withSettings>[1] = { dryRun: false },
	): Promise<Playbook> {
		const table = await createTable(stage.n8n, COLUMNS);
		const leaks = await stage.watch({
			file: FILE,
			addresses: withSettings(FILE, settings),
			calls: {
				file: 'contain-one-account.json',
				credentials: [mailbox.credential],
				addresses: { 'Open the case': { dataTableId: byId(table.id) } },
				calls: directory.setup,
			},
		});
		return new Playbook(stage, mailbox, leaks, leaks.called!, table.rows);
	}

	/** An employee's password, found just now. */
	leak(login: string, fields: Fields = {}): void {
		const account = login.includes('@') ? { email: login } : { email: undefined, username: login };
		const record = { ...account, victim_type: 'employee', severity: 'High', source: 'Forum dump', ...fields };
		this.stage.sandbox.records.add('credential', DOMAIN, record);
	}

	get requests(): Mail[] {
		return this.mailbox.mails.filter(({ subject }) => subject.startsWith('Approve'));
	}

	/** The request for approval, once its execution waits for the answer. */
	async request(account: string): Promise<Mail & { link: string }> {
		const mail = await waitFor(`a request about ${account}`, () =>
			this.requests.find((one) => isAbout(account, one)),
		);
		const link = String(/href="([^"]+)"/.exec(mail.body)?.[1]);
		const id = String(/waiting\/(\d+)/.exec(link)?.[1]);
		await waitFor(
			'the execution to wait',
			async () => (await this.stage.n8n.executions.get(id)).status !== 'running',
		);
		return { ...mail, link };
	}

	/** Opens the link, as a person or a mail scanner would, and gives the page. */
	async open(account: string): Promise<string> {
		const { link } = await this.request(account);
		return (await fetch(link, { headers: { 'user-agent': BROWSER } })).text();
	}

	/** Submits the form, and gives the mail that tells how the case ended. */
	async answer(account: string, decision: 'Approve' | 'Decline'): Promise<Mail> {
		const body = new FormData();
		body.set('field-0', decision);
		body.set('field-1', APPROVER);
		const { link } = await this.request(account);
		expect((await fetch(link, { method: 'POST', body, headers: { 'user-agent': BROWSER } })).status).toBe(
			200,
		);
		return this.report(account);
	}

	report(account: string, timeoutMs?: number): Promise<Mail> {
		const isReport = (mail: Mail) => mail.subject.startsWith('[') && isAbout(account, mail);
		return waitFor(`a report about ${account}`, () => this.mailbox.mails.find(isReport), { timeoutMs });
	}

	/** Each case as `account: outcome`, sorted, once there are that many and none is being worked on. */
	async outcomes(count: number): Promise<string[]> {
		await waitFor(`${count} cases`, async () => (await this.rows()).length >= count);
		await waitFor('the cases to rest', async () => !(await this.stage.n8n.executions.isBusy(this.cases.id)));
		return (await this.rows()).map(({ account, outcome }) => `${account}: ${outcome}`).sort();
	}
}
