import { startN8n, waitFor, type N8n } from '../../dev/n8n';
import { startSandbox, type Sandbox } from '../../dev/sandbox';
import { infectLaptop, LAPTOP } from '../../dev/sandbox/scenes';
import { Jira, JIRA } from '../../dev/stand-ins/jira';
import { Editor } from './support/editor';
import { isN8n1 } from './support/version';
import { expectSuccess } from './workflows/imported';

(isN8n1 ? describe.skip : describe)('in an empty n8n 2, on an account with no BIN', () => {
	let n8n: N8n;
	let sandbox: Sandbox;
	let jira: Jira;
	let editor: Editor;

	beforeAll(async () => {
		sandbox = await startSandbox({ empty: true });
		sandbox.watchlists.watch('domain', 'example.com');
		sandbox.records.add('credential', 'test.clerk@example.com', { victim_type: 'employee' });
		jira = await new Jira().start();
		n8n = await startN8n();
		editor = await Editor.signIn(n8n);
		await editor.page.setViewportSize({ width: 1400, height: 1100 });
	});
	afterEach(() => editor.screenshot('end of the first ticket'));
	afterAll(() => Promise.all([editor?.close(), n8n?.close(), sandbox.close(), jira.close()]));

	async function addTrigger() {
		await editor.newWorkflow();
		await editor.searchPanel('Threat Intel');
		await editor.panelItem('Threat Intel').click();
		await editor.panelItem(/^On .*leaked credential/).click();
		await editor.createCredential({ baseUrl: sandbox.url, apiKey: sandbox.apiKey });
		await editor.runStep();
	}

	async function addJira() {
		await editor.nextStep();
		await editor.searchPanel('Jira');
		await editor.panelItem('Jira Software').click();
		await editor.panelItem('Create an issue').click();
		await editor.createCredential({ email: JIRA.email, apiToken: JIRA.apiToken, domain: jira.url });
		await editor.openPicker('project');
		await editor.pick('Security');
		await editor.openPicker('issueType');
		await editor.pick('Task');
		await editor.addField('Description');
		await editor.drop('description', 'parameter-input-description');
		// The upper field comes last, since a field's preview covers those below it.
		await editor.drop('title', 'parameter-input-summary');
		await editor.closeNode();
	}

	test("a new trigger joined to Jira's node files one ticket for a laptop with 40 logins", async () => {
		await addTrigger();
		await addJira();
		expect(await editor.part('node-issues').count()).toBe(0);
		await editor.publish();
		const [, id] = /workflow\/(\w+)/.exec(editor.page.url());
		const polls = async () => (await n8n.executions.list(id)).filter(({ mode }) => mode === 'trigger');
		await waitFor('the baseline', async () => (await polls()).length === 1);

		infectLaptop(sandbox);
		const delivery = await waitFor(
			"the next minute's poll",
			async () => (await polls()).find(({ runData }) => runData['Create an issue']),
			{ timeoutMs: 130_000 },
		);
		expectSuccess(delivery);
		expect(jira.tickets()).toMatchObject([
			{ title: expect.stringContaining(LAPTOP.device), description: expect.stringContaining('Next steps') },
		]);
		expect(jira.refusals).toEqual([]);
	});
});
