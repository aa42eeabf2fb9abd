import { parseJson, type JsonRecord } from '../../core/json';
import { LIMITS } from '../../core/limits';
import { rankOf } from '../../findings/severity';
import { changeEntries, countEntries, entriesIn, hasEntry } from '../state/entries';
import type { Inventory, State } from '../state/schema';
import { digestOf, tagOf } from '../state/seenSet';
import type { Surroundings } from './classify';
import type { TargetReader } from './reader';
import type { Candidate } from './types';

/** A list of this size that loses this share has more likely been mislaid than fixed, and is given longer. */
const COLLAPSE = { size: 20, share: 0.9, patience: 3 };
/** Without a total, a deletion during a scan can hide a neighbour unnoticed, so one more read must agree. */
const ABSENT_READS = { withTotal: 2, without: 3 };

/** What a poll has found out about one target's exposure. */
export interface Stocktake {
	inventory: Inventory;
	/** Findings to emit as resolved. */
	candidates: Candidate[];
	/** Entries that are resolved without a word, and entries that another target still lists. */
	unannounced: string[];
	handedOver: string[];
	/** An absence has begun or ended, which a restart must not forget. */
	mustSave: boolean;
}

export const hasCollapsed = ({ open, absent }: Inventory): boolean =>
	countEntries(open) >= COLLAPSE.size && Object.keys(absent).length >= COLLAPSE.share * countEntries(open);

/** It marks a group of which a finding has been emitted, so that there may be a ticket to close. */
export const groupDigestOf = (salt: string, groupId: string): bigint => digestOf(salt, `group ${groupId}`);

/** Targets that have left the scope resolve nothing, so they take no room. */
export const outlineRoomOf = ({ targets }: State): number =>
	Object.values(targets).reduce<number>(
		(room, { inventory, leftAt }) => room - (leftAt ? 0 : (inventory?.outlineCount ?? 0)),
		LIMITS.outlines,
	);

const outlinesOf = ({ outlines = '{}' }: Inventory) => parseJson(outlines) as Record<string, JsonRecord>;

function withOutlines(inventory: Inventory, outlines: Record<string, JsonRecord>): Inventory {
	return { ...inventory, outlines: JSON.stringify(outlines), outlineCount: Object.keys(outlines).length };
}

function withListed(
	inventory: Inventory,
	listed: Map<string, JsonRecord | undefined>,
	room: number,
): Inventory {
	const absent = Object.entries(inventory.absent).filter(([entry]) => !listed.has(entry));
	const next = {
		...inventory,
		open: changeEntries(inventory.open, listed.keys()),
		absent: Object.fromEntries(absent),
	};
	const outlined = [...listed].filter(([, outline]) => outline);
	if (outlined.length === 0) return next;
	const outlines = outlinesOf(inventory);
	for (const [entry, outline] of outlined)
		if (outline && (entry in outlines || room-- > 0)) outlines[entry] = outline;
	return withOutlines(next, outlines);
}

function withAbsences(inventory: Inventory, isListed: (entry: string) => boolean, now: number): Inventory {
	const absent = entriesIn(inventory.open)
		.filter((entry) => !isListed(entry))
		.map((entry) => {
			const [since, reads] = inventory.absent[entry] ?? [now, 0];
			return [entry, [since, reads + 1]];
		});
	return { ...inventory, isCounted: true, absent: Object.fromEntries(absent) };
}

export function withoutEntries(inventory: Inventory, entries: string[]): Inventory {
	if (entries.length === 0) return inventory;
	const gone = new Set(entries);
	const without = <T>(byEntry: Record<string, T>) =>
		Object.fromEntries(Object.entries(byEntry).filter(([entry]) => !gone.has(entry)));
	const next = {
		...inventory,
		open: changeEntries(inventory.open, [], gone),
		absent: without(inventory.absent),
	};
	return inventory.outlines ? withOutlines(next, without(outlinesOf(inventory))) : next;
}

function dueEntries(inventory: Inventory, { firstPage, around: { plan, now } }: TargetReader): string[] {
	const patience = plan.policy.resolveAfterMs * (hasCollapsed(inventory) ? COLLAPSE.patience : 1);
	const neededReads = firstPage?.total === undefined ? ABSENT_READS.without : ABSENT_READS.withTotal;
	return Object.entries(inventory.absent)
		.filter(([, [since, reads]]) => reads >= neededReads && now - since >= patience)
		.map(([entry]) => entry);
}

/** A filter does not hide it if its group has had a finding emitted: that ticket must hear when the last one goes. */
function toCandidate(
	entry: string,
	outline: JsonRecord,
	{ member: { target }, around }: TargetReader,
): Candidate | undefined {
	const { plan, state, shared } = around;
	const record = target.parse(outline);
	const assessment = plan.assess(record, false);
	const { priority, group } = assessment;
	if (!plan.isWanted(record, assessment) && shared.rankIn('seen', groupDigestOf(state.salt, group.id)) < 0)
		return undefined;
	const known = { digest: digestOf(state.salt, record.key), rank: rankOf(record.severity), claims: [] };
	return {
		...known,
		targetKey: target.key,
		record,
		status: 'resolved',
		priority,
		groupId: group.id,
		entry,
		mayBeOld: false,
	};
}

function update(reader: TargetReader, outlineRoom: number): { inventory: Inventory; isComplete: boolean } {
	const { member, classifier, scanEnding, around } = reader;
	const { census, listed } = classifier;
	const query = tagOf(around.state.salt, member.target.query);
	let inventory =
		member.stored.inventory?.query === query ? member.stored.inventory : { query, open: '', absent: {} };
	if (!around.plan.policy.statuses.includes('resolved'))
		inventory = { ...inventory, outlines: undefined, outlineCount: undefined };
	inventory = withListed(inventory, listed, outlineRoom);

	if (scanEnding !== 'complete' || !census) return { inventory, isComplete: false };
	return {
		inventory: withAbsences(inventory, (entry) => census.has(entry) || listed.has(entry), around.now),
		isComplete: true,
	};
}

/** Works out from this poll's reads which exposure findings are open, absent and resolved. */
export function takeStock(
	readers: TargetReader[],
	{ state, outbox }: Surroundings,
): Map<TargetReader, Stocktake> {
	let outlineRoom = outlineRoomOf(state);
	const stock = new Map<TargetReader, Stocktake>();
	const complete: Array<[TargetReader, Stocktake]> = [];
	for (const reader of readers.filter(({ classifier }) => classifier.hasInventory)) {
		const before = reader.member.stored.inventory;
		const { inventory, isComplete } = update(reader, outlineRoom);
		outlineRoom -= (inventory.outlineCount ?? 0) - (before?.outlineCount ?? 0);
		const mustSave = Object.keys(inventory.absent).join() !== Object.keys(before?.absent ?? {}).join();
		const stocktake = { inventory, candidates: [], unannounced: [], handedOver: [], mustSave };
		stock.set(reader, stocktake);
		// A finding must be announced before it can be resolved.
		if (isComplete && !outbox.holdsAnyOf(reader.member.target.key)) complete.push([reader, stocktake]);
	}

	const handedOver = new Map<string, TargetReader[]>();
	for (const [reader, stocktake] of complete) {
		const due = dueEntries(stocktake.inventory, reader);
		if (due.length === 0) continue;
		const { kind, name } = reader.member.target;
		// A CVE can be listed for several domains, and a domain be watched twice.
		const others = [...stock].filter(
			([other]) =>
				other !== reader &&
				other.member.target.kind === kind &&
				(kind === 'cve' || other.member.target.name === name),
		);
		const outlines = outlinesOf(stocktake.inventory);
		for (const entry of due) {
			const holds = ([other, { inventory }]: [TargetReader, Stocktake]) =>
				hasEntry(inventory.open, entry) && !handedOver.get(entry)?.includes(other);
			const outline = outlines[entry];
			if (others.some(holds) || hasEntry(state.resolved ?? '', entry)) {
				stocktake.handedOver.push(entry);
				handedOver.set(entry, [...(handedOver.get(entry) ?? []), reader]);
				continue;
			}
			const candidate = outline && toCandidate(entry, outline, reader);
			if (candidate) stocktake.candidates.push(candidate);
			else stocktake.unannounced.push(entry);
		}
		stocktake.mustSave ||= stocktake.unannounced.length > 0;
	}
	return stock;
}
