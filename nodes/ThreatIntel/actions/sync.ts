import type { INodeProperties } from 'n8n-workflow';
import { attempt, Fault } from '../core/fault';
import { countOf, type JsonRecord } from '../core/json';
import { idOf, readEntries, type EntryRoute } from '../api/watchlists';
import { maskRecord } from '../findings/mask';
import { parseBoolean } from '../core/input';
import { WATCHLIST, WATCHLIST_ID } from '../n8n/locators';
import type { Parameters } from '../n8n/reader';
import { entryFields, type EntryType } from './entryTypes';
import type { BatchOperation, Run } from './operation';
import { deleteMany, requestOne, OPTIONS_OF_WRITE } from './requests';
import { planSync, readWanted, type Change } from './syncPlan';

const REMOVE_MISSING: INodeProperties = {
	displayName: 'Remove Missing',
	name: 'removeMissing',
	type: 'boolean',
	default: false,
	description:
		'Whether to delete entries of the chosen watchlist that no input item names. Nothing is deleted if an item is unreadable or none has a value.',
};

const DRY_RUN: INodeProperties = {
	displayName: 'Dry Run',
	name: 'dryRun',
	type: 'boolean',
	default: false,
	description: 'Whether to only report what would change',
};

const PER_ITEM_HINT = 'One for each input item: drag the field here from the input';

interface Sync {
	run: Run;
	route: EntryRoute;
	items: Parameters[];
	watchlistId?: string;
}

const markRefused = (change: Change, reason: string) => Object.assign(change, { status: 'refused', reason });

async function remove(
	changes: Change[],
	parameters: Parameters,
	{ run, route, watchlistId }: Sync,
): Promise<void> {
	if (changes.length === 0) return;
	const ids = changes.map(({ id = '' }) => countOf(id) ?? id);
	const result = await attempt(async () => await deleteMany(parameters, run, route, ids));
	if (!(result instanceof Fault) && result.deleted) return;

	// A count does not say which entries went, so the list is asked.
	const left = await attempt(
		async () => new Set((await readEntries(run.client, route, watchlistId)).map(idOf)),
	);
	const reason = result instanceof Fault ? result.withCure : 'The service did not delete it.';
	for (const change of changes) if (left instanceof Fault || left.has(change.id)) markRefused(change, reason);
}

async function add(changes: Change[], { run, route, items, watchlistId }: Sync): Promise<void> {
	let barrier: Fault | undefined;
	for (const change of changes) {
		const body = watchlistId ? { ...change.values, watchlistid: watchlistId } : change.values;
		const parameters = items[change.item] as Parameters;
		const created: JsonRecord | Fault =
			barrier ??
			(await attempt(
				async () => await requestOne(parameters, run, { method: 'POST', path: route.path, body }),
			));
		if (created instanceof Fault) {
			markRefused(change, created.withCure);
			if (created.code === 'quota' || created.isAccountWide) barrier = created;
		} else change.id = idOf(created);
	}
}

/** A sync is one decision about one watchlist, so these may not vary from item to item. */
async function readChoices(parameters: Parameters, { directory }: Run) {
	const removesMissing = parameters.required(REMOVE_MISSING, parseBoolean);
	const isDryRun = parameters.required(DRY_RUN, parseBoolean);
	const watchlistId = (await directory.optional(parameters, WATCHLIST))?.id;
	if (removesMissing && !watchlistId) {
		parameters.refuse(
			WATCHLIST_ID,
			'is empty',
			"Choose the watchlist that 'Remove Missing' may delete from.",
		);
	}
	return { watchlistId, removesMissing, isDryRun };
}

export function syncOperation(type: EntryType, route: EntryRoute): BatchOperation {
	return {
		choice: {
			name: 'Sync',
			action: `Sync watched ${type.many}`,
			description: `Keep the watched ${type.many} in step with all input items, and report each as added, unchanged, removed or refused`,
		},
		fields: [
			{ ...WATCHLIST_ID, hint: "The watchlist to keep in step. 'Remove Missing' needs one." },
			...entryFields(type).map((field) => (field.required ? { ...field, hint: PER_ITEM_HINT } : field)),
			REMOVE_MISSING,
			DRY_RUN,
			OPTIONS_OF_WRITE,
		],

		async runOnAll(items, run) {
			const [first, ...rest] = items;
			if (!first) return [];
			const choices = await readChoices(first, run);
			for (const parameters of rest) {
				if (JSON.stringify(await readChoices(parameters, run)) === JSON.stringify(choices)) continue;
				parameters.refuse(
					WATCHLIST_ID,
					"or the value of 'Remove Missing' or 'Dry Run' differs from the first item's",
					'Use one Sync for each watchlist, with the same switches for all items.',
				);
			}
			const { watchlistId, removesMissing, isDryRun } = choices;
			const watched = await readEntries(run.client, route, watchlistId);
			const changes = planSync(
				type,
				readWanted(items, type),
				watched,
				removesMissing ? watchlistId : undefined,
			);

			if (!isDryRun) {
				const sync = { run, route, items, watchlistId };
				const planned = (wanted: Change['status']) => changes.filter(({ status }) => status === wanted);
				// Removing comes first, to free the quota that the additions need.
				await remove(planned('removed'), first, sync);
				await add(planned('added'), sync);
			}

			return changes.map(({ status, values, id, reason = null, item }) => ({
				item,
				json: {
					status,
					...maskRecord(values, { isLeak: false }),
					id: countOf(id) ?? id ?? null,
					watchlistId: watchlistId ?? null,
					reason,
					dryRun: isDryRun,
				},
			}));
		},
	};
}
