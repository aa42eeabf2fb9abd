import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import { COOKIE, INFECTED, leak, leakOfMany, leakOfName, LONG_AGO, SHOP, SSO } from '../../../cases/leaks';
import { startBrowser } from '../../support/browser';
import { Visitor } from '../../support/users';
import type { CloudDirectory } from '../containment/cloud';
import type { Directory } from '../containment/directory';
import { APPROVER, choose, Playbook } from '../containment/playbook';
import { FLAGS, Samba } from '../containment/samba';
import { expectFailure, expectSuccess } from '../imported';
import { search } from '../search';
import { setups } from '../setups';
import { DOMAIN, type Stage } from '../stage';
import { Entra, GRAPH_TOKEN } from '../stand-ins/entra';
import { Jira } from '../stand-ins/jira';
import { Okta, OKTA_TOKEN } from '../stand-ins/okta';

/** A busy n8n could not keep up with a shorter time. */
const OFTEN = { rule: { interval: [{ field: 'seconds', secondsInterval: 10 }] } };
const INJECTIONS = ['*)(mail=*', 'vict*', 'OTHER\\victim', "x' or mail eq 'victim@example.com"];

export function describeContainment(stage: Stage): void {
	const samba = new Samba();
	let browser: Browser;
	let approver: Visitor;

	const start = (directory: Directory, settings?: Parameters<typeof Playbook.start>[2]) =>
		Playbook.start(stage, directory, settings);

	const isInExecutions = async (text: string) =>
		(await stage.n8n.query('SELECT 1 FROM execution_data WHERE instr(data, ?) > 0', [text])).length > 0;

	function describeDecisions(open: () => Promise<Directory>): void {
		test('asks about each staff login, and about nothing that must be left alone', async () => {
			const directory = await open();
			const playbook = await start(directory, {
				dryRun: false,
				protectedAccounts: ' a; Listed@Example.com ,',
			});
			await directory.add({ name: 'mone', mail: 'm.one@example.com' });
			await directory.add({ name: 'mfour', mail: 'mfour@example.org' });
			await directory.add({ name: 'quoted', mail: "o'quoted@example.com" });
			await directory.add({ name: 'private', mail: 'private@mail.example' });
			await directory.add({ name: 'left', isDisabled: true });
			await directory.add({ name: 'admin', isAdmin: true });
			for (const name of ['twin1', 'twin2']) await directory.add({ name, mail: 'twins@example.com' });
			for (const name of ['mtwo', 'mthree', 'jsmith', 'rough', 'renewed', 'listed', 'victim'])
				await directory.add({ name });
			const before = await directory.snapshot();

			const staff = [
				['m.one@example.com', SHOP],
				['CORP\\mtwo', SHOP],
				['mthree', SSO],
				['mfour@example.org', SHOP],
			];
			expect(
				await playbook.run(
					leakOfMany([...staff, ['private@mail.example', SHOP]], INFECTED),
					leakOfName('jsmith', { url: SHOP }),
					leak('rough', { breach_date: new Date().toISOString().slice(0, 7) }),
					leak('renewed', { breach_date: LONG_AGO }),
					...["O'Quoted", 'listed', 'left', 'admin', 'twins', 'nobody'].map((name) => leak(name)),
					...INJECTIONS.map((login) => leakOfName(login)),
				),
			).toEqual([
				...['mfour', 'mone', 'mthree', 'mtwo', 'quoted', 'rough'].map((name) => `Approve ${name}`),
				'[already disabled] left',
				'[ambiguous] twins@example.com',
				...[...INJECTIONS, 'nobody'].map(() => expect.stringMatching(/^\[not found] /)),
				'[password is newer] renewed',
				'[protected] admin',
				'[protected] listed',
			]);
			expect(await playbook.run(leak('admin', { ...INFECTED, ...COOKIE }))).toEqual(['[protected] admin']);
			expect(await directory.snapshot()).toEqual(before);
		});
	}

	function describeCloud(create: () => CloudDirectory, token: string): void {
		describeDecisions(() => stage.start(create()));

		test('takes each measure that fits the account, whatever became of the other, and outlasts an outage', async () => {
			const directory = await stage.start(create());
			const playbook = await start(directory, { dryRun: false, automaticPerHour: 4 });
			const accounts = {
				reset: await directory.add({ name: 'reset' }),
				renewed: await directory.add({ name: 'renewed' }),
				synced: await directory.add({ name: 'synced', isSynced: true }),
				far: await directory.add({ name: 'far', isOutOfReach: true }),
				asked: await directory.add({ name: 'asked' }),
			};
			const dateOf = (name: string) => (name === 'renewed' ? { breach_date: LONG_AGO } : {});
			const findings = Object.keys(accounts).map((name) => leak(name, { ...COOKIE, ...dateOf(name) }));
			directory.goDown();
			expectFailure(await playbook.attempt(...findings), /^(Okta|Entra ID): .*503/);

			directory.recover();
			directory.fail({ type: 'replyLost', times: 1 });
			expect(await playbook.run()).toEqual([
				'Approve asked',
				'[contained] reset',
				'[partly contained] far',
				'[partly contained] synced',
				'[sessions revoked] renewed',
			]);
			expect((await playbook.mail(accounts.synced)).text).toContain('Reset the password');
			expect((await playbook.mail(accounts.far)).text).toMatch(
				/refused \(HTTP 403: You do not.*sessions worked/s,
			);
			expect(directory.isSignedIn(accounts.asked)).toBe(true);

			await playbook.answer(approver, accounts.asked, 'Approve');
			if (directory instanceof Entra) directory.staleReads = 1;
			expect(await playbook.run()).toEqual(['[contained] asked']);
			for (const [name, account] of Object.entries(accounts)) {
				expect([name, directory.isSignedIn(account)]).toEqual([name, false]);
				expect([name, await directory.signsIn(account)]).toEqual([name, !['reset', 'asked'].includes(name)]);
			}
			expect(search(stage, [token]).log).toBeUndefined();
			expect([await isInExecutions(accounts.far), await isInExecutions(token)]).toEqual([true, false]);
		});
	}

	describe('containment', () => {
		beforeAll(async () => {
			[browser] = await Promise.all([startBrowser(), samba.start()]);
			approver = await Visitor.member(browser, stage.n8n, APPROVER);
		});
		afterAll(() => Promise.all([samba.close(), browser.close()]));

		describe('in a real Active Directory', () => {
			describeDecisions(async () => samba);

			test('only an approver who is signed in sees and answers, once, and what was shown', async () => {
				const playbook = await start(samba);
				await samba.add({ name: 'nina', flags: FLAGS.neverExpires });
				expect(await playbook.run(leak('nina'))).toEqual(['Approve nina']);
				const link = await playbook.link('nina');

				const stranger = await Visitor.stranger(browser);
				expect(await stranger.open(link)).toMatch(/^Sign in(?!.*nina)/s);
				const multipart = {
					'field-0': String(new URL(link).searchParams.get('request')),
					'field-1': '["Approve"]',
				};
				expect((await stranger.page.request.post(link, { multipart })).status()).toBe(401);
				const member = await Visitor.member(browser, stage.n8n, 'no.approver@example.com');
				expect(await playbook.show(member, 'nina')).toMatch(/^You are not an approver(?!.*nina)/s);
				expect(await playbook.show(approver, 'nina')).toContain('Contain nina in Active Directory?');
				// The page's own address ends in a secret, without which n8n shows it to nobody.
				const guessed = await member.page.request.get(approver.page.url().replace(/\?.*/, ''));
				expect([guessed.status(), (await guessed.text()).includes('nina')]).toEqual([401, false]);
				await member.page.goto(approver.page.url());
				expect(await choose(member, 'Approve')).toMatch(/^You are not an approver/);
				await playbook.show(approver, 'nina');

				const laptop = Array.from({ length: 39 }, (_, index) =>
					leak(index % 2 ? 'CORP\\nina' : 'nina', {
						...INFECTED,
						victim_type: 'employee',
						url: `https://app${index}.example.net`,
					}),
				);
				expect(await playbook.run(...laptop, leak('nina', { ...INFECTED, ...COOKIE }))).toEqual([
					'Approve nina',
				]);
				expect(await choose(approver, 'Approve')).toContain('There are newer facts');
				expect([await playbook.run(), await samba.signsIn('nina')]).toEqual([[], true]);

				const owner = await Visitor.owner(browser, stage.n8n);
				await playbook.show(owner, 'nina');
				const facts =
					/CORP\\nina.*session cookie.*vpn.*LAPTOP-7.*Lumma.*Do not set the new password on.*To undo/s;
				expect((await playbook.mail('nina')).text).toMatch(facts);
				expect(await playbook.show(approver, 'nina')).toMatch(facts);
				const path = resolve(process.env.PICTURES ?? 'test-results', 'approval-form.png');
				await approver.page.locator('#n8n-form').screenshot({ path });
				expect(await choose(approver, 'Approve')).toMatch(/^Approved/);
				expect(await choose(owner, 'Decline')).toContain(`Already approved by ${APPROVER}`);

				expect([await playbook.run(), await playbook.run()]).toEqual([['[contained] nina'], []]);
				expect(await samba.signsIn('nina')).toBe(false);
				expect(await samba.flagsOf('nina')).toBe(FLAGS.normal | FLAGS.neverExpires | FLAGS.disabled);
				expect(await playbook.log.until('answered')).toMatchObject([{ actor: APPROVER }]);
				const cases = await playbook.log.cases();
				expect(cases.map(({ group, open }) => `${group.by} ${open.length}`)).toEqual([
					'person 0',
					'device 40',
				]);
			});

			test('a dry run comes first, and an approval does nothing to an account that has changed', async () => {
				const playbook = await start(samba, {});
				for (const name of ['quick', 'twice', 'stolen', 'declined']) await samba.add({ name });
				await samba.add({ name: 'far', isOutOfReach: true });
				await samba.add({ name: 'service', more: { servicePrincipalName: 'HTTP/app.corp.test' } });
				await samba.add({ name: 'alias', more: { proxyAddresses: 'smtp:other.name@example.com' } });
				const asked = ['alias', 'declined', 'far', 'quick', 'twice'];
				const reports = ['[needs a person] stolen', '[protected] service'];
				expect(
					await playbook.run(
						...['quick', 'twice', 'far', 'service', 'other.name'].map((name) => leak(name)),
						leak('declined', { ...INFECTED, computer_name: 'LAPTOP-8' }),
						leak('stolen', { ...INFECTED, infected_at: LONG_AGO }),
					),
				).toEqual([...asked.map((name) => `[dry run] ${name}`), ...reports]);

				await playbook.workflow.edit('Contain', (parameters) => ({ ...parameters, dryRun: false }));
				expect(await playbook.run()).toEqual([...asked.map((name) => `Approve ${name}`), ...reports]);
				for (const name of ['quick', 'twice']) await samba.renew(name);
				const before = await samba.snapshot();
				for (const name of ['quick', 'far']) await playbook.answer(approver, name, 'Approve');
				await playbook.answer(approver, 'declined', 'Decline');
				expect(await playbook.show(approver, 'declined')).toContain(`Already declined by ${APPROVER}`);

				expect(
					await playbook.run(
						leak('twice', { password: 'Marked-Second' }),
						leak('declined', { ...INFECTED, computer_name: 'LAPTOP-8', url: SSO }),
					),
				).toEqual([
					'Approve twice',
					'[changed meanwhile] quick',
					'[declined] declined',
					'[failed] far',
					'[password is newer] quick',
				]);
				expect((await playbook.mail('far')).text).toMatch(/refused .*(access|0x32)/i);
				expect(await samba.snapshot()).toEqual(before);
			});

			test('on its schedule, between the watch and Jira, it tells the ticket, which closes if nothing is left', async () => {
				const jira = await stage.start(new Jira());
				const watch = await stage.import(setups.watch());
				const tickets = await stage.import(setups.jira(jira.url));
				await watch.publish();
				const playbook = await Playbook.start(stage, samba, { dryRun: false }, OFTEN);
				await samba.add({ name: 'ticketed' });
				await playbook.log.until('baseline');
				const record = { email: 'ticketed@example.com', password: 'MARKED-contained', source: 'Combo list' };
				stage.sandbox.records.add('credential', DOMAIN, record);

				await playbook.log.until('found');
				await watch.unpublish();
				await playbook.log.until('mailed');
				expectSuccess(await tickets.run());
				expect(jira.tickets()).toMatchObject([{ isOpen: true }]);
				await playbook.answer(approver, 'ticketed', 'Approve');
				await playbook.log.until('mailed', 2);
				expectSuccess(await tickets.run());
				expect(jira.tickets()).toMatchObject([{ isOpen: false }]);
				expect(jira.tickets()[0]?.comments.join()).toMatch(/Approved by approver@.*Read back .*is disabled/s);
				expect(await playbook.mailpit.mails()).toHaveLength(2);
				expect(await samba.signsIn('ticketed')).toBe(false);
				expect(search(stage, [record.password])).toEqual({});
			});

			test('a request outlasts the mail server, and expires though n8n is down at the time', async () => {
				const playbook = await start(samba, { dryRun: false, hoursToAnswer: 0.001 });
				await samba.add({ name: 'unanswered' });
				await playbook.mailpit.goDown();
				expectFailure(await playbook.attempt(leak('unanswered')), /mail server.*451/);
				await playbook.mailpit.recover();
				expect(await playbook.run()).toEqual(['Approve unanswered']);

				await Promise.all([stage.n8n.restart(), sleep(3600)]);
				expect([...(await playbook.run()), ...(await playbook.run())]).toEqual(['[no answer] unanswered']);
				expect(await samba.signsIn('unanswered')).toBe(true);
				expect(await playbook.run(leak('unanswered', COOKIE))).toEqual(['Approve unanswered']);
			});
		});

		describe('in a stand-in for Okta', () => describeCloud(() => new Okta(), OKTA_TOKEN));
		describe('in a stand-in for Entra ID', () => describeCloud(() => new Entra(), GRAPH_TOKEN));
	});
}
