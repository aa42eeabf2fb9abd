import type { Execution } from '../../../../dev/n8n';
import { HOSTILE_TEXT, LIVE_MARKUP } from '../hostile';
import { expectFailure, expectSuccess } from '../imported';
import { flaw, RESOLVE_AT_ONCE } from '../scenes';
import { setups } from '../setups';
import { BIN, DOMAIN, type Setup, type Stage } from '../stage';
import type { Desk } from '../stand-ins/desk';
import { Jira } from '../stand-ins/jira';
import { ServiceNow } from '../stand-ins/servicenow';
import { TheHive } from '../stand-ins/thehive';

interface Destination {
	name: string;
	StandIn: new () => Desk;
	setup(url: string): Setup;
	dayOne: string;
	levels: Record<'P1' | 'P2' | 'P3', string>;
	heading: string;
}

const DESTINATIONS: Destination[] = [
	{
		name: 'Jira',
		StandIn: Jira,
		setup: setups.jira,
		dayOne: '1c-day-one-to-jira.json',
		levels: { P1: 'Highest', P2: 'High', P3: 'Medium' },
		heading: '\nh3. Next steps\n',
	},
	{
		name: 'TheHive',
		StandIn: TheHive,
		setup: setups.theHive,
		dayOne: '2c-day-one-to-thehive.json',
		levels: { P1: 'Critical', P2: 'High', P3: 'Medium' },
		heading: '\n**Next steps**\n',
	},
	{
		name: 'ServiceNow',
		StandIn: ServiceNow,
		setup: setups.serviceNow,
		dayOne: '3c-day-one-to-servicenow.json',
		levels: { P1: 'P1', P2: 'P2', P3: 'P3' },
		heading: '\nNext steps:\n',
	},
];

const REPLY_LOST = /connection/i;
const UNAVAILABLE = /unavailable/i;

/** The promises that the three ticket systems share. */
export function describeTickets(stage: Stage): void {
	const retry = ({ id }: Execution) => stage.n8n.executions.retry(id);

	describe.each(DESTINATIONS)('tickets in $name', ({ StandIn, setup, dayOne, levels, heading }) => {
		let desk: Desk;
		beforeEach(async () => void (desk = await stage.start(new StandIn())));

		const watch = () => stage.watch({ ...setup(desk.url), options: RESOLVE_AT_ONCE });
		const ticket = (level: string, isOpen: boolean, comments: number) => ({
			level,
			isOpen,
			comments: { length: comments },
		});

		test('a flaw on 60 hosts is one ticket, which closes with the last host and reopens with the first', async () => {
			const { records } = stage.sandbox;
			flaw(stage, 'In the baseline', { hosts: 15 });
			const workflow = await watch();
			const delivered = async () => (expectSuccess(await workflow.nextDelivery()), desk.tickets());

			const hosts = flaw(stage, 'Outdated server', { hosts: 60, severity: 'high' });
			expect(await delivered()).toMatchObject([
				{ ...ticket(levels.P2, true, 0), title: expect.stringContaining('60') },
			]);

			records.remove(hosts.slice(1));
			expect(await delivered()).toMatchObject([ticket(levels.P2, true, 1)]);
			records.remove(hosts);
			expect(await delivered()).toMatchObject([ticket(levels.P2, false, 2)]);

			records.addRaw('vulnerability', DOMAIN, hosts.slice(0, 1));
			expect(await delivered()).toMatchObject([ticket(levels.P2, true, 3)]);
			expect(desk.tickets()[0]?.comments[2]).toMatch(/^Reopened.*web1/s);

			// The same finding comes back again, after a person has closed its ticket.
			desk.closeAll({ forGood: false });
			records.remove(hosts);
			expect(await delivered()).toMatchObject([ticket(levels.P2, false, 3)]);
			records.addRaw('vulnerability', DOMAIN, hosts.slice(0, 1));
			expect(await delivered()).toMatchObject([ticket(levels.P2, true, 4)]);
		});

		test('a later finding is a comment that raises the priority, never lowers it, and never lands on a closed ticket', async () => {
			const workflow = await watch();
			let host = 0;
			async function later(severity: string) {
				flaw(stage, 'Outdated server', { first: ++host, severity });
				expectSuccess(await workflow.nextDelivery());
				return desk.tickets();
			}

			expect(await later('medium')).toMatchObject([ticket(levels.P3, true, 0)]);
			desk.closeAll({ forGood: false });
			expect(await later('critical')).toMatchObject([ticket(levels.P1, true, 1)]);
			expect(await later('medium')).toMatchObject([ticket(levels.P1, true, 2)]);
			desk.closeAll({ forGood: true });
			await later('high');
			expect(await later('high')).toMatchObject([ticket(levels.P1, false, 2), ticket(levels.P2, true, 1)]);
		});

		test('Retry finishes a batch with no duplicate, through every kind of outage', async () => {
			const workflow = await watch();
			desk.fail({ type: 'replyLost', afterWrites: 1 });
			for (const name of ['First', 'Second', 'Third', 'Fourth']) flaw(stage, name, { hosts: 2 });
			const replyLost = await workflow.nextDelivery();
			await workflow.unpublish();
			expectFailure(replyLost, REPLY_LOST);
			expect(desk.tickets()).toHaveLength(2);

			desk.fail({ type: 'unavailable' });
			const writeRefused = await retry(replyLost);
			expectFailure(writeRefused, UNAVAILABLE);

			desk.goDown();
			const requests = desk.received.length;
			const searchRefused = await retry(writeRefused);
			expectFailure(searchRefused, UNAVAILABLE);
			expect(desk.received).toHaveLength(requests + 1);

			desk.recover();
			expectSuccess(await retry(searchRefused));
			const filed = desk.tickets();
			expect(new Set(filed.map(({ title }) => title)).size).toBe(4);
			expect(filed).toMatchObject(Array(4).fill({ comments: [] }));

			expectSuccess(await retry(replyLost));
			expect(desk.tickets()).toEqual(filed);
		});

		test('Retry finishes a closing that broke off, but closes nothing that has come back since', async () => {
			const { records } = stage.sandbox;
			const workflow = await watch();
			const hosts = flaw(stage, 'Outdated server');
			expectSuccess(await workflow.nextDelivery());

			desk.fail({ type: 'replyLost', times: 1 });
			records.remove(hosts);
			const brokenOff = await workflow.nextDelivery();
			expectFailure(brokenOff, REPLY_LOST);
			expectSuccess(await retry(brokenOff));
			expect(desk.tickets()).toMatchObject([ticket(levels.P3, false, 1)]);

			records.addRaw('vulnerability', DOMAIN, hosts);
			expectSuccess(await workflow.nextDelivery());
			expectSuccess(await retry(brokenOff));
			expect(desk.tickets()).toMatchObject([ticket(levels.P3, true, 2)]);
		});

		test('day one files the P1 and P2 groups once, as text, on the tickets that the trigger then uses', async () => {
			const { records } = stage.sandbox;
			flaw(stage, 'Can wait');
			flaw(stage, HOSTILE_TEXT, { hosts: 3, severity: 'critical' });
			records.add('card', BIN, { bank_name: HOSTILE_TEXT });
			records.add('credential', `test.shopper@${DOMAIN}`, { victim_type: 'customer', severity: 'critical' });
			const workflow = await watch();

			const backlog = await stage.import({ ...setup(desk.url), file: dayOne });
			expectSuccess(await backlog.run());
			const filed = desk.tickets();
			const description = expect.stringContaining(heading);
			expect(filed).toMatchObject(
				[levels.P1, levels.P2].map((level) => ({ level, description, comments: [] })),
			);
			expect(JSON.stringify(filed)).toContain('channel');
			expect(JSON.stringify(desk.received)).not.toMatch(LIVE_MARKUP);

			expectSuccess(await backlog.run());
			expect(desk.tickets()).toEqual(filed);

			flaw(stage, HOSTILE_TEXT, { first: 4 });
			expectSuccess(await workflow.nextDelivery());
			expect(desk.tickets()).toMatchObject([ticket(levels.P1, true, 1), ticket(levels.P2, true, 0)]);
		});
	});

	test('ServiceNow gets another incident where an access rule keeps the first resolved', async () => {
		const desk = await stage.start(new ServiceNow());
		const workflow = await stage.watch(setups.serviceNow());
		flaw(stage, 'Outdated server');
		expectSuccess(await workflow.nextDelivery());
		desk.closeAll({ forGood: false });
		desk.ignoresState = true;
		flaw(stage, 'Outdated server', { first: 2 });
		expectSuccess(await workflow.nextDelivery());
		expect(desk.tickets()).toMatchObject([{ isOpen: false, comments: [] }, { isOpen: true }]);
	});
}
