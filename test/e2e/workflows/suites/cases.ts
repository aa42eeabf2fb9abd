import { outputOf, waitFor } from '../../../../dev/n8n';
import { DAY_MS } from '../../../../nodes/ThreatIntel/core/time';
import { found, password } from '../../../cases/findings';
import { expectFailure, expectSuccess } from '../imported';
import { CaseLog } from '../log';
import { flaw, RESOLVE_AT_ONCE } from '../scenes';
import { setups } from '../setups';
import { BIN, byId, DOMAIN, type Setup, type Stage } from '../stage';
import { Jira } from '../stand-ins/jira';

/** From the service, through the shipped watch.json and jira.json, to Jira. */
export function describeCases(stage: Stage): void {
	describe('cases', () => {
		let jira: Jira;
		let log: CaseLog;

		beforeEach(async () => {
			jira = await stage.start(new Jira());
			log = new CaseLog(stage.n8n);
		});

		async function publish(setup: Setup) {
			const workflow = await stage.import(setup);
			await workflow.publish();
			return workflow;
		}

		async function watch(setup: Setup = setups.watch(), itsLog = log) {
			const workflow = await publish(setup);
			await itsLog.until('baseline');
			return workflow;
		}

		const leak = (name: string, fields = {}, domain = DOMAIN) =>
			stage.sandbox.records.add('credential', `${name}@${domain}`, {
				victim_type: 'employee',
				severity: 'high',
				source: 'Combo list',
				...fields,
			});
		const infect = (name: string, fields = {}, domain = DOMAIN) =>
			leak(name, { source: 'Stealer log', ...fields }, domain);
		const priorities = () => jira.tickets().map(({ priority }) => priority);

		test('heal by themselves after an outage, and one that Jira refuses holds no other back', async () => {
			const watching = await watch();
			jira.goDown();
			jira.refusesTitles = /refused@/;
			const tickets = await stage.import(setups.jira(jira.url));
			const fleeting = flaw(stage, 'Fixed meanwhile', { severity: 'critical' });
			leak('refused');
			leak('later');
			for (let index = 0; index < 10; index++) infect(`urgent${index}`);
			await log.until('found', 13);
			stage.sandbox.records.remove(fleeting);
			await log.until('found', 14);
			await watching.unpublish();
			for (let run = 0; run < 4; run++) expectFailure(await tickets.run(), 'Jira cannot be reached');
			await tickets.publish();
			await waitFor('a published run', () => jira.received.length >= 5);

			jira.recover();
			await log.until('filed', 11);
			await tickets.unpublish();
			expect(priorities()).toEqual([...Array(10).fill('P1'), 'P2']);
			expect(jira.refusals.splice(0)).toHaveLength(1);
			const saved = await stage.n8n.executions.list(tickets.id);
			expect(saved.filter(({ mode }) => mode !== 'manual')).toEqual([]);
		});

		test("a second password is news, while further hosts and test runs leave a Won't Do closed", async () => {
			flaw(stage, 'In the baseline');
			const watching = await watch();
			const tickets = await stage.import(setups.jira(jira.url));
			const row = { id: undefined, url: `https://sso.${DOMAIN}`, created_at: new Date().toISOString() };
			leak('ann', { ...row, password: 'Marked-First' });
			flaw(stage, 'Outdated server');
			await log.until('found', 2);
			expectSuccess(await tickets.run());
			expect(priorities()).toEqual(['P2', 'P3']);

			jira.closeTicket(1, 'wontDo');
			leak('ann', { ...row, password: 'Marked-Second' });
			flaw(stage, 'Outdated server', { first: 2 });
			await log.until('found', 4);
			await watching.unpublish();
			const shown = outputOf(await watching.run('Findings'), 'Record');
			expect(shown).toContainEqual(
				expect.objectContaining({ wouldRecord: expect.stringContaining('In the baseline') }),
			);
			expectSuccess(await tickets.run());
			expect(jira.tickets()).toMatchObject([
				{ title: expect.stringContaining('2 logins'), comments: { length: 1 } },
				{ isOpen: false, comments: [] },
			]);
		});

		test("two clients' devices of one name get a ticket each", async () => {
			const clients = ['acme', 'globex'];
			for (const tenant of clients) {
				stage.sandbox.watchlists.watch('domain', `${tenant}.example`);
				const scope = { events: ['credential'], scope: 'custom', domains: `${tenant}.example` };
				const setup = setups.watch({ Findings: scope, 'List findings': scope, Record: { tenant } });
				await watch(setup, new CaseLog(stage.n8n, tenant));
				infect('desk', { computer_name: 'RECEPTION-PC' }, `${tenant}.example`);
			}
			for (const tenant of clients) {
				await new CaseLog(stage.n8n, tenant).until('found');
				expectSuccess(await (await stage.import(setups.jira(jira.url, { tenant }))).run());
			}
			expect(jira.tickets().map(({ description }) => description.match(/desk@\w+/g))).toEqual([
				['desk@acme'],
				['desk@globex'],
			]);
		});

		test('nothing is lost or repeated while both files are replaced by new imports', async () => {
			flaw(stage, 'In the baseline', { severity: 'critical' });
			infect('old', { created_at: new Date(Date.now() - DAY_MS).toISOString() });
			const first = await watch();
			leak('ann');
			await log.until('found');
			expectSuccess(await (await stage.import(setups.jira(jira.url))).run());

			await first.unpublish();
			infect('between');
			flaw(stage, 'Between', { severity: 'critical' });
			await publish(setups.watch());
			await log.until('filled');
			expectSuccess(await (await stage.import(setups.jira(jira.url))).run());
			expect(priorities()).toEqual(['P2', 'P1', 'P1']);
			expect(jira.tickets().filter(({ title }) => /between/i.test(title))).toHaveLength(2);
			expect(jira.tickets().flatMap(({ comments }) => comments)).toEqual([]);
		});

		test('day one records what exists once, and refuses to list more than is watched', async () => {
			flaw(stage, 'Can wait');
			flaw(stage, 'Outdated server', { hosts: 3, severity: 'critical' });
			stage.sandbox.records.add('card', BIN);
			leak('shopper', { victim_type: 'customer', severity: 'critical' });
			const workflow = await stage.import(setups.watch());
			expect(outputOf(await workflow.run('Day one'), 'Record')).toEqual([{ recorded: 4, cases: 2 }]);

			const rekeyed = await stage.import({
				...setups.watch(),
				threatIntel: { fingerprintSecret: 'Another-fingerprint-secret-9d41' },
			});
			expect(outputOf(await rekeyed.run('Day one'), 'Record')).toEqual([{ recorded: 0, cases: 0 }]);
			await workflow.edit('Findings', (parameters) => ({ ...parameters, watchlistId: byId('wl-1') }));
			expectFailure(await workflow.run('Day one'), "'List findings' differs from the trigger in 'Watchlist'");
		});

		test('go where the settings say, and a bad setting fails with its name', async () => {
			const route = [{ by: 'kind', value: ' Card', project: 'fraud', assignee: 'card-lead' }];
			const options = { dueDaysP2: 5, dashboardUrl: 'n8n.example.com/form/threat-intel-main/' };
			const settings = { routes: { route }, lowestPriority: 'P2', ticketsPerHour: 2, options };
			const tickets = await stage.import(setups.jira(jira.url, settings));
			const card = found('card', { expirydate: '05/40' });
			await log.append([
				found('vulnerability', { severity: 'Medium' }),
				card,
				found('credential', password('ann')),
				found('credential'),
			]);
			const outcomes = outputOf(await tickets.run(), 'Tickets').map(({ state }) => state);
			expect(outcomes).toEqual(['open', 'waiting', 'open']);
			const duedate = new Date(card.at + 5 * DAY_MS).toLocaleDateString('sv', {
				timeZone: 'America/New_York',
			});
			expect(jira.issues).toMatchObject([
				{ key: 'SEC-1' },
				{ key: 'FRAUD-2', fields: { assignee: { id: 'card-lead' }, duedate } },
			]);
			expect(jira.issues[1].fields.description).toContain(
				`https://n8n.example.com/form/threat-intel-main?case=${card.caseId}`,
			);

			await tickets.edit('Tickets', (parameters) => ({
				...parameters,
				routes: { route: [{ by: 'kind', value: 'cards' }] },
			}));
			expectFailure(await tickets.run(), "'Routes' has a route 1 whose value is not one of its choices");
		});

		test('a change-over from the released files loses and repeats nothing', async () => {
			const released = await stage.watch({ ...setups.releasedJira(jira.url), options: RESOLVE_AT_ONCE });
			const hosts = flaw(stage, 'Outdated server', { severity: 'critical' });
			leak('ann');
			await waitFor('two tickets', () => jira.issues.length === 2);

			const watching = await watch();
			leak('bob');
			await waitFor('a third', () => jira.issues.length === 3);
			await log.until('found');
			await released.unpublish();
			expectSuccess(await watching.run('Day one'));
			const tickets = await stage.import(setups.jira(jira.url));
			expectSuccess(await tickets.run());
			expect(jira.tickets()).toMatchObject(Array(3).fill({ isOpen: true, comments: [] }));

			stage.sandbox.records.remove(hosts);
			leak('ann');
			await log.until('found', 5);
			expectSuccess(await tickets.run());
			const byTitle = jira.tickets().sort((a, b) => a.title.localeCompare(b.title));
			expect(byTitle.map(({ isOpen, comments }) => [isOpen, comments.length])).toEqual([
				[true, 1],
				[true, 0],
				[false, 1],
			]);
		});
	});
}
