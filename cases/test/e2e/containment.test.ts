import { createServer } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import { connect } from 'node:tls';
import { listenOnLoopback } from '../../../dev/loopback';
import { Entra } from '../../../dev/stand-ins/entra';
import { Mailpit } from '../../../dev/stand-ins/mailpit';
import { Samba, STAFF } from '../../../dev/stand-ins/samba';
import { startBrowser } from '../../../test/e2e/support/browser';
import { Visitor } from '../../../test/e2e/support/users';
import { DOMAIN, useStage } from './support/stage';

/** The lock and the lease of a run that was killed last a minute. */
const RECOVERY_MS = 180_000;

const stage = useStage();

/** Carries n8n's LDAP to Samba over TLS, so that the test can count the writes and keep the reply to one back. */
class LdapRelay {
	writes = 0;
	/** Is called in place of handing on the reply to the first write. */
	onFirstWrite = () => {};
	private readonly server = createServer((n8n) => {
		let isFirstWrite = false;
		const requests = new Transform({
			transform: (chunk, _, handOn) => {
				if (/userAccountControl.{4}514/s.test(chunk.toString('latin1'))) isFirstWrite = ++this.writes === 1;
				handOn(null, chunk);
			},
		});
		const replies = new Transform({
			transform: (chunk, _, handOn) => (isFirstWrite ? this.onFirstWrite() : handOn(null, chunk)),
		});
		const samba = connect({ host: '127.0.0.1', port: 636, rejectUnauthorized: false });
		pipeline(n8n, requests, samba, replies, n8n, () => samba.destroy());
	}).unref();

	start = () => listenOnLoopback(this.server);
	close = () => this.server.close();
}

function leak(name, fields = {}) {
	stage.sandbox.records.add('credential', `${name}@${DOMAIN}`, {
		victim_type: 'employee',
		severity: 'high',
		source: 'Combo list',
		password: `Marked-Password-${name}`,
		breach_date: new Date().toISOString().slice(0, 10),
		...fields,
	});
}

async function startMail() {
	const mailpit = await stage.start(new Mailpit());
	await stage.addCredential(mailpit.credential);
	const mailWith = (words) =>
		stage.until(
			`a mail with '${words}'`,
			async () => (await mailpit.mails()).find(({ subject }) => subject.includes(words)),
			RECOVERY_MS,
		);
	return { mailpit, mailWith };
}

const settings = () => ({ approvers: stage.n8n.owner.email, sender: 'n8n@example.com', dryRun: false });

describe('in Active Directory', () => {
	const samba = new Samba();
	const relay = new LdapRelay();
	let browser;
	beforeAll(async () => {
		await samba.start();
		browser = await startBrowser();
	});
	afterAll(async () => {
		relay.close();
		await browser?.close();
		await samba.close();
	});

	test('a leak is mailed, approved and contained, and a kill in the middle of the write repeats nothing', async () => {
		const { n8n, jira, database } = stage;
		const { mailpit, mailWith } = await startMail();
		const data = { ...samba.credential.data, port: String(await relay.start()), connectionSecurity: 'none' };
		await stage.addCredential({ type: 'ldap', data });
		await samba.add({ name: 'kim' });
		await stage.watch();
		await stage.fileInJira();
		await stage.publish('dashboard.json', {
			threatIntelDashboard: { deciders: n8n.owner.email, approvers: n8n.owner.email },
		});
		await stage.publish('active-directory.json', { Contain: { ...settings(), baseDn: STAFF } });

		leak('kim');
		const request = await mailWith('Approve containment of kim in Active Directory');
		expect(request.to).toEqual([n8n.owner.email]);
		expect(await samba.signsIn('kim')).toBe(true);

		const owner = await Visitor.owner(browser, n8n);
		await owner.open(/http\S+page=approvals/.exec(request.text)[0]);
		await owner.page.locator('#submit-btn').click();
		const crashed = new Promise((resolve) => (relay.onFirstWrite = () => resolve(n8n.crash())));
		await owner.page.getByRole('button', { name: 'Approve all 1' }).click();
		const restart = await crashed;
		expect(await samba.signsIn('kim')).toBe(false);
		expect(await database.query('select state from "approvalRequests"')).toEqual([{ state: 'containing' }]);
		await restart();

		const result = await mailWith('[contained]');
		expect(result.text).toContain(`Approved by ${n8n.owner.email}`);
		await stage.until('the closed ticket', () => jira.tickets()[0]?.isOpen === false);
		expect(relay.writes).toBe(1);
		expect(await database.count("entries where type = 'accountContained'")).toBe(1);
		expect(JSON.stringify(jira.tickets())).toContain('wait the hour in which the old one may still work');
		expect(await mailpit.mails()).toHaveLength(2);
		expect(JSON.stringify(await mailpit.mails())).not.toContain('Marked');
	}, 420_000);
});

test("in Entra ID, a P1 is contained without asking through n8n's own OAuth2 credential", async () => {
	const { mailWith } = await startMail();
	const entra = await stage.start(new Entra());
	await stage.addCredential(entra.credential);
	const login = await entra.add({ name: 'kim' });
	await stage.watch();
	await stage.publish('entra-id.json', {
		Contain: { ...settings(), graphUrl: entra.url, automaticPerHour: 1, markAsCompromised: true },
	});

	leak('kim', { cookies: 'sid=Marked-Cookie-0123456789' });
	await mailWith(`[P1] [contained] Leaked login of ${login}`);
	expect(entra.account(login)).toMatchObject({
		isDisabled: true,
		hasSessions: false,
		isMarkedAsCompromised: true,
	});
});
