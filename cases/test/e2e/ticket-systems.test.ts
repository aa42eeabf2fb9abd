// n8n's own credential types, TLS to ServiceNow's real host name, and the lists that the editor asks for.
import { chain } from '../../../dev/n8n';
import { ServiceNow, SERVICENOW } from '../../../dev/stand-ins/servicenow';
import { TheHive } from '../../../dev/stand-ins/thehive';
import { expectSuccess } from '../../../test/e2e/workflows/imported';
import { picked } from '../support/ticket-systems';
import { DOMAIN, useStage } from './support/stage';

const CASE_NODE = 'n8n-nodes-threat-intel-cases.threatIntelCase';

const stage = useStage();

async function connect(StandIn) {
	const standIn = await stage.start(new StandIn());
	await stage.addCredential({ type: standIn.credentialType, data: standIn.credential() });
	return standIn;
}

const leak = (name) =>
	stage.sandbox.records.add('credential', `${name}@${DOMAIN}`, { victim_type: 'employee', severity: 'high' });

async function closeCase(caseId) {
	const parameters = { resource: 'case', operation: 'close', caseId, reason: 'The password was reset' };
	const closing = await stage.import(
		chain('Close a case', [
			{ name: 'Start', type: 'n8n-nodes-base.manualTrigger' },
			{ name: 'Close', type: CASE_NODE, parameters },
		]),
	);
	expectSuccess(await closing.run());
}

describe.each([
	['thehive.json', TheHive],
	['servicenow.json', ServiceNow],
])('%s', (file, StandIn) => {
	test('files a leak through a 429, and closes its ticket with its case', async () => {
		const standIn = await connect(StandIn);
		await stage.watch();
		const tickets = await stage.publish(file);

		standIn.limitRate(8);
		leak('kim');
		const [filed] = await stage.until('a ticket', () => standIn.tickets().length > 0 && standIn.tickets());
		expect(filed).toMatchObject({ isOpen: true, title: expect.stringContaining(`kim@${DOMAIN}`) });
		expect(standIn.received.length).toBeLessThan(20);

		await closeCase(/case=(\w+)/.exec(filed.description)[1]);
		await stage.until('its closing', () => !standIn.tickets()[0].isOpen);
		expect(standIn.tickets()).toMatchObject([
			{ comments: [expect.stringContaining('The password was reset')] },
		]);

		await tickets.unpublish();
		const executions = await stage.n8n.executions.list(tickets.id);
		expect(executions.filter(({ status }) => status !== 'success')).toEqual([]);
	});

	test('names a refused credential, and stores none of it', async () => {
		const standIn = await connect(StandIn);
		standIn.isTokenExpired = true;
		await stage.watch();

		const execution = await (await stage.import(file)).run();

		expect(execution.error.message).toMatch(/does not accept the credential \(HTTP 401\)/);
		expect(JSON.stringify(execution)).not.toContain(standIn.authorization.split(' ')[1]);
		expect(standIn.refusals.splice(0)[0]).toContain('Not signed in');
	});
});

test("the editor's lists come from each system", async () => {
	await connect(TheHive);
	await connect(ServiceNow);
	const credentials = Object.fromEntries(
		Object.values(stage.credentials).map(({ type, id, name }) => [type, { id, name }]),
	);
	const listOf = async (methodName, parameters, { path = 'routes.route[0].assignee', filter = '' } = {}) => {
		const { results } = await stage.n8n.rest.request(
			'POST',
			'/dynamic-node-parameters/resource-locator-results',
			{
				nodeTypeAndVersion: { name: CASE_NODE, version: 1 },
				currentNodeParameters: { resource: 'ticket', ...parameters },
				path: `parameters.${path}`,
				methodName,
				filter,
				credentials,
			},
		);
		return results.map(({ value }) => value);
	};
	const jira = { operation: 'fileInJira', project: picked('SEC') };
	const routed = { ...jira, routes: { route: [{ project: picked('NOPE') }] } };
	const serviceNow = { operation: 'fileInServiceNow' };

	expect(await listOf('searchJiraProjects', jira, { path: 'project', filter: 'fra' })).toEqual(['FRAUD']);
	expect(await listOf('searchJiraIssueTypes', jira, { path: 'issueType' })).toEqual(['Bug', 'Task']);
	expect(await listOf('searchJiraAssignees', jira)).toEqual(['account-1']);
	await expect(listOf('searchJiraIssueTypes', routed)).rejects.toThrow('Jira has no project NOPE');
	expect(stage.jira.refusals.splice(0)).toHaveLength(1);
	expect(await listOf('searchTheHiveUsers', { operation: 'fileInTheHive' })).toEqual(['analyst@example.com']);
	expect(await listOf('searchServiceNowGroups', serviceNow, { filter: 'sec' })).toEqual([SERVICENOW.groupId]);
	expect(await listOf('searchServiceNowUsers', serviceNow)).toEqual([SERVICENOW.userId]);
});
