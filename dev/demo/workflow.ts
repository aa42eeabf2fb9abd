import type { INodeParameters } from 'n8n-workflow';
import { chain, type Credential, type WorkflowDefinition } from '../n8n';

/** The ticket's fields, and the expressions that fill them from a group. */
const TICKET_FIELDS = {
	key: '$json.id',
	state: "$json.open === 0 ? 'closed' : 'open'",
	kind: '$json.kind',
	priority: '$json.priority',
	title: '$json.title',
	description: '$json.description',
};

export function groupsToTickets(
	credential: Credential,
	triggerParameters: INodeParameters,
	ticketUrl: string,
): WorkflowDefinition {
	return chain('From a leak to a ticket, and from a fix to its closing', [
		{
			name: 'Findings changed',
			type: 'n8n-nodes-threat-intel.threatIntelTrigger',
			typeVersion: 2,
			credential,
			parameters: {
				output: 'group',
				statuses: ['new', 'escalated', 'resolved', 'reopened'],
				...triggerParameters,
			},
		},
		{
			name: 'Open, update or close the ticket',
			type: 'n8n-nodes-base.httpRequest',
			typeVersion: 4.2,
			parameters: {
				method: 'POST',
				url: ticketUrl,
				sendBody: true,
				bodyParameters: {
					parameters: Object.entries(TICKET_FIELDS).map(([name, value]) => ({
						name,
						value: `={{ ${value} }}`,
					})),
				},
			},
		},
	]);
}
