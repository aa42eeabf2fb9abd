import { TheHive } from '../../../dev/stand-ins/thehive';
import { HOUR_MS } from '../../../nodes/ThreatIntel/core/time';
import { useClock } from '../support/tenant';
import { connectTo } from '../support/ticket-systems';
import { faultOf, file, MARK } from './support';

const clock = useClock();
let theHive;
let system;
beforeEach(async () => {
	theHive = new TheHive();
	system = await connectTo(theHive);
});

test('an alert bears the source and reference that 0.2.0 wrote', async () => {
	await file(system, { serial: 2 });

	expect(theHive.alerts).toMatchObject([
		{ type: 'credential', source: 'threat-intel', sourceRef: `${MARK}-2` },
	]);
});

test('tags under Extra Fields are merged with ours', async () => {
	await file(await connectTo(theHive, { options: { extraFields: '{"tags": ["soc"], "tlp": 3}' } }));

	expect(theHive.alerts).toMatchObject([{ tags: ['threat-intel', 'credential', 'soc'], tlp: 3 }]);
});

test("a check knows a route's assignee", async () => {
	expect(await system.check({ assignee: 'Analyst@example.com' })).toContain('for Analyst@example.com');
	expect((await faultOf(system.check({ assignee: 'nobody' }))).message).toBe('TheHive has no user nobody');
});

describe('an alert that is imported into a case', () => {
	let ticket;
	beforeEach(async () => {
		ticket = await file(system);
		theHive.importTicket(0);
	});

	test('is being worked on', async () => {
		expect(await system.read(ticket.id)).toEqual(ticket);
		expect(await system.listOpen()).toEqual([ticket]);
		expect(await system.listChanged(5)).toEqual([ticket]);
	});

	test('gets its news in that case, where they are found again', async () => {
		await system.edit(ticket, { priority: 'P1' });
		await system.comment(ticket, 'Ref 2');

		expect(theHive.cases[0].comments).toEqual(['Ref 2']);
		expect(await system.readTexts(ticket.id)).toMatch(/Ref 1\nRef 2$/);
		expect(theHive.refusals).toEqual([]);
	});

	test('is left to a person to close', async () => {
		expect(await system.close(ticket)).toMatchObject({ outcome: 'needsPerson' });
		expect(theHive.tickets()[0].isOpen).toBe(true);
	});

	test('closes and reopens with that case, though the alert itself does not change', async () => {
		clock.pass(HOUR_MS);
		theHive.closeTicket(0, 'falsePositive');

		const closed = {
			how: 'falsePositive',
			by: 'Test Analyst',
			at: Date.now(),
			mayBeOurs: false,
			isFinal: true,
		};
		expect(await system.listChanged(5)).toMatchObject([{ id: ticket.id, closed }]);
		expect(await system.listOpen()).toEqual([]);

		clock.pass(HOUR_MS);
		theHive.reopenTicket(0);
		expect(await system.listChanged(5)).toEqual([ticket]);
	});

	test('stays open, and still gets news, if that case is out of sight', async () => {
		theHive.cases[0].isHidden = true;
		await system.comment(ticket, 'Ref 2');

		expect(await system.read(ticket.id)).toEqual(ticket);
		expect(theHive.alerts[0].comments).toEqual(['Ref 2']);
	});
});
