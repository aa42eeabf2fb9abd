import { chain, freePort, startN8n, waitFor, type N8n } from '../../dev/n8n';
import { seeded, startSandbox, type Sandbox } from '../../dev/sandbox';
import { Editor } from './support/editor';
import { ACTION_TYPE, credentialFor, setNode, START } from './support/nodes';
import { isN8n1 } from './support/version';

const PANEL_SEARCHES = [
	'credentials',
	'leaked credentials',
	'vulnerabilities',
	'watchlist',
	'domain',
	'password',
	'BIN',
	'leak',
];

let n8n: N8n;
let sandbox: Sandbox;
let editor: Editor;

beforeAll(async () => {
	sandbox = await startSandbox();
	n8n = await startN8n();
	editor = await Editor.signIn(n8n);
});
afterEach(() => editor.screenshot(`end of ${expect.getState().currentTestName}`));
afterAll(() => Promise.all([editor?.close(), n8n?.close(), sandbox.close()]));

async function addTrigger() {
	await editor.newWorkflow();
	for (const words of PANEL_SEARCHES) {
		await editor.searchPanel('nothing by this name');
		await editor.panelItem('Threat Intel').waitFor({ state: 'hidden' });
		await editor.searchPanel(words);
		await editor.panelItem('Threat Intel').waitFor();
	}
	await editor.panelItem('Threat Intel').click();
	const event = editor.panelItem(/^On .*leaked credential/);
	await event.waitFor();
	await editor.picture('panel');
	await event.click();
}

async function createCredential() {
	if (isN8n1) {
		await editor.part('node-credentials-select').click();
		await editor.part('node-credentials-select-item-new').click();
	} else await editor.part('node-credentials-empty-state').getByRole('button').click();
	const dialog = editor.part('editCredential-modal');
	const save = async (baseUrl: string) => {
		await editor.part('parameter-input-baseUrl').getByRole('textbox').fill(baseUrl);
		// n8n takes a value over only after a pause, and would otherwise save the one before.
		await editor.page.waitForTimeout(1500);
		await editor.part('credential-save-button').click();
	};
	const expectFailure = async (baseUrl: string, message: RegExp) => {
		await save(baseUrl);
		const details = dialog.getByText(message).filter({ visible: true });
		const more = dialog.getByText('More details').filter({ visible: true });
		await waitFor('the failure', async () => {
			// The banner of the try before may still be there.
			if (await more.isVisible()) await more.dispatchEvent('click', {}, { timeout: 1000 }).catch(() => {});
			return await details.isVisible();
		});
	};
	await editor.part('parameter-input-apiKey').locator('input').fill(sandbox.apiKey);
	const pictured = process.env.PICTURES ? 'https://api.example.com' : sandbox.url;
	await editor.part('parameter-input-baseUrl').getByRole('textbox').fill(pictured);
	await editor.picture('credential', dialog);
	await expectFailure('not a URL', /Base URL is not a valid address/);
	await expectFailure(
		`http://127.0.0.1:${await freePort()}`,
		isN8n1 ? /refused the connection/ : /^\s*ECONNREFUSED\s*$/,
	);
	expect(await dialog.innerText()).toMatch(/ECONNREFUSED, ENOTFOUND: nothing answers there.*Diagnose/s);
	const help = await dialog.getByText('ECONNREFUSED, ENOTFOUND').boundingBox();
	expect(help.y).toBeLessThan((await editor.part('parameter-input-baseUrl').boundingBox()).y);
	await save(sandbox.url);
	// n8n 2 closes the dialog by itself once the credential's test has passed.
	if (isN8n1) {
		await dialog.getByText('Connection tested successfully').waitFor();
		await dialog.getByRole('button', { name: /close/i }).click();
	}
	await dialog.waitFor({ state: 'hidden' });
}

async function testTrigger() {
	expect(await editor.openPicker('watchlistId')).toEqual(['Cards', 'Corporate']);
	await editor.pick('Corporate');
	const output = await editor.runStep();
	expect(output).toContain('5 items');
	expect(output).toMatch(/Leaked \w+ credential: test\./);
	const passwords = seeded.domains.flatMap((domain) => sandbox.records.list('credential', domain));
	expect(passwords.filter(({ password }) => output.includes(String(password)))).toEqual([]);

	await editor.part('output-panel').getByTestId('radio-button-schema').click();
	if (!isN8n1) await editor.widenOutput();
	await editor.picture('editor');
	await editor.addField('Minimum Severity');
	await editor.screenshot('4-trigger-options');
}

async function addAndRunAction() {
	await editor.nextStep();
	await editor.node('Threat Intel Trigger').getByText('Leaked Credential', { exact: true }).waitFor();
	await editor.searchPanel('Threat Intel');
	await editor.panelItem('Threat Intel').click();
	await editor.panelItem('Get vulnerabilities').waitFor();
	await editor.screenshot('5-panel-actions');
	await editor.panelItem('Get vulnerabilities').click();

	expect(await editor.openPicker('domainId')).toEqual(seeded.domains);
	await editor.pick('example.org');
	const output = await editor.runStep();
	await editor.screenshot('6-action-output');
	expect(output).toContain(sandbox.records.list('vulnerability', 'example.org').at(-1)?.host);
}

async function pickEntryToUpdate() {
	await editor.choose('resource', 'BIN');
	await editor.choose('operation', 'Update');
	const offered = await editor.openPicker('entryId');
	await editor.screenshot('7-entry-picker');
	expect(offered).toEqual(seeded.bins.map((bin) => expect.stringContaining(bin)));
	await editor.pick(offered[0]);
}

async function findCredentialInHttpRequest() {
	await editor.nextStep();
	await editor.searchPanel('HTTP Request');
	await editor.panelItem('HTTP Request').click();
	await editor.choose('authentication', 'Predefined Credential Type');
	await editor.part('credential-select').click();
	await editor.page.keyboard.type('Threat');
	await editor.option('Threat Intel API').click();
	const chosen = editor.part('node-credentials-select').getByRole('combobox');
	// n8n fills in the only credential of that type by itself.
	expect(await waitFor('a credential', () => chosen.inputValue())).toBe('Threat Intel account');
}

test('a new user adds both nodes, connects, picks from lists and runs steps', async () => {
	await addTrigger();
	await createCredential();
	await testTrigger();
	await addAndRunAction();
	await pickEntryToUpdate();
	await findCredentialInHttpRequest();
});

describe('in a workflow in New York', () => {
	const LEAKS = {
		'ninth@dated.example': '2025-12-10T02:00:00Z',
		'tenth@dated.example': '2025-12-11T03:00:00Z',
	};

	beforeAll(async () => {
		sandbox.watchlists.watch('domain', 'dated.example');
		for (const [email, created_at] of Object.entries(LEAKS))
			sandbox.records.add('credential', 'dated.example', { email, created_at });

		const credential = await credentialFor(n8n, sandbox);
		const action = (name: string, parameters) => ({
			name,
			type: ACTION_TYPE,
			typeVersion: 3,
			credential,
			parameters,
		});
		const dated = {
			resource: 'dataLeak',
			operation: 'getCredentials',
			domain: 'dated.example',
			filters: { fromDate: '', toDate: '' },
		};
		const workflow = chain('New York', [
			START,
			setNode('Names', JSON.stringify({ site: 'example.org' })),
			action('Dropped', { resource: 'exposure', operation: 'getVulnerabilities', limit: 1 }),
			action('Dated', dated),
		]);
		const { id } = await n8n.workflows.create({ ...workflow, settings: { timezone: 'America/New_York' } });
		await editor.openWorkflow(id);
	});

	test('a name dropped on a picker is resolved, and the subtitle gives labels', async () => {
		await editor.node('Dropped').getByText('Get Vulnerabilities: Exposure').waitFor();
		await editor.openNode('Names');
		await editor.runStep();
		await editor.closeNode();
		await editor.openNode('Dropped');
		await editor.drop('site', 'resource-locator-domainId');
		const mode = editor.part('rlc-mode-selector').locator('input');
		await waitFor('the switch to By ID', async () => (await mode.inputValue()) === 'By ID');
		expect(await editor.runStep()).toContain(
			sandbox.records.list('vulnerability', 'example.org').at(-1)?.host,
		);
		await editor.closeNode();
	});

	async function zoneHints() {
		await editor.part('parameter-input-toDate').waitFor();
		return (await editor.part('node-parameters').innerText()).match(/In (UTC|the workflow's time zone)/g);
	}

	test("picked dates are read in the workflow's zone", async () => {
		await editor.openNode('Dated');
		expect(await zoneHints()).toEqual(Array(2).fill("In the workflow's time zone"));
		await editor.pickDate('fromDate', '2025-12-10 00:00:00');
		await editor.pickDate('toDate', '2025-12-11 00:00:00');
		const output = await editor.runStep();
		expect(Object.keys(LEAKS).filter((email) => output.includes(email))).toEqual(['tenth@dated.example']);
	});
});
