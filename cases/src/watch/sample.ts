import type { INodeExecutionData, IPollFunctions } from 'n8n-workflow';
import { toFault } from '../../../nodes/ThreatIntel/core/fault';
import { toNodeError } from '../../../nodes/ThreatIntel/n8n/nodeError';
import { sample } from '../../../nodes/ThreatIntel/trigger/sample';
import { openStore } from '../database/open';

/** A test run checks both credentials, and shows a few current findings. It records nothing. */
export async function sampleWatch(context: IPollFunctions): Promise<INodeExecutionData[][] | null> {
	const fault = await openStore(context).then(() => undefined, toFault);
	// A new tenant is made by publishing.
	if (fault && fault.code !== 'notFound') throw toNodeError(context.getNode(), fault);
	const output = await sample(context);
	return (
		output && [
			output.items.map(({ title, priority, kind }) => ({ json: { wouldRecord: title, priority, kind } })),
		]
	);
}
