import { Jira } from '../../../dev/stand-ins/jira';
import { ServiceNow } from '../../../dev/stand-ins/servicenow';
import { TheHive } from '../../../dev/stand-ins/thehive';
import { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import { TICKET_SYSTEMS } from '../../src/tickets/systems/table';

/** Each built-in ticket system with its stand-in, and the least that its operation must be given. For `describe.each`. */
export const SYSTEMS = [
	{
		label: 'Jira',
		operation: 'fileInJira',
		StandIn: Jira,
		parametersFor: () => ({ project: picked('SEC') }),
	},
	{ label: 'TheHive', operation: 'fileInTheHive', StandIn: TheHive, parametersFor: () => ({}) },
	{
		label: 'ServiceNow',
		operation: 'fileInServiceNow',
		StandIn: ServiceNow,
		parametersFor: (standIn) => ({ options: { siteUrl: standIn.site } }),
	},
];

/** A value as the editor saves it from a list. */
export const picked = (value) => ({ __rl: true, mode: 'list', value });

const systemOf = (standIn) => SYSTEMS.find(({ StandIn }) => standIn instanceof StandIn);

/** The parameters of the stand-in's operation, with yours on top. */
export function parametersFor(standIn, parameters = {}) {
	const { operation, parametersFor: leastFor } = systemOf(standIn);
	const least = leastFor(standIn);
	return { operation, ...least, ...parameters, options: { ...least.options, ...parameters.options } };
}

/** The options with which `runCaseNode` reaches a stand-in that has been started. */
export const signedInTo = (standIn) => ({
	credentials: { [standIn.credentialType]: standIn.credential() },
	authenticate: (_credential, _type, request) => ({
		...request,
		headers: { ...request.headers, Authorization: standIn.authorization },
	}),
});

export function settingsFor(standIn, { timeZone = 'UTC', ...own } = {}) {
	const parameters = parametersFor(standIn, own);
	const context = {
		getNodeParameter: (path, fallback) =>
			path.split('.').reduce((values, name) => values?.[name], parameters) ?? fallback,
		getNode: () => ({ parameters }),
		getTimezone: () => timeZone,
	};
	return TICKET_SYSTEMS[parameters.operation].readSettings(Parameters.ofTrigger(context));
}

/** Connects the adapter to its stand-in with no socket between. `parameters` may also hold a `timeZone`. */
export const connectTo = async (standIn, parameters = {}, login = standIn.login()) =>
	await TICKET_SYSTEMS[systemOf(standIn).operation].connect(login, settingsFor(standIn, parameters));
