import { outputOf, waitFor } from '../../../../dev/n8n';
import type { CloudDirectory } from '../containment/cloud';
import type { Directory } from '../containment/directory';
import { APPROVER, Playbook } from '../containment/playbook';
import { FLAGS, Samba } from '../containment/samba';
import { expectFailure, expectSuccess } from '../imported';
import { search } from '../search';
import { DOMAIN, type Stage } from '../stage';
import { Entra } from '../stand-ins/entra';
import { Mailbox } from '../stand-ins/mailbox';
import { Okta, OKTA_TOKEN } from '../stand-ins/okta';

const LONG_AGO = { breach_date: '2024-03-02T10:00:00Z' };
const OLD_INFECTION = { infected_at: '2024-03-02T10:00:00Z', malware_family: 'Lumma' };

const mailOf = (name: string) => `${name}@${DOMAIN}`;

export function describeContainment(stage: Stage): void {
	const start = async (directory: Directory, settings?: Parameters<typeof Playbook.start>[3]) =>
		Playbook.start(stage, directory, await stage.start(new Mailbox()), settings);

	/** `injections` would each find the victim, or more, if they reached the directory as they are. */
	function describeAnyDirectory(open: () => Promise<Directory>, injections: Record<string, string>): void {
		test('after approval the leaked password no longer signs in, and a repeat does nothing twice', async () => {
			const directory = await open();
			const playbook = await start(directory);
			const account = await directory.add({ name: 'leaked', mail: mailOf("o'leaked") });
			const foundAt = new Date().toISOString();
			playbook.leak(mailOf("O'Leaked"));
			playbook.leak(account);

			expect((await playbook.request(account)).body).toMatch(/On approval: .* undo/);
			expect(await playbook.open(account)).toContain('Contain this account?');
			expect(await playbook.outcomes(2)).toEqual([
				`${account}: covered by an earlier case`,
				`${account}: waiting`,
			]);
			expect(await directory.signsIn(account)).toBe(true);

			const report = await playbook.answer(account, 'Approve');
			expect(await directory.signsIn(account)).toBe(false);
			expect(report.subject).toMatch(/^\[contained]/);
			const note = expect.stringMatching(
				/^Approve: Test Approver, at 20.*\nRead back at 20.*(is disabled|RECOVERY)/,
			);
			expect(await playbook.rows()).toContainEqual(
				expect.objectContaining({ account, action: 'reset', outcome: 'contained', approver: APPROVER, note }),
			);

			// A test run emits the current findings again.
			const repeat = await playbook.leaks.run();
			expectSuccess(repeat);
			expect(outputOf(repeat, 'Start a case for each')).toHaveLength(2);
			await waitFor(
				'both to end',
				async () => (await stage.n8n.executions.list(playbook.cases.id)).length === 4,
			);
			expect(await playbook.rows()).toHaveLength(2);
			expect(playbook.mailbox.mails).toHaveLength(2);

			playbook.leak(account, { created_at: foundAt });
			expect((await playbook.outcomes(3)).join()).toMatch(/already disabled|password is newer/);
			expect(playbook.requests).toHaveLength(1);
		});

		test('changes nothing for a newer password, a protected account, a refusal or a hostile login', async () => {
			const directory = await open();
			const playbook = await start(directory, {
				dryRun: false,
				protectedAccounts: ' a; Listed@Example.com ,',
			});
			const accounts = {
				'password is newer': await directory.add({ name: 'renewed' }),
				protected: await directory.add({ name: 'listed' }),
				'already disabled': await directory.add({ name: 'left', isDisabled: true }),
				declined: await directory.add({ name: 'declined' }),
			};
			const admin = await directory.add({ name: 'admin', isAdmin: true });
			for (const name of ['twin1', 'twin2']) await directory.add({ name, mail: mailOf('twins') });
			await directory.add({ name: 'victim' });
			const before = await directory.snapshot();

			playbook.leak(mailOf('renewed'), LONG_AGO);
			for (const name of ['listed', 'left', 'declined', 'admin', 'twins', 'nobody'])
				playbook.leak(mailOf(name));
			for (const login of Object.keys(injections)) playbook.leak(login);
			await playbook.answer(accounts.declined, 'Decline');

			const expected = [
				...Object.entries(accounts).map(([outcome, account]) => `${account}: ${outcome}`),
				...[mailOf('nobody'), ...Object.values(injections)].map((shown) => `${shown}: not found`),
				`${admin}: protected`,
				'twins@example.com: ambiguous',
			];
			expect(await playbook.outcomes(expected.length)).toEqual(expected.sort());
			expect(playbook.requests).toHaveLength(1);
			expect(playbook.mailbox.mails).toHaveLength(expected.length + 1);
			expect(await directory.snapshot()).toEqual(before);
		});
	}

	function describeCloud(create: () => CloudDirectory, injections: Record<string, string>): void {
		const open = () => stage.start(create());
		describeAnyDirectory(open, injections);

		test('revokes sessions with every reset, and alone if the password is newer or kept elsewhere', async () => {
			const directory = await open();
			const playbook = await start(directory);
			const reset = await directory.add({ name: 'reset' });
			const infected = await directory.add({ name: 'infected' });
			const synced = await directory.add({ name: 'synced', isSynced: true });
			playbook.leak(reset);
			playbook.leak(infected, OLD_INFECTION);
			playbook.leak(synced);

			for (const account of [reset, infected, synced]) {
				await playbook.answer(account, 'Approve');
				expect(directory.isSignedIn(account)).toBe(false);
				expect(await directory.signsIn(account)).toBe(account !== reset);
			}
			expect(await playbook.outcomes(3)).toEqual([
				`${infected}: sessions revoked`,
				`${reset}: contained`,
				`${synced}: needs a person`,
			]);
			expect((await playbook.report(synced)).body).toContain('Reset the password');
		});
	}

	describe('containment', () => {
		const samba = new Samba();
		const lateMailbox = new Mailbox();
		let unanswered: Playbook;

		// n8n looks for overdue approvals once a minute, so that one runs out beside the other tests.
		beforeAll(async () => {
			await Promise.all([samba.start(), lateMailbox.start(), stage.setScene()]);
			unanswered = await Playbook.start(stage, samba, lateMailbox, { dryRun: false, hoursToAnswer: 0.001 });
			unanswered.leak(await samba.add({ name: 'unanswered' }));
			await unanswered.request('unanswered');
			await stage.clearScene();
		});
		afterAll(() => Promise.all([samba.close(), lateMailbox.close()]));

		describe('in a real Active Directory', () => {
			describeAnyDirectory(async () => samba, {
				'*)(mail=*': '???mail??',
				'vict*': 'vict?',
				'vict\\69m': 'vict?69m',
				'OTHER\\victim': 'other?victim',
			});

			test('a password that never expires is stopped too, and the other flags stay', async () => {
				const playbook = await start(samba);
				await samba.add({ name: 'lasting', flags: FLAGS.neverExpires });
				playbook.leak('CORP\\Lasting');
				expect((await playbook.request('lasting')).body).toContain('LDAP ends no session');
				expect(await samba.signsIn('lasting')).toBe(true);
				await playbook.answer('lasting', 'Approve');
				expect(await samba.signsIn('lasting')).toBe(false);
				expect(await samba.flagsOf('lasting')).toBe(FLAGS.normal | FLAGS.neverExpires | FLAGS.disabled);
			});

			test('the default is a dry run, which asks wherever the dates prove nothing', async () => {
				const playbook = await start(samba, {});
				for (const name of ['dry', 'same.day', 'found.early', 'stolen', 'second']) await samba.add({ name });
				await samba.add({ name: 'service', more: { servicePrincipalName: 'HTTP/app.corp.test' } });
				await samba.add({ name: 'alias', more: { proxyAddresses: `smtp:${mailOf('other.name')}` } });
				const before = await samba.snapshot();

				playbook.leak(mailOf('customer'), { victim_type: 'customer' });
				playbook.leak(mailOf('same.day'), { breach_date: new Date().toISOString().slice(0, 10) });
				playbook.leak(mailOf('found.early'), { created_at: new Date(Date.now() - 3_600_000).toISOString() });
				const logins = [mailOf('stolen'), mailOf('second'), 'private@mail.example'].map((username) => ({
					username,
					password: `Of-${username.length}-letters`,
					url: `https://sso.${DOMAIN}`,
				}));
				playbook.leak(mailOf('stolen'), { ...OLD_INFECTION, logins });
				for (const name of ['dry', 'service', 'other.name']) playbook.leak(mailOf(name));

				expect(await playbook.outcomes(7)).toEqual([
					'alias: dry run',
					'dry: dry run',
					'found.early: password is newer',
					'same.day: dry run',
					'second: needs a person',
					'service: protected',
					'stolen: needs a person',
				]);
				expect((await playbook.report('dry')).body).toMatch(
					/On approval: The account is disabled.*Nothing was changed/s,
				);
				expect((await playbook.report('stolen')).body).toContain('LDAP ends no session');
				expect(playbook.requests).toEqual([]);
				expect(await samba.snapshot()).toEqual(before);
			});

			test('an approval does nothing to an account that changed meanwhile, and a refused write is told', async () => {
				const playbook = await start(samba);
				playbook.leak(await samba.add({ name: 'quick' }));
				playbook.leak(await samba.add({ name: 'far', isOutOfReach: true }));
				await playbook.request('quick');
				await samba.renew('quick');
				const before = await samba.snapshot();

				await playbook.answer('quick', 'Approve');
				expect((await playbook.answer('far', 'Approve')).body).toMatch(/by hand: .*(access|0x32)/i);
				expect(await playbook.outcomes(2)).toEqual(['far: failed', 'quick: changed meanwhile']);
				expect(await samba.snapshot()).toEqual(before);
			});
		});

		describe('in a stand-in for Okta', () => {
			describeCloud(() => new Okta(), {
				'x" or profile.email eq "victim@example.com': 'x??or?profile.email?eq??victim@example.com',
				'../groups?q=#': '..?groups?q??',
			});

			test('Retry takes up a case that met an outage, and a write that keeps failing is told', async () => {
				const okta = await stage.start(new Okta());
				const playbook = await start(okta);
				const account = await okta.add({ name: 'leaked' });
				okta.goDown();
				playbook.leak(account);
				const failed = await playbook.cases.next('integrated');
				expectFailure(failed, /unavailable/i);

				okta.recover();
				await stage.n8n.rest.request('POST', `/executions/${failed.id}/retry`, { loadWorkflow: false });
				okta.fail({ type: 'unavailable', afterWrites: 1 });
				const { subject, body } = await playbook.answer(account, 'Approve');
				expect(subject).toMatch(/^\[failed]/);
				expect(body).toMatch(/half-way.*unavailable/i);
				expect(search(stage, [OKTA_TOKEN])).toEqual({ standIns: [OKTA_TOKEN] });
			});
		});

		describe('in a stand-in for Entra ID', () => {
			describeCloud(() => new Entra(), {
				"x' or mail eq 'victim@example.com": "x'?or?mail?eq?'victim@example.com",
				'x&$filter=../groups#': 'x??filter?..?groups?',
			});

			test('a write that is accepted but does not show is no containment', async () => {
				const entra = await stage.start(new Entra());
				const playbook = await start(entra);
				const account = await entra.add({ name: 'leaked' });
				entra.ignoresUpdates = true;
				playbook.leak(account);
				const { subject, body } = await playbook.answer(account, 'Approve');
				expect(subject).toMatch(/^\[failed]/);
				expect(body).toContain('The account is enabled');
			});
		});

		test('without an answer nothing is changed, and a person is told', async () => {
			expect((await unanswered.report('unanswered', 120_000)).subject).toMatch(/^\[no answer]/);
			expect(await samba.signsIn('unanswered')).toBe(true);
		});
	});
}
