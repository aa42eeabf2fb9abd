import { outputOf } from '../../../../dev/n8n';
import type { Entry } from '../../../../nodes/ThreatIntel/cases/entry';
import { flawOn, found, password } from '../../../cases/findings';
import { expectFailure, expectSuccess, type Imported } from '../imported';
import { CaseLog } from '../log';
import { setups } from '../setups';
import type { Stage } from '../stage';
import { PERSON, REQUIRED_FIELD, type Desk } from '../stand-ins/desk';
import { Jira } from '../stand-ins/jira';
import { ServiceNow } from '../stand-ins/servicenow';
import { TheHive } from '../stand-ins/thehive';

export const SYSTEMS = [
	{ name: 'Jira', StandIn: Jira, setup: setups.jira, heading: '\nh3. Next steps\n' },
	{ name: 'TheHive', StandIn: TheHive, setup: setups.theHive, heading: '\n**Next steps**\n' },
	{ name: 'ServiceNow', StandIn: ServiceNow, setup: setups.serviceNow, heading: '\nNext steps:\n' },
];

const leak = (name: string, secret?: string) => found('credential', password(name, secret));
const flaw = (host: string, severity = 'High', context = {}) =>
	found('vulnerability', flawOn(host, severity), context);
const ticket = (priority: string, isOpen: boolean, comments: number) => ({
	priority,
	isOpen,
	comments: { length: comments },
});

/** The promises that the three ticket files share. Their rules have more tests in test/cases. */
export function describeTickets(stage: Stage): void {
	describe.each(SYSTEMS)('tickets in $name', ({ name, StandIn, setup, heading }) => {
		let desk: Desk;
		let log: CaseLog;
		let file: Imported;

		beforeEach(async () => {
			desk = await stage.start<Desk>(new StandIn());
			log = new CaseLog(stage.n8n);
			file = await stage.import(setup(desk.url));
		});

		async function after(...entries: Entry[]) {
			if (entries.length > 0) await log.append(entries);
			expectSuccess(await file.run());
			return desk.tickets();
		}

		test('come right once each, through an outage, a refusal, lost replies and a lagging search', async () => {
			desk.goDown();
			await log.append([leak('ann'), leak('bob'), flaw('a'), found('credential')]);
			expectFailure(await file.run(), `${name} cannot be reached`);

			desk.recover();
			desk.refusesTitles = /ann@/;
			desk.searchLagMs = Infinity;
			desk.fail({ type: 'replyLost', times: 1 });
			await log.append([flaw('a', 'High', { status: 'resolved', open: 0 })]);
			const run = await file.run();
			expect(desk.tickets()).toMatchObject([ticket('P1', true, 0), ticket('P2', true, 0)]);
			expect(outputOf(run, 'Tickets')).toContainEqual(
				expect.objectContaining({ state: 'refused', reason: expect.stringContaining(REQUIRED_FIELD) }),
			);
			expect(desk.refusals.splice(0)).toHaveLength(1);

			desk.refusesTitles = undefined;
			expect(await after()).toHaveLength(3);
			desk.searchLagMs = 0;
			desk.fail({ type: 'replyLost', times: 1 });
			await after(leak('bob', 'Marked-Second'));
			expect(await after()).toMatchObject([
				ticket('P1', true, 0),
				ticket('P2', true, 1),
				ticket('P2', true, 0),
			]);
			expect((await log.cases()).flatMap(({ tickets }) => tickets)).toHaveLength(3);
		});

		test("follow their case, and a person's decision stands", async () => {
			const watchlists = [{ id: '1', name: 'Head Office' }];
			const [made] = await after(flaw('a', 'High', { watchlists }), flaw('b'));
			expect(made).toMatchObject({ ...ticket('P2', true, 0), title: expect.stringContaining('2 hosts') });
			expect(made.description).toContain(heading);
			expect(made.labels).toEqual(expect.arrayContaining(['vulnerability', 'watchlist-Head-Office']));

			desk.closeTicket(0, 'wontDo');
			expect(await after(flaw('c'))).toMatchObject([ticket('P2', false, 0)]);
			expect(await log.cases()).toMatchObject([{ open: [], exception: { kind: 'wontDo', author: PERSON } }]);

			const raised = await after(flaw('d', 'Critical'));
			expect(raised).toMatchObject([{ ...ticket('P1', true, 1), title: expect.stringContaining('4 hosts') }]);
			const fixed = [...'abcd'].map((host) => flaw(host, 'High', { status: 'resolved', open: 0 }));
			expect(await after(...fixed)).toMatchObject([ticket('P1', false, 2)]);
		});
	});
}
