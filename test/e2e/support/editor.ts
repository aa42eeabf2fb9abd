import { resolve } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { CHECKOUT } from '../../../dev/checkout';
import type { N8n } from '../../../dev/n8n';
import { openPage, startBrowser } from './browser';

const HIDE_TOASTS = '.el-notification { display: none !important }';

/** n8n's editor in a real browser, and the steps that a user takes in it. */
export class Editor {
	private constructor(
		readonly page: Page,
		private readonly n8n: N8n,
	) {}

	static async signIn(n8n: N8n): Promise<Editor> {
		const page = await openPage(await startBrowser());
		// It asks before leaving a workflow with unsaved changes.
		page.on('dialog', (dialog) => dialog.accept());
		const { email, password } = n8n.owner;
		await page.request.post(`${n8n.url}/rest/login`, { data: { emailOrLdapLoginId: email, password } });
		return new Editor(page, n8n);
	}

	async close(): Promise<void> {
		await this.page.context().browser()?.close();
	}

	part(testId: string): Locator {
		return this.page.getByTestId(testId).filter({ visible: true });
	}

	async screenshot(
		name: string,
		folder = `test-results/n8n-${this.n8n.release.version}`,
		part?: Locator,
	): Promise<void> {
		const path = resolve(CHECKOUT, folder, `${name}.png`);
		await (part ?? this.page).screenshot({ path, animations: 'disabled', style: HIDE_TOASTS });
	}

	/** A screenshot that the docs show. `npm run pictures` writes it to them. */
	async picture(name: string, part?: Locator): Promise<void> {
		await this.screenshot(name, process.env.PICTURES, part);
	}

	async openWorkflow(id: string): Promise<void> {
		await this.page.goto(`${this.n8n.url}/workflow/${id}`);
	}

	node(name: string): Locator {
		return this.page.locator(`[data-test-id=canvas-node][data-node-name="${name}"]`);
	}

	async openNode(name: string): Promise<void> {
		await this.node(name).dblclick();
		await this.part('node-parameters').waitFor();
	}

	async closeNode(): Promise<void> {
		await this.page.getByTestId(/^(ndv-close-button|back-to-canvas)$/).click();
		await this.part('node-parameters').waitFor({ state: 'hidden' });
	}

	async pickDate(parameter: string, date: string): Promise<void> {
		const input = this.part(`parameter-input-${parameter}`).locator('input').first();
		await input.fill(date);
		await input.press('Enter');
		await this.finishEdit();
	}

	/** Drags a field of the input onto the part with this test ID. */
	async drop(field: string, target: string): Promise<void> {
		// This waits until the target has stopped moving and nothing covers it.
		await this.part(target).hover();
		await this.part('ndv-input-panel')
			.locator(`[data-target=mappable][data-name="${field}"]`)
			.first()
			.hover();
		await this.page.mouse.down();
		const box = await this.part(target).boundingBox();
		await this.page.mouse.move(box.x + box.width * 0.7, box.y + box.height / 2, { steps: 8 });
		await this.page.mouse.up();
		await this.finishEdit();
	}

	/** n8n takes a value over only once its field has lost the focus and a pause has passed. */
	private async finishEdit(): Promise<void> {
		await this.part('node-parameters').getByText('Operation', { exact: true }).click();
		await this.page.waitForTimeout(1000);
	}

	async newWorkflow(): Promise<void> {
		await this.page.goto(`${this.n8n.url}/workflow/new`);
		await this.part('canvas-plus-button').click();
	}

	async importFile(path: string): Promise<void> {
		await this.page.goto(`${this.n8n.url}/workflow/new`);
		await this.part('canvas-plus-button').waitFor();
		await this.page.getByTestId('workflow-import-input').setInputFiles(path);
		await this.part('canvas-node').first().waitFor();
		await this.part('zoom-to-fit').click();
	}

	/** In the open node, for the first credential that it lacks. It ends once the credential's test has passed. */
	async createCredential(fields: Record<string, string>): Promise<void> {
		const dialog = this.part('editCredential-modal');
		await this.part('node-credentials-empty-state').first().getByRole('button').first().click();
		for (const [name, value] of Object.entries(fields))
			await dialog.getByTestId(`parameter-input-${name}`).locator('input, textarea').first().fill(value);
		// n8n takes a value over only after a pause.
		await this.page.waitForTimeout(1500);
		await this.part('credential-save-button').click();
		await dialog.waitFor({ state: 'hidden' });
	}

	/** As n8n 2 does it. */
	async publish(): Promise<void> {
		await this.part('workflow-open-publish-modal-button').click();
		await this.part('workflow-publish-button').click();
		await this.page.getByText('Published', { exact: true }).first().waitFor();
	}

	async nextStep(): Promise<void> {
		await this.closeNode();
		await this.part('canvas-handle-plus').last().click();
	}

	async searchPanel(text: string): Promise<void> {
		await this.part('node-creator-search-bar').fill(text);
	}

	panelItem(name: string | RegExp): Locator {
		return this.part('node-creator-item-name').getByText(name, { exact: true });
	}

	async choose(parameter: string, option: string): Promise<void> {
		await this.part(`parameter-input-${parameter}`).click();
		await this.option(option).click();
	}

	/** From the open node's last list of optional fields. */
	async addField(name: string): Promise<void> {
		await this.part('node-parameters')
			.locator('.param-options, [data-test-id=collection-parameter-add]')
			.last()
			.click();
		await this.option(name).click();
		await this.option(name).waitFor({ state: 'hidden' });
	}

	option(name: string): Locator {
		return this.page.getByRole('option').getByText(name, { exact: true }).filter({ visible: true });
	}

	/** Opens a From List picker, and gives what it offers. */
	async openPicker(parameter: string): Promise<string[]> {
		await this.part(`resource-locator-${parameter}`).getByTestId('rlc-input').click();
		await this.part('rlc-item').first().waitFor();
		return (await this.part('rlc-item').allInnerTexts()).map((text) => text.trim());
	}

	async pick(name: string): Promise<void> {
		await this.part('rlc-item').getByText(name, { exact: true }).click();
	}

	async widenOutput(): Promise<void> {
		await this.part('panel-drag-button').hover();
		await this.page.mouse.down();
		await this.page.mouse.move(0, 60, { steps: 5 });
		await this.page.mouse.up();
	}

	/** Runs the open node, and gives the text of its output. */
	async runStep(): Promise<string> {
		await this.part('node-execute-button').click();
		const output = this.part('output-panel');
		await output.getByTestId('node-run-status-success').waitFor();
		await output.getByTestId('radio-button-table').click();
		await output.getByRole('table').first().waitFor();
		return output.innerText();
	}
}
