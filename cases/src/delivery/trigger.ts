import type { ITriggerFunctions, ITriggerResponse } from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { refuse } from '../../../nodes/ThreatIntel/core/input';
import { toNodeError } from '../../../nodes/ThreatIntel/n8n/nodeError';
import { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import { openTenant } from '../database/open';
import { digestOf } from '../digest';
import { CONNECTED_TO_NOTHING } from './execution';
import { readSettings } from './parameters';
import { PublishedTrigger, readAccess } from './publishedTrigger';
import type { Source } from './source';
import { SOURCES } from './sources';

async function start(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const parameters = Parameters.ofTrigger(context);
	const settings = readSettings(parameters);
	const source: Source = SOURCES[settings.on];
	const feed = source.open({
		parameters,
		name: settings.name,
		filter: settings.filter,
		workflowId: context.getWorkflow().id ?? '',
		timeZone: context.getTimezone(),
	});
	const access = await readAccess(context);

	if (context.getMode() === 'manual') {
		await openTenant(access);
		const json = { ...feed.sample(), eventId: digestOf('sample', settings.on), attempt: 1 };
		return { manualTriggerFunction: async () => context.emit([[{ json }]]) };
	}

	if (context.getChildNodes(context.getNode().name).every(({ disabled }) => disabled))
		refuse(CONNECTED_TO_NOTHING.problem, CONNECTED_TO_NOTHING.cure);
	const trigger = new PublishedTrigger(context, access, settings, { source, feed });
	await trigger.start();
	return { closeFunction: async () => await trigger.close() };
}

export async function startCaseTrigger(context: ITriggerFunctions): Promise<ITriggerResponse> {
	const response = await attempt(async () => await start(context));
	if (!(response instanceof Fault)) return response;
	// When publishing fails, n8n shows the message alone.
	throw toNodeError(context.getNode(), new Fault(response.code, response.withCure, response.cure));
}
