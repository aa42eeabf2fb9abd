import { resolve } from 'node:path';
import { startN8n, waitFor, type N8n } from '../../dev/n8n';
import { startSandbox, type Sandbox } from '../../dev/sandbox';
import { Editor } from './support/editor';
import { isN8n1 } from './support/version';
import { Jira, JIRA } from '../../dev/stand-ins/jira';

(isN8n1 ? describe.skip : describe)('in an empty n8n, on an account with no BIN', () => {
	let n8n: N8n;
	let sandbox: Sandbox;
	let jira: Jira;
	let editor: Editor;

	beforeAll(async () => {
		sandbox = await startSandbox({ empty: true });
		sandbox.watchlists.watch('domain', 'example.com');
		const leak = { victim_type: 'employee', severity: 'high', source: 'Combo list' };
		sandbox.records.add('credential', 'test.clerk@example.com', leak);
		jira = await new Jira().start();
		n8n = await startN8n();
		editor = await Editor.signIn(n8n);
		await editor.page.setViewportSize({ width: 1400, height: 1100 });
	});
	afterEach(() => editor.screenshot('end of the first ticket'));
	afterAll(() => Promise.all([editor?.close(), n8n?.close(), sandbox.close(), jira.close()]));

	async function importFile(file: string) {
		await editor.page.goto(`${n8n.url}/workflow/new`);
		await editor.part('canvas-plus-button').waitFor();
		await editor.page
			.getByTestId('workflow-import-input')
			.setInputFiles(resolve(__dirname, '../../workflows', file));
		await editor.node('Result').waitFor();
		await editor.part('zoom-to-fit').click();
	}

	async function createCredential(fields: Record<string, string>) {
		await editor.part('node-credentials-empty-state').getByRole('button').click();
		for (const [name, value] of Object.entries(fields))
			await editor.part(`parameter-input-${name}`).locator('input, textarea').first().fill(value);
		// n8n takes a value over only after a pause.
		await editor.page.waitForTimeout(1500);
		await editor.part('credential-save-button').click();
		// It closes once the credential's test has passed.
		await editor.part('editCredential-modal').waitFor({ state: 'hidden' });
	}

	/** n8n fills in the only fitting credential. */
	async function visit(name: string) {
		await editor.openNode(name);
		await waitFor('its credential', () =>
			editor.part('node-credentials-select').getByRole('combobox').inputValue(),
		);
		await editor.closeNode();
	}

	async function publish() {
		expect(await editor.part('node-issues').count()).toBe(0);
		await editor.part('workflow-open-publish-modal-button').click();
		await editor.part('workflow-publish-button').click();
		await editor.page.getByText('Published', { exact: true }).first().waitFor();
	}

	test('a first ticket takes two imports, two credentials, a project and an issue type', async () => {
		await importFile('jira.json');
		await editor.openNode('Project and issue type');
		await createCredential({ email: JIRA.email, apiToken: JIRA.apiToken, domain: jira.url });
		expect(await editor.openPicker('project')).toEqual(['Fraud', 'Security']);
		await editor.pick('Security');
		expect(await editor.openPicker('issueType')).toEqual(['Task']);
		await editor.pick('Task');
		await editor.closeNode();
		await visit('Request');
		await editor.openNode('Tickets');
		await editor.screenshot('jira-settings');
		await editor.closeNode();
		await editor.picture('jira');
		await publish();

		await importFile('watch.json');
		await editor.openNode('Findings');
		await createCredential({ baseUrl: sandbox.url, apiKey: sandbox.apiKey });
		await editor.closeNode();
		await visit('List findings');
		await publish();
		await editor.page.keyboard.press('Escape');
		await editor.node('Day one').hover();
		await editor.part('execute-workflow-button-Day one').click();

		await waitFor("the next minute's run", () => jira.issues.length > 0, { timeoutMs: 130_000 });
		expect(jira.tickets()).toMatchObject([
			{ title: expect.stringContaining('test.clerk@example.com'), priority: 'P2' },
		]);
		expect(jira.refusals).toEqual([]);
	});
});
