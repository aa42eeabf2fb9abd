import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { NodeHelpers, type INode, type INodeParameters } from 'n8n-workflow';
import { CHECKOUT } from '../checkout';
import type { Credential } from './credentials';
import type { N8n } from './instance';
import type { WorkflowDefinition } from './workflows';

export const ROOT_WORKFLOWS = join(CHECKOUT, 'workflows');
export const CASES_WORKFLOWS = join(CHECKOUT, 'cases', 'workflows');

/** A value for a resource locator. */
export const byId = (value: string) => ({ __rl: true, mode: 'id', value });

export const listWorkflowFiles = (folder: string): string[] =>
	readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));

export const readWorkflowFile = (folder: string, file: string): WorkflowDefinition =>
	JSON.parse(readFileSync(resolve(folder, file), 'utf8')) as WorkflowDefinition;

/** What a user fills in after an import. */
export interface Entries {
	/** Each node gets those of them that it asks for. */
	credentials?: Credential[];
	/** By the node's name, or by the end of its type, such as `threatIntelWatchTrigger`. Options are added to the file's. */
	parameters?: Record<string, INodeParameters>;
}

const isCalled = ({ name, type }: INode, key: string) => name === key || type.endsWith(`.${key}`);

function withParameters(node: INode, changes: INodeParameters): INode {
	const options = { ...(node.parameters.options as object), ...(changes.options as object) };
	return { ...node, parameters: { ...node.parameters, ...changes, ...(changes.options ? { options } : {}) } };
}

/** The types of credential that the editor would ask for, as the node is set up. */
export async function credentialTypesOf(n8n: N8n, node: INode): Promise<string[]> {
	// n8n makes a tool out of a community node, and describes only the node.
	const description = await n8n.describe({
		...node,
		type: node.type.replace(/(?<=\.threatIntel\w*)Tool$/, ''),
	});
	const { properties, credentials = [] } = description;
	const values =
		NodeHelpers.getNodeParameters(properties, node.parameters, true, false, node, description) ?? {};
	const shown = credentials.filter((one) => NodeHelpers.displayParameter(values, one, node, description));
	const chosen = [values.nodeCredentialType, values.genericAuthType].filter(Boolean).map(String);
	return [...shown.map(({ name }) => name), ...chosen];
}

/** A workflow as it is once a user has filled it in. */
export async function fillIn(
	n8n: N8n,
	workflow: WorkflowDefinition,
	{ credentials = [], parameters = {} }: Entries,
): Promise<WorkflowDefinition> {
	const unknown = Object.keys(parameters).find((key) => !workflow.nodes.some((node) => isCalled(node, key)));
	if (unknown) throw new Error(`The workflow "${workflow.name}" has no node "${unknown}"`);

	const nodes: INode[] = [];
	for (let node of workflow.nodes) {
		for (const [key, changes] of Object.entries(parameters)) {
			if (isCalled(node, key)) node = withParameters(node, changes);
		}
		const wanted = await credentialTypesOf(n8n, node);
		const links = credentials
			.filter(({ type }) => wanted.includes(type))
			.map(({ type, id, name }) => [type, { id, name }]);
		nodes.push(links.length > 0 ? { ...node, credentials: Object.fromEntries(links) } : node);
	}
	return { ...workflow, nodes };
}
