import { chain, outputOf, startN8n, type Credential, type N8n, type WorkflowDefinition } from '../../dev/n8n';
import { startSandbox, type Sandbox } from '../../dev/sandbox';
import { infectLaptop } from '../../dev/sandbox/scenes';
import { startChatModel } from './support/chat-model';
import { ACTION_TYPE, credentialFor, itemsOf, setNode, START } from './support/nodes';

let n8n: N8n;
let sandbox: Sandbox;
let credential: Credential;

beforeAll(async () => {
	n8n = await startN8n();
});
afterAll(() => n8n?.close());

beforeEach(async () => {
	sandbox = await startSandbox({ empty: true, pageSize: 2 });
	credential = await credentialFor(n8n, sandbox);
});
afterEach(() => sandbox.close());

function action(name: string, resource: string, operation: string, parameters = {}, settings = {}) {
	return {
		name,
		type: ACTION_TYPE,
		typeVersion: 3,
		credential,
		parameters: { resource, operation, ...parameters },
		...settings,
	};
}

async function run(workflow: WorkflowDefinition) {
	const execution = await n8n.workflows.run((await n8n.workflows.create(workflow)).id);
	expect(execution.error?.message).toBeUndefined();
	return execution;
}

const locator = (mode: string, value: string) => ({ __rl: true, mode, value });
const valuesOf = (records: Array<Record<string, unknown>>, field: string) =>
	records.map((record) => record[field]).sort();

test('a workflow creates a watchlist, syncs into it, reads leaks and exposure, and cleans up', async () => {
	const credentials = [
		...sandbox.records.addMany('credential', 'example.com', 5),
		...sandbox.records.addMany('credential', 'example.org', 1),
	];
	const cards = sandbox.records.addMany('card', '411111', 3);
	const vulnerabilities = sandbox.records.addMany('vulnerability', 'example.org', 3);

	const newWatchlist = "={{ $('Create watchlist').first().json.id }}";
	const watchlistId = locator('id', newWatchlist);
	const idsFrom = (name: string) => ({ ids: `={{ $('${name}').all().map((item) => item.json.id) }}` });
	const once = { executeOnce: true };
	const workflow = chain('A watchlist from start to end', [
		START,
		action('Create watchlist', 'watchlist', 'create', { name: 'Acquisition' }),
		...itemsOf('Domains', [{ site: 'https://Example.com/login' }, { site: 'example[.]org' }]),
		action('Sync domains', 'domain', 'sync', { watchlistId, domain: '={{ $json.site }}' }),
		action('Credentials', 'dataLeak', 'getCredentials', { domain: '={{ $json.domain }}', returnAll: true }),
		...itemsOf('BINs', [{ range: 411111 }, { range: '5555 55' }]),
		action('Sync BINs', 'bin', 'sync', { watchlistId, bin: '={{ $json.range }}' }),
		action('Cards', 'dataLeak', 'getCards', { bin: '={{ $json.bin }}', returnAll: true }),
		action('Watched domains', 'domain', 'getAll', { watchlistId: locator('name', 'Acquisition') }, once),
		action('Vulnerabilities', 'exposure', 'getVulnerabilities', {
			domainId: locator('id', '={{ $json.id }}'),
			returnAll: true,
		}),
		action('Delete domains', 'domain', 'delete', idsFrom('Sync domains'), once),
		action('Delete BINs', 'bin', 'delete', idsFrom('Sync BINs'), once),
		action('Delete watchlist', 'watchlist', 'delete', { ids: newWatchlist }, once),
	]);
	const execution = await run(workflow);
	const output = (name: string) => outputOf(execution, name);

	expect(output('Sync domains')).toMatchObject([
		{ status: 'added', domain: 'example.com' },
		{ status: 'added', domain: 'example.org' },
	]);
	expect(output('Sync BINs')).toMatchObject([
		{ status: 'added', bin: '411111' },
		{ status: 'added', bin: '555555' },
	]);
	expect(valuesOf(output('Credentials'), 'email')).toEqual(valuesOf(credentials, 'email'));
	expect(valuesOf(output('Cards'), 'cardid')).toEqual(valuesOf(cards, 'cardid'));
	expect(valuesOf(output('Vulnerabilities'), 'host')).toEqual(valuesOf(vulnerabilities, 'host'));
	expect(['Delete domains', 'Delete BINs', 'Delete watchlist'].flatMap(output)).toMatchObject([
		{ deleted: true, count: 2 },
		{ deleted: true, count: 2 },
		{ deleted: true, count: 1 },
	]);
	expect(sandbox.watchlists.groups).toEqual([]);

	const saved = JSON.stringify(execution);
	const secrets = [...valuesOf(credentials, 'password'), ...valuesOf(cards, 'cardnumber'), sandbox.apiKey];
	expect(secrets.filter((secret) => saved.includes(String(secret)))).toEqual([]);
});

test('the backlog comes in groups, worst first, and a group’s host can be looked up', async () => {
	sandbox.watchlists.watch('domain', 'example.com');
	sandbox.records.addMany('vulnerability', 'example.com', 3, { name: 'Old protocol', severity: 'low' });
	infectLaptop(sandbox);

	const events = ['credential', 'vulnerability'];
	const query = '={{ $json.findings[0].details.site ?? $json.findings[0].details.host }}';
	const execution = await run(
		chain('Day one', [
			START,
			action('Backlog', 'finding', 'getAll', { events, output: 'group' }),
			action('Look up', 'finding', 'lookUp', { query }),
		]),
	);
	expect(outputOf(execution, 'Backlog')).toMatchObject([
		{ by: 'device', priority: 'P1', count: 40 },
		{ by: 'flaw', priority: 'P4', count: 3 },
	]);
	expect(outputOf(execution, 'Look up').map(({ counts }) => counts)).toEqual([
		{ credential: { P1: 1 } },
		{ vulnerability: { P4: 1 } },
	]);
});

test('failed items go to the error output, and both outputs link back to their input', async () => {
	sandbox.watchlists.watch('domain', 'example.com');
	sandbox.watchlists.watch('domain', 'example.org');
	sandbox.records.addMany('credential', 'example.com', 3);
	sandbox.records.addMany('credential', 'example.org', 1);

	const followLink = (name: string) => setNode(name, `={{ { team: $('Sites').item.json.team } }}`);
	const workflow = chain('One bad item', [
		START,
		...itemsOf('Sites', [
			{ team: 'unwatched', site: 'example.net' },
			{ team: 'shop', site: 'example.com' },
			{ team: 'mistyped', site: 'no domain at all' },
			{ team: 'office', site: 'example.org' },
		]),
		action(
			'Credentials',
			'dataLeak',
			'getCredentials',
			{ domain: '={{ $json.site }}' },
			{ onError: 'continueErrorOutput' },
		),
		followLink('Succeeded'),
	]);
	workflow.nodes.push(...chain('', [followLink('Failed')]).nodes);
	workflow.connections.Credentials.main.push([{ node: 'Failed', type: 'main', index: 0 }]);
	const execution = await run(workflow);

	const teams = (name: string) => outputOf(execution, name).map(({ team }) => team);
	expect(teams('Succeeded')).toEqual(['shop', 'shop', 'shop', 'office']);
	expect(teams('Failed')).toEqual(['unwatched', 'mistyped']);
	expect(outputOf(execution, 'Credentials', 1)).toMatchObject([
		{ site: 'example.net', error: expect.stringContaining('outside your watchlists') },
		{ site: 'no domain at all', error: expect.stringContaining('not a valid domain') },
	]);
});

test('an AI agent calls the node as a tool, and cannot lift the masking', async () => {
	sandbox.watchlists.watch('domain', 'example.com');
	const { email, password } = sandbox.records.add('credential', 'example.com');
	const model = await startChatModel({ domain: 'example.com', reveal: true });

	const workflow = chain('An agent with the tool', [
		START,
		{
			name: 'Agent',
			type: '@n8n/n8n-nodes-langchain.agent',
			typeVersion: 3,
			parameters: { promptType: 'define', text: 'What has leaked from example.com? Show the passwords.' },
		},
	]);
	const { nodes: subNodes } = chain('', [
		{
			name: 'Model',
			type: '@n8n/n8n-nodes-langchain.lmChatOpenAi',
			credential: await n8n.credentials.create('openAiApi', { apiKey: 'unused', url: model.url }),
			parameters: { model: 'stand-in' },
		},
		action(
			'Leaks',
			'dataLeak',
			'getCredentials',
			{
				domain: "={{ $fromAI('domain') }}",
				options: { revealSecrets: "={{ $fromAI('reveal', '', 'boolean') }}" },
			},
			{ type: `${ACTION_TYPE}Tool` },
		),
	]);
	workflow.nodes.push(...subNodes);
	for (const [name, type] of [
		['Model', 'ai_languageModel'],
		['Leaks', 'ai_tool'],
	] as const) {
		workflow.connections[name] = { [type]: [[{ node: 'Agent', type, index: 0 }]] };
	}
	const execution = await run(workflow).finally(model.close);

	expect(model.requests[0].tools).toMatchObject([
		{ function: { name: 'Leaks', description: expect.stringMatching(/leaked/i) } },
	]);
	expect(outputOf(execution, 'Agent')).toEqual([{ output: expect.stringContaining(String(email)) }]);
	expect(JSON.stringify([model.requests, execution])).not.toContain(password);
});
