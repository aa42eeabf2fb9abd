import { idOf, readEntries, type EntryRoute } from '../../api/watchlists';
import { attempt, Fault } from '../../core/fault';
import { countOf } from '../../core/json';
import type { Parameters } from '../../n8n/reader';
import { deleteMany } from '../deletion';
import type { Run } from '../operation';
import { requestOne } from '../requests';
import { keep, type Change } from './plan';

/** After this many failures in a row, the service is taken to be down. */
const MAX_FAILURES = 3;

function keepForRefusal(change: Change): void {
	keep(change, 'an addition was refused, which may be the one that replaces it.').isConsequence = true;
}

export interface Destination {
	run: Run;
	route: EntryRoute;
	watchlistId?: string;
	parametersOf(change?: Change): Parameters;
}

const markRefused = (change: Change, reason: string) => Object.assign(change, { status: 'refused', reason });

async function add(
	change: Change,
	{ run, route, watchlistId, parametersOf }: Destination,
): Promise<Fault | undefined> {
	const body = { ...change.values, ...(watchlistId && { watchlistid: watchlistId }) };
	const created = await attempt(
		async () => await requestOne(parametersOf(change), run, { method: 'POST', path: route.path, body }),
	);
	if (created instanceof Fault) return created;
	change.id = idOf(created);
	return undefined;
}

async function remove(
	changes: Change[],
	{ run, route, watchlistId, parametersOf }: Destination,
): Promise<Fault | undefined> {
	const ids = changes.map(({ id = '' }) => countOf(id) ?? id);
	const result = await attempt(async () => await deleteMany(parametersOf(), run, route, ids));
	if (!(result instanceof Fault) && result.deleted) return undefined;

	// A count does not say which entries went, so the list is asked.
	const left = await attempt(
		async () => new Set((await readEntries(run.client, route, watchlistId)).map(idOf)),
	);
	const stayed = changes.filter(({ id }) => left instanceof Fault || left.has(id));
	const fault =
		result instanceof Fault
			? result
			: new Fault('rejected', 'The service did not delete it', 'Run the Sync again.');
	for (const change of stayed) markRefused(change, fault.withCure);
	return stayed.length > 0 ? fault : undefined;
}

/** How many entries must go for one more to fit. None unless the quota's figures show that all additions would fit. */
function roomNeeded({ code, details: { quotaLeft } }: Fault, additions: number, surplus: number): number {
	if (code !== 'quota' || quotaLeft === undefined || quotaLeft > 0) return 0;
	return quotaLeft + surplus >= additions ? 1 - quotaLeft : 0;
}

/** Puts the old entries back if the new one fails all the same. */
async function replace(old: Change[], change: Change, destination: Destination): Promise<Fault | undefined> {
	const fault = (await remove(old, destination)) ?? (await add(change, destination));
	for (const entry of fault ? old.filter(({ status }) => status === 'removed') : []) {
		if (await add(entry, destination))
			entry.reason = 'It made room for an addition that then failed, and it could not be put back.';
		else keepForRefusal(entry);
	}
	return fault;
}

/**
 * Adds first, and removes only once every addition is in, or to make room at a quota.
 * Notes what happened in each change, and gives the faults that it met.
 */
export async function applySync(changes: Change[], destination: Destination): Promise<Fault[]> {
	const additions = changes.filter(({ status }) => status === 'added');
	const surplus = changes.filter(({ status }) => status === 'removed');
	const faults: Fault[] = [];
	let barrier: Fault | undefined;
	let failuresInARow = 0;

	for (const [done, change] of additions.entries()) {
		let fault = barrier ?? (await add(change, destination));
		const room =
			fault && faults.length === 0 ? roomNeeded(fault, additions.length - done, surplus.length) : 0;
		if (room > 0) fault = await replace(surplus.splice(0, room), change, destination);
		failuresInARow = fault?.isTransient ? failuresInARow + 1 : 0;
		if (!fault) continue;
		faults.push(fault);
		markRefused(change, fault.withCure);
		if (fault.code === 'quota' || fault.isAccountWide || failuresInARow >= MAX_FAILURES) barrier = fault;
	}

	if (faults.length > 0) {
		for (const change of surplus) keepForRefusal(change);
		return faults;
	}
	const fault = surplus.length > 0 ? await remove(surplus, destination) : undefined;
	return fault ? [fault] : [];
}
