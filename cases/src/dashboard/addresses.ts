import type { FunctionsBase } from 'n8n-workflow';
import { textOf, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { refuse } from '../../../nodes/ThreatIntel/core/input';

/** It holds the workflow's ID, so that two tenants' dashboards never clash. */
export const WEBHOOK_PATH = '=threat-intel/{{ $workflow.id }}';

/** Where a Dashboard node is. */
export interface Addresses {
	/** Tells it from every other Dashboard node of its tenant. */
	id: string;
	pagesUrl: string;
	/** The Production URL of its Form Trigger. */
	signInUrl: string;
	/** The path on which n8n leaves a cookie for each pass through that form. */
	formCookiePath: string;
}

type Context = Pick<FunctionsBase, 'getNode' | 'getWorkflow' | 'getParentNodes'>;

/** Any other node could say that it is anyone. Gives the form's path. */
export function requireSignInForm(context: Context): string {
	const parents = context.getParentNodes(context.getNode().name, { includeNodeParameters: true });
	const [form] = parents;
	if (parents.length !== 1 || form?.type !== 'n8n-nodes-base.formTrigger' || form.disabled)
		refuse(
			'The Dashboard node needs an n8n Form Trigger right before it, and nothing else',
			'Import dashboard.json, which has one.',
		);
	const { authentication, options } = form.parameters ?? {};
	const { includeUserInOutput = true, path } = Object(options) as JsonRecord;
	if (authentication !== 'n8nUserAuth' || includeUserInOutput !== true)
		refuse(
			`The form '${form.name}' does not say who has signed in`,
			"Set its 'Authentication' to n8n's own users, and leave the user in its output.",
		);
	return (
		textOf(path)?.match(/^\/?([\w./-]+)$/)?.[1] ??
		refuse(
			`The form '${form.name}' has no fixed address`,
			"Give it a 'Form Path' under its options, such as threat-intel-main.",
		)
	);
}

/** n8n tells a running node only where its waiting forms are, and its other endpoints lie beside that one. */
export function readAddresses(context: Context, resumeFormUrl: unknown): Addresses {
	const { N8N_ENDPOINT_WEBHOOK = 'webhook', N8N_ENDPOINT_FORM = 'form' } = process.env;
	const formPath = requireSignInForm(context);
	const workflowId = context.getWorkflow().id;
	const waiting = new URL('.', String(resumeFormUrl));
	return {
		id: `${workflowId} ${context.getNode().id}`,
		pagesUrl: new URL(`../${N8N_ENDPOINT_WEBHOOK}/threat-intel/${workflowId}`, waiting).href,
		signInUrl: new URL(`../${N8N_ENDPOINT_FORM}/${formPath}`, waiting).href,
		formCookiePath: waiting.pathname.slice(0, -1),
	};
}
