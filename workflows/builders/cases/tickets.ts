import type { INodeParameters } from 'n8n-workflow';
import { _, expr, nodeType, note, UNPICKED, type Blueprint, type Rows, type Step } from '../canvas';
import { beside, everyMinute, field, GOES_ON, MADE_BY, SAVES_FAILURES_ONLY, skeleton } from './skeleton';

/** The systems' own nodes drop the reason of a refusal, and send one request after the other. */
const request = (nodeCredentialType: string) =>
	nodeType('httpRequest', 4.4)(
		'Request',
		{
			method: field('method'),
			url: field('url'),
			authentication: 'predefinedCredentialType',
			nodeCredentialType,
			// This switch takes no expression. n8n leaves an empty body out.
			sendBody: true,
			specifyBody: 'json',
			jsonBody: field('body'),
			options: {
				redirect: { redirect: { followRedirects: false } },
				response: { response: { fullResponse: true, neverError: true, responseFormat: 'text' } },
				timeout: 30_000,
			},
		},
		GOES_ON,
	);

interface System {
	name: string;
	fillIn: string;
	parameters?: INodeParameters;
	steps: Step[];
	/** Further cells, on the left. */
	rows?: Rows;
}

function ticketFile({ name, fillIn, parameters, steps, rows: more = [] }: System): Blueprint {
	const { rules, rows, chains } = skeleton('Tickets', `fileIn${name}`, { ...parameters, options: {} }, steps);
	if (parameters?.siteUrl === '') rules.blanks = ['siteUrl'];
	return {
		file: `${name.toLowerCase()}.json`,
		name: `Threat Intel: tickets in ${name}`,
		setup: `## Tickets in ${name}
Keeps one ticket for each case that \`watch.json\` records. Import the two in either order.

**Fill in** ${fillIn}, and publish. Routes, due dates and the lowest priority are in **${rules.name}**.

A test run does what the next published run would, and tries refused cases again at once. A failed run needs no retry.

${MADE_BY}`,
		rows: beside(beside([[], [_, everyMinute]], more), rows),
		chains: [[everyMinute, rules], ...chains],
		settings: SAVES_FAILURES_ONLY,
	};
}

const jiraNode = nodeType('jira', 1);

const pickers = jiraNode(
	'Project and issue type',
	{
		operation: 'create',
		project: UNPICKED,
		issueType: UNPICKED,
		summary: 'Never sent',
		additionalFields: {},
	},
	{ blanks: ['project', 'issueType'], holdsSettings: true },
);
const picked = (name: string) => expr(`$('${pickers.name}').params.${name}.value`);

// A credential's address is hidden from expressions, and Jira's description of the account tells it.
const findSite = jiraNode(
	'Find site',
	{ operation: 'get', issueKey: field('issueKey'), additionalFields: {} },
	GOES_ON,
);

export const jira = ticketFile({
	name: 'Jira',
	fillIn: `the Jira Cloud credential in **${pickers.name}**, **${findSite.name}** and **Request**, pick a project and an issue type in the first`,
	parameters: { project: picked('project'), issueType: picked('issueType') },
	steps: [request('jiraSoftwareCloudApi'), findSite],
	rows: [[note('This node only holds your choice, and never runs.', 1), pickers]],
});

export const theHive = ticketFile({
	name: 'TheHive',
	fillIn: 'the TheHive 5 credential in **Request**, and its address as **Site URL** in **Tickets**',
	parameters: { siteUrl: '' },
	steps: [request('theHiveProjectApi')],
});

export const serviceNow = ticketFile({
	name: 'ServiceNow',
	fillIn:
		'the ServiceNow credential in **Request**, where **Credential Type** also offers OAuth2, and its address as **Site URL** in **Tickets**',
	parameters: { siteUrl: '' },
	steps: [request('serviceNowBasicApi')],
});
