import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { isUncertain } from '../../src/http';
import { START, useClock } from '../support/tenant';
import { connectTo, SYSTEMS } from '../support/ticket-systems';
import { faultOf, file, MARK, markOf, namesOf, newTicket } from './support';

const clock = useClock();

describe.each(SYSTEMS)('$label', ({ label, StandIn }) => {
	let standIn;
	let system;
	beforeEach(async () => {
		standIn = new StandIn();
		system = await connectTo(standIn);
	});

	test.each(['P1', 'P2', 'P3', 'P4'])('a %s ticket reads back as it was filed', async (priority) => {
		const ticket = await file(system, { priority });

		const { title } = newTicket();
		expect(ticket).toMatchObject({ title, priority, marks: [MARK] });
		expect(ticket.closed).toBeUndefined();
		expect(ticket.dueOn).toBe(label === 'TheHive' ? undefined : '2026-06-18');
		expect(ticket.url.startsWith(`${system.site}/`)).toBe(true);
		expect(standIn.tickets()).toMatchObject([{ name: ticket.name, title, priority, isOpen: true }]);
	});

	test('texts as long as its limits are taken', async () => {
		const { title, description, comment } = system.limits;
		const labels = ['a', 'b', 'c'].map((letter) => letter.repeat(60));
		const ticket = await file(system, {
			title: 't'.repeat(title),
			description: 'd'.repeat(description),
			labels,
		});
		await system.comment(ticket, 'c'.repeat(comment));

		expect(standIn.tickets()[0].comments[0]).toHaveLength(comment);
	});

	test('an edit changes what it names, and no more', async () => {
		const ticket = await file(system);

		const written = await system.edit(ticket, { priority: 'P1', description: 'More.', labels: ['kev'] });

		expect(written).toEqual({});
		expect(await system.read(ticket.id)).toEqual({ ...ticket, priority: 'P1' });
		expect(standIn.tickets()[0].description).toMatch(/^More\./);
		expect(standIn.tickets()[0].labels).toEqual(expect.arrayContaining(['threat-intel', 'kev']));
	});

	test('its texts hold the description and every comment', async () => {
		const ticket = await file(system);
		for (const number of [2, 3, 4, 5, 6]) await system.comment(ticket, `News.\n\nRef ${number}`);

		expect((await system.readTexts(ticket.id)).match(/(?<=Ref )\d/g).sort()).toEqual([...'123456']);
	});

	test('it closes and reopens a ticket', async () => {
		const ticket = await file(system);

		expect(await system.close(ticket)).toEqual({ outcome: 'done' });
		expect((await system.read(ticket.id)).closed).toMatchObject({ mayBeOurs: true, isFinal: false });
		expect(await system.listOpen()).toEqual([]);

		expect(await system.reopen(ticket)).toEqual({ outcome: 'done' });
		expect(await system.listOpen()).toEqual([ticket]);
	});

	test.each([
		['done', 'done'],
		['duplicate', 'done'],
		['wontDo', 'wontDo'],
		['falsePositive', 'falsePositive'],
	])("a person's closing as %s says who, when and how", async (closing, how) => {
		const { id } = await file(system);
		clock.pass(MINUTE_MS);
		standIn.closeTicket(0, closing);
		clock.pass(MINUTE_MS);

		expect((await system.read(id)).closed).toMatchObject({ how, by: 'Test Analyst', at: START + MINUTE_MS });
	});

	test("Won't Do, ten minutes after Done, is among the changes and is the person's", async () => {
		const ticket = await file(system);
		await system.close(ticket);
		clock.pass(10 * MINUTE_MS);
		expect(await system.listChanged(5)).toEqual([]);

		standIn.closeTicket(0, 'wontDo');

		expect(await system.listChanged(5)).toMatchObject([{ id: ticket.id, closed: { how: 'wontDo' } }]);
		expect((await system.read(ticket.id)).closed.by).toBe('Test Analyst');
	});

	test('a moved ticket is among the changes, with its present name and due day', async () => {
		const { id } = await file(system);
		clock.pass(60 * MINUTE_MS);
		standIn.moveTicket(0);
		standIn.moveDueDate(0, '2026-07-01');

		const { name, dueOn } = standIn.tickets()[0];
		const [changed] = await system.listChanged(5);
		expect([changed.id, changed.name, changed.dueOn, changed.marks]).toEqual([id, name, dueOn, [MARK]]);
	});

	test('a ticket that is closed for good cannot be reopened', async () => {
		const ticket = await file(system);
		standIn.closeTicket(0, 'forGood');

		expect(await system.reopen(ticket)).toMatchObject({ outcome: 'needsPerson' });
		expect(standIn.tickets()[0].isOpen).toBe(false);
	});

	test('closing that needs an unknown field is left to a person, with the reason', async () => {
		const ticket = await file(system);
		standIn.needsFieldToClose = true;

		expect(await system.close(ticket)).toEqual({
			outcome: 'needsPerson',
			reason: expect.stringContaining('Root cause is required'),
		});
	});

	test('closing during an outage is not left to a person', async () => {
		const ticket = await file(system);
		standIn.fail({ type: 'unavailable' });

		expect(await faultOf(system.close(ticket))).toMatchObject({ code: 'unavailable' });
	});

	test.each(['hideTicket', 'deleteTicket'])('after %s it is missing, and not closed', async (act) => {
		const { id } = await file(system);
		standIn[act](0);

		expect(await system.read(id)).toBeUndefined();
		expect([await system.listOpen(), await system.listChanged(5), await system.find([MARK])]).toEqual([
			[],
			[],
			[],
		]);
	});

	test("on a new site, a stranger's ticket with the same ID has no mark", async () => {
		const { id } = await file(system);
		const other = new StandIn();
		other.siteWithoutSocket = 'https://new.example.com';
		other.addStrangersTicket();

		const moved = await connectTo(other);

		expect(moved.site).not.toBe(system.site);
		expect(await moved.read(id)).toMatchObject({ id, marks: [] });
		expect([await moved.listOpen(), await moved.find([MARK])]).toEqual([[], []]);
	});

	test('it finds the tickets of a mark, newest first, and no others', async () => {
		const first = await file(system);
		await file(system, { mark: `${MARK}0` });
		const second = await file(system, { serial: 1 });

		expect(namesOf(await system.find([MARK, '" OR 1']))).toEqual(namesOf([second, first]));
		expect(await system.find([])).toEqual([]);
	});

	test('450 tickets take one request each, and are all listed and found', async () => {
		const marks = Array.from({ length: 450 }, (_, number) => markOf(number));
		await system.create(newTicket());
		const before = standIn.received.length;

		await Promise.all(marks.map((mark) => system.create(newTicket({ mark }))));

		expect(standIn.received.length - before).toBe(450);
		expect(new Set(namesOf(await system.listOpen())).size).toBe(451);
		expect(new Set(namesOf(await system.find(marks))).size).toBe(450);
	});

	test('labels under Extra Fields are merged with ours', async () => {
		const options = { extraFields: '{"labels": ["soc", "credential"]}' };
		await file(await connectTo(standIn, { options }));

		const labels = standIn.tickets()[0].labels.filter((one) => !one.endsWith(MARK));
		expect(labels).toEqual(['threat-intel', 'credential', 'soc']);
	});

	test('a token that expires in the middle of a run fails, and makes nothing look missing', async () => {
		const { id } = await file(system);
		standIn.isTokenExpired = true;

		for (const ask of [() => system.read(id), () => system.listOpen(), () => system.listChanged(5)])
			expect(await faultOf(ask())).toMatchObject({ code: 'key' });
		expect(await faultOf(connectTo(standIn))).toMatchObject({ code: 'key' });
	});

	test('after a 429 it sends nothing until the wait is over', async () => {
		standIn.limitRate(120);
		const before = standIn.received.length;

		for (let number = 0; number < 20; number++) {
			const fault = await faultOf(system.create(newTicket()));
			expect(fault).toMatchObject({ code: 'rateLimited', details: { retryAfterMs: 120_000 } });
			expect(isUncertain(fault)).toBe(false);
		}
		expect(standIn.received.length - before).toBe(1);

		clock.pass(120_000);
		expect(await file(system)).toMatchObject({ marks: [MARK] });
	});

	test('a lost reply is uncertain, and a refusal is not', async () => {
		standIn.fail({ type: 'replyLost', times: 1 });
		const lost = await faultOf(system.create(newTicket()));
		standIn.refusesTitles = /./;
		const refused = await faultOf(system.create(newTicket({ serial: 1 })));

		expect([isUncertain(lost), isUncertain(refused)]).toEqual([true, false]);
		expect(refused.message).toContain('Team is required');
		expect(await system.find([MARK])).toHaveLength(1);
	});

	test('a check says where a ticket would go, and writes nothing', async () => {
		expect(await system.check({})).toContain(system.site);
		expect(standIn.tickets()).toEqual([]);
	});
});
