import { NodeHelpers, type ICredentialType, type INode } from 'n8n-workflow';
import { stepsOf, type Blueprint } from '../../../../workflows/builders/canvas';
import { BLUEPRINTS } from '../../../../workflows/builders/registry';
import { Editor } from '../../support/editor';
import { readShipped, runsHere } from '../shipped';
import { byId, type Stage } from '../stage';

export function describeEditor(stage: Stage): void {
	const credentials = new Map<string, { id: string; name: string }>();

	/** None is ever used. Whatever n8n requires holds the sandbox's address. */
	async function dataFor(type: string): Promise<Record<string, string>> {
		const types = await stage.n8n.rest.file<ICredentialType[]>('/types/credentials.json');
		const required = types.find(({ name }) => name === type)?.properties.filter((field) => field.required);
		return Object.fromEntries(required?.map(({ name }) => [name, stage.sandbox.url]) ?? []);
	}

	async function credentialsFor(node: INode): Promise<INode['credentials']> {
		const description = await stage.describe(node);
		const values =
			NodeHelpers.getNodeParameters(
				description.properties,
				node.parameters,
				true,
				false,
				node,
				description,
			) ?? {};
		const shown = description.credentials?.filter((one) =>
			NodeHelpers.displayParameter(values, one, node, description),
		);
		const types = [
			...(shown ?? []).map(({ name }) => name),
			values.nodeCredentialType,
			values.genericAuthType,
		];
		const links: INode['credentials'] = {};
		for (const type of types.filter(Boolean).map(String)) {
			const { id, name } =
				credentials.get(type) ?? (await stage.n8n.credentials.create(type, await dataFor(type)));
			credentials.set(type, (links[type] = { id, name }));
		}
		return links;
	}

	/** The file, with what its note says to fill in: credentials and the blanks. */
	async function filledIn(blueprint: Blueprint): Promise<Buffer> {
		const workflow = readShipped(blueprint.file);
		for (const node of workflow.nodes) {
			node.credentials = await credentialsFor(node);
			for (const blank of stepsOf(blueprint).find(({ name }) => name === node.name)?.blanks ?? []) {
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
			for (const blueprint of BLUEPRINTS.filter(runsHere)) await filledIn(blueprint);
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

		async function importFile(blueprint: Blueprint, buffer: Buffer): Promise<void> {
			const file = { name: blueprint.file, mimeType: 'application/json', buffer };
			await editor.page.getByTestId('workflow-import-input').setInputFiles(file);
			await editor
				.part('canvas-node')
				.nth(stepsOf(blueprint).length - 1)
				.waitFor();
			await editor.part('zoom-to-fit').click();
		}

		test.each(BLUEPRINTS.filter(runsHere))(
			'$file shows no warning once it is filled in',
			async (blueprint) => {
				await importFile(blueprint, await filledIn(blueprint));
				await editor.screenshot(`workflow-${blueprint.file.replace('.json', '')}`);
				expect(await editor.part('node-issues').count()).toBe(0);
			},
		);
	});
}
