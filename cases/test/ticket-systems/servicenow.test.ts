import { ServiceNow, SERVICENOW } from '../../../dev/stand-ins/servicenow';
import { isUncertain } from '../../src/http';
import { connectTo } from '../support/ticket-systems';
import { faultOf, file, MARK, markOf, newTicket } from './support';

let serviceNow;
let system;
beforeEach(async () => {
	serviceNow = new ServiceNow();
	system = await connectTo(serviceNow);
});

test('an incident bears the correlation ID and display that 0.2.0 wrote', async () => {
	await file(system);

	expect(serviceNow.incidents[0].columns).toMatchObject({
		correlation_id: MARK,
		correlation_display: 'Threat Intel',
	});
});

test.each([
	['Pacific/Auckland', '2026-06-18', '2026-06-18 11:59:59'],
	['America/Los_Angeles', '2026-06-18', '2026-06-19 06:59:59'],
	['Europe/Berlin', '2026-03-29', '2026-03-29 21:59:59'],
])("a due day in %s ends at that zone's midnight", async (timeZone, dueOn, stored) => {
	const ticket = await file(await connectTo(serviceNow, { timeZone }), { dueOn });

	expect([ticket.dueOn, serviceNow.incidents[0].columns.due_date]).toEqual([dueOn, stored]);
});

describe('under access rules', () => {
	test('a page whose rows are all hidden is not the last', async () => {
		for (let number = 0; number < 410; number++) await system.create(newTicket({ mark: markOf(number) }));
		for (let index = 5; index < 410; index++) serviceNow.hideTicket(index);

		expect(await system.listOpen()).toHaveLength(5);
	});

	test.each([
		['correlation_id', () => system.find([MARK])],
		['correlation_display', () => system.listOpen()],
		['correlation_display', () => system.listChanged(5)],
	])("an ignored filter on %s is noticed, and no stranger's incident is taken", async (column, ask) => {
		serviceNow.addStrangersTicket();
		serviceNow.unsearchableColumns = [column];

		expect((await faultOf(ask())).message).toBe('ServiceNow ignores our filter on the table incident');
	});

	test('an ignored filter on names assigns nobody by mistake', async () => {
		serviceNow.unsearchableColumns = ['name'];

		expect((await faultOf(file(system, { destination: { group: 'Fraud' } }))).code).toBe('scope');
	});

	test('a dropped note is noticed', async () => {
		const ticket = await file(system);
		await system.comment(ticket, 'News.\n\nRef 2');
		serviceNow.readOnlyColumns = ['work_notes'];

		const fault = await faultOf(system.comment(ticket, 'News.\n\nRef 3'));

		expect([fault.message, isUncertain(fault)]).toEqual(['ServiceNow dropped a work note', false]);
	});

	test('a note that cannot be read back stays in doubt, so that it is not written again', async () => {
		const ticket = await file(system);
		serviceNow.unreadableColumns = ['work_notes'];

		expect(isUncertain(await faultOf(system.comment(ticket, 'Ref 2')))).toBe(true);
		expect((await faultOf(system.readTexts(ticket.id))).cure).toBe('Let the account read work_notes.');
	});

	test('dropped columns of a new or edited incident are named', async () => {
		serviceNow.readOnlyColumns = ['due_date', 'urgency'];

		const filed = await system.create(newTicket());
		const edited = await system.edit(await system.read(filed.id), { title: 'Worse', priority: 'P1' });

		expect(filed.warning).toContain('these columns: urgency, due_date.');
		expect(edited.warning).toContain('these columns: urgency.');
	});

	test('a dropped change of state is left to a person', async () => {
		const ticket = await file(system);
		serviceNow.readOnlyColumns = ['state'];

		expect(await system.close(ticket)).toMatchObject({ outcome: 'needsPerson' });
		serviceNow.closeTicket(0, 'done');
		expect(await system.reopen(ticket)).toMatchObject({ outcome: 'needsPerson' });
	});

	test.each(['state', 'correlation_id'])('a hidden %s is an error, and no closing', async (column) => {
		const { id } = await file(system);
		serviceNow.unreadableColumns = [column];

		expect((await faultOf(system.read(id))).message).toContain(
			`hides these columns of an incident: ${column}`,
		);
	});
});

describe("a route's group and assignee", () => {
	test.each([
		['security', 'Test Analyst'],
		[SERVICENOW.groupId, 'analyst'],
	])('are given as %s and %s, and stored by sys_id', async (group, assignee) => {
		await file(system, { destination: { group, assignee } });

		expect(serviceNow.incidents[0].columns).toMatchObject({
			assignment_group: SERVICENOW.groupId,
			assigned_to: SERVICENOW.userId,
		});
	});

	test.each(['Legal', 'x^ORname=Fraud'])('must exist, which %s does not', async (group) => {
		expect((await faultOf(system.check({ group }))).message).toBe(`ServiceNow has no group named ${group}`);
	});
});

describe('its address', () => {
	const connectWith = async (credential, siteUrl) =>
		await connectTo(
			serviceNow,
			{ options: { siteUrl } },
			serviceNow.login({ ...serviceNow.credential(), ...credential }),
		);

	test.each(['acme', 'Acme.service-now.com', 'https://acme.service-now.com/now/nav'])(
		'comes from the subdomain %s',
		async (subdomain) => {
			expect((await connectWith({ subdomain })).site).toBe('https://acme.service-now.com');
		},
	);

	test('may be the Site URL, where the credential allows that', async () => {
		const limited = { allowedHttpRequestDomains: 'domains', allowedDomains: 'support.example.com' };
		const forbidden = { allowedHttpRequestDomains: 'none' };

		expect((await connectWith(limited, 'support.example.com/sp')).site).toBe('https://support.example.com');
		expect((await connectWith(forbidden, serviceNow.site)).site).toBe(serviceNow.site);
		expect((await faultOf(connectWith(limited, 'other.example.com'))).message).toMatch(/may not be sent/);
		expect((await faultOf(connectWith(forbidden, 'support.example.com'))).message).toMatch(/may not be sent/);
	});
});
