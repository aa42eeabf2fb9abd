import type { JsonRecord } from '../../core/json';
import type { Candidate } from '../classify/candidate';
import { groupMarkOf, type PollContext } from '../classify/classifier';
import type { Exposure } from '../classify/exposure';
import type { Read } from '../read';
import { ENTRIES, ownHalfOf } from '../state/entries';
import { spelledNamesOf } from '../state/releasedKeys';
import type { Inventory, State } from '../state/schema';
import { tagOf } from '../state/seenSet';
import {
	dueEntries,
	inventoriesOf,
	outlineRoomOf,
	outlinesOf,
	withAbsences,
	withListed,
	withoutEntries,
	withoutOutlines,
} from './inventory';

/** What a poll has found out about exposure. */
export interface Resolutions {
	/** By target's name. They still hold the entries of the candidates, which stay open until they are emitted. */
	inventories: Map<string, Inventory>;
	/** Findings to emit as resolved, and the entries that are resolved without an item. */
	candidates: Candidate[];
	unannounced: string[];
	/** An absence has begun or ended, which a restart must not forget. */
	mustSave: boolean;
}

/**
 * The Resolved item of an entry. It passes the filters if its group may have a ticket, since that ticket must learn
 * when its last finding goes.
 */
function toCandidate(
	entry: string,
	outline: JsonRecord,
	{ target, classifier: { memory } }: Read,
	{ plan, state }: PollContext,
): Candidate | undefined {
	const record = target.parse(outline);
	const assessment = plan.assess(record, target);
	const { priority, urgency, group } = assessment;
	const { digest, rank } = memory.lookUp(record);
	const groupIds = [group.id, ...spelledNamesOf(record).map(({ groupId }) => groupId)];
	const mayHaveTicket = groupIds.some(
		(id) => memory.shared.seen.storedRankOf(groupMarkOf(state.salt, id)) >= 0,
	);
	if (!mayHaveTicket && (rank < 0 || !plan.isWanted(record, assessment))) return undefined;
	return {
		digest,
		rank,
		claims: [],
		marks: [],
		entry,
		priority,
		urgency,
		targetKey: target.key,
		json: JSON.stringify(outline),
		status: 'resolved',
		groupId: group.id,
	};
}

function update(
	{ target, stored }: Read,
	{ listed, replaced, scanned, isScanComplete }: Exposure,
	outlineRoom: number,
	{ plan, state, now }: PollContext,
): Inventory {
	const query = tagOf(state.salt, target.query);
	const saved = stored.inventory?.query === query ? stored.inventory : { query, open: '', absent: {} };
	const before = withoutEntries(saved, [...replaced]);
	const keepsNames = plan.policy.statuses.includes('resolved');
	const inventory = withListed(keepsNames ? before : withoutOutlines(before), listed, outlineRoom);
	return isScanComplete
		? withAbsences(inventory, (entry) => scanned?.has(entry) || listed.has(entry), now)
		: inventory;
}

/**
 * Divides the entries that have been absent for long enough into those to emit, to resolve silently and to drop.
 * `targets` holds this poll's inventories.
 */
function resolveDue(read: Read, inventory: Inventory, targets: State['targets'], context: PollContext) {
	const { name, target, stored, reader, classifier } = read;
	const { plan, state, queue, now } = context;
	const candidates: Candidate[] = [];
	const unannounced: string[] = [];
	const dropped: string[] = [];
	const due = dueEntries(inventory, reader.firstPage?.total !== undefined, plan.policy.resolveAfterMs, now);
	if (due.length === 0) return { candidates, unannounced, dropped };

	// A CVE can be listed for several domains, a domain be watched twice, and a finding move to another group.
	const others = inventoriesOf(targets, target.kind).filter(
		([other]) => other !== name && (target.kind === 'cve' || targets[other]?.domain === stored.domain),
	);
	const listed = new Set([...(classifier.exposure?.scanned?.keys() ?? [])].map(ownHalfOf));
	const livesOn = (entry: string) =>
		listed.has(ownHalfOf(entry)) || others.some(([, { open }]) => ENTRIES.has(open, entry));
	// A finding must be announced before it can be resolved.
	const waiting = new Set(queue.backlog.waiting.map(({ entry }) => entry));

	const outlines = outlinesOf(inventory);
	for (const entry of due.filter((one) => !waiting.has(one))) {
		const isOver = !livesOn(entry) && !ENTRIES.has(state.resolved ?? '', entry);
		const outline = isOver ? outlines[entry] : undefined;
		const candidate = outline && toCandidate(entry, outline, read, context);
		if (candidate) candidates.push(candidate);
		else (isOver ? unannounced : dropped).push(entry);
	}
	return { candidates, unannounced, dropped };
}

/** Works out from this poll's reads which exposure findings are open, absent and resolved. */
export function resolve(reads: Read[], context: PollContext): Resolutions {
	const inventories = new Map<string, Inventory>();
	const targets = { ...context.state.targets };
	const note = ({ name, stored }: Read, inventory: Inventory) => {
		inventories.set(name, inventory);
		targets[name] = { ...stored, inventory };
	};
	let outlineRoom = outlineRoomOf(context.state);
	for (const read of reads) {
		const { exposure } = read.classifier;
		if (!exposure || exposure.isTooLong) continue;
		const inventory = update(read, exposure, outlineRoom, context);
		outlineRoom -= (inventory.outlineCount ?? 0) - (read.stored.inventory?.outlineCount ?? 0);
		note(read, inventory);
	}

	const results = reads.flatMap((read) => {
		const inventory = inventories.get(read.name);
		if (!inventory || !read.classifier.exposure?.isScanComplete) return [];
		const result = resolveDue(read, inventory, targets, context);
		note(read, withoutEntries(inventory, [...result.unannounced, ...result.dropped]));
		return result;
	});
	const absencesOf = (inventory?: Inventory) => Object.keys(inventory?.absent ?? {}).join();
	return {
		inventories,
		candidates: results.flatMap(({ candidates }) => candidates),
		unannounced: results.flatMap(({ unannounced }) => unannounced),
		mustSave: reads.some(
			({ name, stored }) =>
				inventories.has(name) && absencesOf(inventories.get(name)) !== absencesOf(stored.inventory),
		),
	};
}
