import type { ITriggerFunctions, ITriggerResponse } from 'n8n-workflow';
import { attempt } from '../../../nodes/ThreatIntel/core/fault';
import { tryParse } from '../../../nodes/ThreatIntel/core/input';
import { noteDatabaseFault } from '../alerts/databaseFault';
import { openStore } from '../database/open';
import { releaseName } from './hold';
import { holderOf, markPublished } from './holder';
import { NAME, parseName } from './name';

/**
 * n8n never tells a `poll()` that it has been unpublished, but it does close a `trigger()`, and one node may have both.
 * So a polling node gives this as its `trigger()`, and calls `keepName(store, holderOf(context), …)` in each poll.
 * Without it, a second node would take the Name from under the first.
 */
export function holdNameWhilePublished(context: ITriggerFunctions): ITriggerResponse {
	// The first poll refuses a bad Name.
	const name = tryParse(parseName, context.getNodeParameter(NAME.name, ''));
	if (!name) return {};
	const holder = holderOf(context);
	const markUnpublished = markPublished(holder, name);
	return {
		async closeFunction() {
			markUnpublished();
			// Unpublishing must work without the database.
			await attempt(async () => {
				const store = await openStore(context);
				noteDatabaseFault(store.tenantKey, undefined);
				await releaseName(store, holder, name);
			});
		},
	};
}
