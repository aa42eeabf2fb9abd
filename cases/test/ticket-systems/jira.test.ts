import { Jira, JIRA } from '../../../dev/stand-ins/jira';
import { connectTo, picked, settingsFor } from '../support/ticket-systems';
import { faultOf, file, MARK, newTicket } from './support';

let jira;
beforeEach(() => {
	jira = new Jira();
});

const PRIORITIES = ['P1', 'P2', 'P3', 'P4'];
const priorityIds = () => jira.issues.map(({ fields }) => fields.priority?.id);

/** A login whose credential has this Domain, and which notes each address that is asked. */
function loginAt(domain) {
	const { credential, send } = jira.login({ ...jira.credential(), domain });
	const urls = [];
	const noting = async (request) => {
		urls.push(request.url);
		return await send(request);
	};
	return { urls, credential, send: noting };
}

test('an issue bears the labels that 0.2.0 wrote', async () => {
	await file(await connectTo(jira));

	expect(jira.tickets()[0].labels).toEqual(['threat-intel', 'credential', `threat-intel-${MARK}`]);
});

describe('priorities', () => {
	test("each route's come from its own project", async () => {
		const system = await connectTo(jira);
		const read = [];
		for (const priority of PRIORITIES)
			read.push((await file(system, { priority, destination: { project: 'ops' } })).priority);
		await file(system, { priority: 'P1' });

		expect(priorityIds()).toEqual(['10102', '10100', '10101', '10101', '1']);
		expect(read).toEqual(['P1', 'P2', 'P3', 'P3']);
	});

	test('Priority IDs count where the project has them', async () => {
		const system = await connectTo(jira, { options: { priorityIds: '2 3 4 5' } });
		for (const priority of PRIORITIES) await file(system, { priority });
		jira.issues[3].fields.priority = { id: '1' };

		expect(priorityIds().slice(0, 3)).toEqual(['2', '3', '4']);
		expect((await system.read(jira.issues[3].id)).priority).toBe('P1');
	});

	test('an issue that was moved rises within the scheme of its new project', async () => {
		const system = await connectTo(jira);
		const { id } = await file(system, { priority: 'P3' });
		jira.moveTicket(0, 'OPS');
		const moved = await system.read(id);

		await system.edit(moved, { priority: 'P1' });

		expect(moved).toMatchObject({ name: 'OPS-2', url: `${jira.site}/browse/OPS-2`, priority: 'P3' });
		expect(priorityIds()).toEqual(['10102']);
	});
});

describe.each([
	['accountLanguage', 'de'],
	['accountLanguage', 'nl'],
	['siteLanguage', 'de'],
	['siteLanguage', 'nl'],
])('with the %s %s', (setting, language) => {
	beforeEach(() => {
		jira[setting] = language;
	});

	test('a P1 is filed and edited where screens lack fields', async () => {
		jira.hiddenFields = ['priority'];
		jira.uneditableFields = ['duedate'];
		const system = await connectTo(jira);

		const ticket = await file(system, { priority: 'P1' });
		await system.edit(ticket, { title: 'Worse', priority: 'P1', dueOn: '2026-06-16' });

		expect(jira.issues).toMatchObject([
			{ fields: { summary: 'Worse', duedate: '2026-06-18', issuetype: { id: JIRA.issueTypeId } } },
		]);
	});

	test("it closes as Done, and knows a person's Won't Do", async () => {
		jira.asksForResolution = true;
		const system = await connectTo(jira);
		const ticket = await file(system);

		expect(await system.close(ticket)).toEqual({ outcome: 'done' });
		expect(jira.issues).toMatchObject([{ status: 'Done', resolution: 'Done' }]);
		jira.closeTicket(0, 'wontDo');
		expect((await system.read(ticket.id)).closed.how).toBe('wontDo');
	});
});

test("statuses come in English, whatever the account's language", async () => {
	jira.accountLanguage = 'de';
	const system = await connectTo(jira);
	const { id } = await file(system);
	jira.closeTicket(0, 'done');

	expect((await system.read(id)).closed.as).toBe('Done');
});

test("it never closes as Won't Do for lack of a way to Done", async () => {
	jira.workflow['To Do'] = ["Won't Do"];
	const system = await connectTo(jira);

	expect(await system.close(await file(system))).toEqual({
		outcome: 'needsPerson',
		reason: 'No transition leads from its status to Done or Resolved or Closed',
	});
});

test('a conflict with another write does not pass for a ticket that cannot be reopened', async () => {
	const login = jira.login();
	const send = async (request) =>
		request.method === 'POST' && request.url.endsWith('/transitions')
			? { statusCode: 409, headers: {}, body: '' }
			: await login.send(request);
	const system = await connectTo(jira, {}, { ...login, send });
	const ticket = await file(system);
	jira.closeTicket(0, 'done');

	expect(await faultOf(system.reopen(ticket))).toMatchObject({ details: { status: 409 } });
});

test('no customer of a Service Management project sees a comment', async () => {
	const system = await connectTo(jira, { project: picked('HELP') });

	await system.comment(await file(system), 'Another password');

	expect(jira.issues[0].comments).toEqual([{ body: 'Another password', isSeenByCustomer: false }]);
});

test('an issue in a project that the account may no longer browse is missing', async () => {
	const system = await connectTo(jira);
	const { id } = await file(system);
	jira.hiddenProjects = ['SEC'];

	expect(await system.read(id)).toBeUndefined();
});

describe('connecting', () => {
	const SITE = 'https://example.atlassian.net';
	const GATEWAY = `https://api.atlassian.com/ex/jira/${JIRA.cloudId}`;
	beforeEach(() => {
		jira.siteWithoutSocket = SITE;
	});

	test('a token with scopes goes through the gateway, and links lead to the site', async () => {
		jira.hasScopedToken = true;
		const login = loginAt(`${GATEWAY}/`);
		const system = await connectTo(jira, {}, login);

		expect([system.site, (await file(system)).url]).toEqual([SITE, `${SITE}/browse/SEC-1`]);
		expect(login.urls.filter((url) => !url.startsWith(`${GATEWAY}/rest/api/2/`))).toEqual([]);
	});

	test("with the site's own address, the error says where such a token works", async () => {
		jira.hasScopedToken = true;

		const { cure } = await faultOf(connectTo(jira, {}, loginAt(SITE)));

		expect(cure).toContain(`https://api.atlassian.com/ex/jira/ followed by the cloud ID that ${SITE}/_edge`);
	});

	test.each([' Example.atlassian.net ', `${SITE}/jira/software/projects/SEC/boards/1?x=1`])(
		'the Domain may be typed as "%s"',
		async (domain) => {
			const login = loginAt(domain);
			await connectTo(jira, {}, login);

			expect(login.urls[0]).toBe(`${SITE}/rest/api/2/myself`);
		},
	);

	test.each([false, true])('Data Center is named as the cause (token refused: %s)', async (isRefused) => {
		jira.isDataCenter = true;
		jira.isTokenExpired = isRefused;

		const fault = await faultOf(connectTo(jira, {}, loginAt('https://jira.example.com')));

		expect(fault.withCure).toMatch(/Jira Data Center.*github\.json/);
		expect(fault.isTransient).toBe(false);
	});
});

describe('a bad setting is named', () => {
	test.each([
		[{ project: 'NOPE' }, /no project NOPE.*Check the project's key/],
		[{ issueType: 'Epic' }, /no issue type Epic\. It has these: Bug, Task\./],
	])('for the route %j', async (destination, words) => {
		const system = await connectTo(jira);

		expect((await faultOf(system.check(destination))).withCure).toMatch(words);
		expect((await faultOf(system.create(newTicket({ destination })))).withCure).toMatch(words);
	});

	test('for a screen without Labels, on which a ticket could never be found again', async () => {
		jira.hiddenFields = ['labels'];

		expect((await faultOf(file(await connectTo(jira)))).message).toMatch(/has no field Labels/);
		expect(jira.issues).toEqual([]);
	});

	test('for a required field, until Extra Fields has it', async () => {
		jira.requiredFields = ['customfield_10001'];
		const lacking = await connectTo(jira);
		const complete = await connectTo(jira, { options: { extraFields: '{"customfield_10001": "SOC"}' } });

		expect((await faultOf(lacking.check({}))).message).toBe(
			'The Jira project SEC requires Team (customfield_10001)',
		);
		expect(await complete.check({})).toBe(`Task in SEC at ${jira.site}`);
		expect(await file(complete)).toMatchObject({ name: 'SEC-1' });
	});

	test('for a project that is not picked', () => {
		expect(() => settingsFor(jira, { project: picked('') })).toThrow("'Project' is empty");
	});
});

test('an outage while a project is looked up does not spoil the rest of the run', async () => {
	const system = await connectTo(jira);
	jira.goDown();
	expect(await faultOf(file(system))).toMatchObject({ code: 'unavailable' });
	jira.recover();

	expect(await file(system)).toMatchObject({ name: 'SEC-1' });
});

test("a route's project, issue type and assignee are used", async () => {
	await file(await connectTo(jira), {
		destination: { project: '10010', issueType: 'bug', assignee: 'account-1' },
	});

	expect(jira.issues).toMatchObject([
		{ key: 'FRAUD-1', fields: { issuetype: { id: '10002' }, assignee: { id: 'account-1' } } },
	]);
});
