import type { ICredentialType, INode } from 'n8n-workflow';
import { byId, credentialTypesOf } from '../../../../dev/n8n/workflow-files';
import { isNote } from '../../../support/workflow-files';
import { Editor } from '../../support/editor';
import { BLANKS, FILES_THAT_RUN_HERE, readShipped } from '../shipped';
import type { Stage } from '../stage';

export function describeEditor(stage: Stage): void {
	const credentials = new Map<string, { id: string; name: string }>();

	/** None is ever used. Whatever n8n requires holds the sandbox's address. */
	async function dataFor(type: string): Promise<Record<string, string>> {
		const types = await stage.n8n.rest.file<ICredentialType[]>('/types/credentials.json');
		const required = types.find(({ name }) => name === type)?.properties.filter((field) => field.required);
		return Object.fromEntries(required?.map(({ name }) => [name, stage.sandbox.url]) ?? []);
	}

	async function credentialsFor(node: INode): Promise<INode['credentials']> {
		const links: INode['credentials'] = {};
		for (const type of await credentialTypesOf(stage.n8n, node)) {
			const { id, name } =
				credentials.get(type) ?? (await stage.n8n.credentials.create(type, await dataFor(type)));
			credentials.set(type, (links[type] = { id, name }));
		}
		return links;
	}

	/** The file, with what its note says to fill in: credentials and the blanks. */
	async function filledIn(file: string): Promise<Buffer> {
		const workflow = readShipped(file);
		for (const node of workflow.nodes) {
			node.credentials = await credentialsFor(node);
			for (const blank of BLANKS[node.name] ?? []) {
				const isPicker = typeof node.parameters[blank] === 'object';
				node.parameters[blank] = isPicker ? byId('10000') : 'example';
			}
		}
		return Buffer.from(JSON.stringify(workflow));
	}

	describe('in the editor', () => {
		let editor: Editor;

		beforeAll(async () => {
			await stage.setScene();
			// The editor loads the list of credentials once.
			for (const file of FILES_THAT_RUN_HERE) await filledIn(file);
			editor = await Editor.signIn(stage.n8n);
			await editor.page.setViewportSize({ width: 1600, height: 1000 });
			await editor.page.goto(`${stage.n8n.url}/workflow/new`);
			await editor.part('canvas-plus-button').waitFor();
		});
		afterAll(() => stage.clearScene());
		afterAll(() => editor.close());

		afterEach(async () => {
			await editor.page.keyboard.press('Control+a');
			await editor.page.keyboard.press('Delete');
			await editor.part('canvas-plus-button').waitFor();
		});

		async function importFile(file: string, buffer: Buffer): Promise<void> {
			const upload = { name: file, mimeType: 'application/json', buffer };
			await editor.page.getByTestId('workflow-import-input').setInputFiles(upload);
			await editor
				.part('canvas-node')
				.nth(readShipped(file).nodes.filter((node) => !isNote(node)).length - 1)
				.waitFor();
			await editor.part('zoom-to-fit').click();
		}

		test.each(FILES_THAT_RUN_HERE)('%s shows no warning once it is filled in', async (file) => {
			await importFile(file, await filledIn(file));
			await editor.screenshot(`workflow-${file.replace('.json', '')}`);
			expect(await editor.part('node-issues').count()).toBe(0);
		});
	});
}
