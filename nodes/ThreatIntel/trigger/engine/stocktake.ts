import type { JsonRecord } from '../../core/json';
import { rankOf } from '../../records/severity';
import { hasEntry, ownHalfOf } from '../state/entries';
import type { Inventory, State } from '../state/schema';
import { digestOf, tagOf } from '../state/seenSet';
import type { Surroundings } from './classify';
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
import type { TargetReader } from './reader';
import type { Candidate } from './types';

/** What a poll has found out about one target's exposure. */
export interface Stocktake {
	/** It still holds the entries of the candidates, which stay open until they are emitted. */
	inventory: Inventory;
	/** Findings to emit as resolved, and entries that are resolved without a word. */
	candidates: Candidate[];
	unannounced: string[];
	/** An absence has begun or ended, which a restart must not forget. */
	mustSave: boolean;
}

/** It marks a group of which a finding has been emitted, so that there may be a ticket to close. */
export const groupDigestOf = (salt: string, groupId: string): bigint => digestOf(salt, `group ${groupId}`);

/** Whatever the filters say, it comes if its group may have a ticket: that must hear when the last finding goes. */
function toCandidate(
	entry: string,
	outline: JsonRecord,
	{ member: { target }, classifier, around }: TargetReader,
): Candidate | undefined {
	const { plan, state, shared } = around;
	const record = target.parse(outline);
	const assessment = plan.assess(record, false);
	const { priority, group } = assessment;
	const { sharedDigest: digest, rank } = classifier.memory.recall(record);
	const mayHaveTicket = shared.rankIn('seen', groupDigestOf(state.salt, group.id)) >= 0;
	if (!mayHaveTicket && (rank < 0 || !plan.isWanted(record, assessment))) return undefined;
	const known = { digest, rank: rankOf(record.severity), claims: [], mayBeOld: false };
	return { ...known, targetKey: target.key, record, status: 'resolved', priority, groupId: group.id, entry };
}

const isComplete = ({ scanEnding, classifier }: TargetReader) =>
	scanEnding === 'complete' && classifier.census !== undefined;

function update(reader: TargetReader, outlineRoom: number): Inventory {
	const { member, classifier, around } = reader;
	const { census, listed } = classifier;
	const query = tagOf(around.state.salt, member.target.query);
	const before =
		member.stored.inventory?.query === query ? member.stored.inventory : { query, open: '', absent: {} };
	const keepsNames = around.plan.policy.statuses.includes('resolved');
	const inventory = withListed(keepsNames ? before : withoutOutlines(before), listed, outlineRoom);
	const isListed = (entry: string) => census?.has(entry) || listed.has(entry);
	return isComplete(reader) ? withAbsences(inventory, isListed, around.now) : inventory;
}

/** `targets` holds every inventory as this poll has left it so far. */
function resolve(
	reader: TargetReader,
	inventory: Inventory,
	targets: State['targets'],
	waiting: Set<string | undefined>,
): Omit<Stocktake, 'mustSave'> {
	const { member, classifier, firstPage, around } = reader;
	const { plan, state, now } = around;
	const due = isComplete(reader)
		? dueEntries(inventory, firstPage?.total !== undefined, plan.policy.resolveAfterMs, now)
		: [];
	if (due.length === 0) return { inventory, candidates: [], unannounced: [] };

	// A CVE can be listed for several domains, a domain be watched twice, and a finding move to another group.
	const { kind } = member.target;
	const others = inventoriesOf(targets, kind).filter(
		([name]) => name !== member.name && (kind === 'cve' || targets[name]?.domain === member.stored.domain),
	);
	const listed = new Set([...(classifier.census?.keys() ?? [])].map(ownHalfOf));
	const livesOn = (entry: string) =>
		listed.has(ownHalfOf(entry)) || others.some(([, { open }]) => hasEntry(open, entry));

	const outlines = outlinesOf(inventory);
	const [candidates, unannounced, dropped]: [Candidate[], string[], string[]] = [[], [], []];
	// A finding must be announced before it can be resolved.
	for (const entry of due.filter((one) => !waiting.has(one))) {
		const isOver = !livesOn(entry) && !hasEntry(state.resolved ?? '', entry);
		const outline = isOver ? outlines[entry] : undefined;
		const candidate = outline && toCandidate(entry, outline, reader);
		if (candidate) candidates.push(candidate);
		else (isOver ? unannounced : dropped).push(entry);
	}
	return { inventory: withoutEntries(inventory, [...unannounced, ...dropped]), candidates, unannounced };
}

/** Works out from this poll's reads which exposure findings are open, absent and resolved. */
export function takeStock(
	readers: TargetReader[],
	{ state, outbox }: Surroundings,
): Map<TargetReader, Stocktake> {
	const targets = { ...state.targets };
	const note = ({ member: { name, stored } }: TargetReader, inventory: Inventory) =>
		(targets[name] = { ...stored, inventory });
	let outlineRoom = outlineRoomOf(state);
	const updated = readers
		.filter(({ classifier }) => classifier.hasInventory)
		.map((reader) => {
			const inventory = update(reader, outlineRoom);
			outlineRoom -= (inventory.outlineCount ?? 0) - (reader.member.stored.inventory?.outlineCount ?? 0);
			note(reader, inventory);
			return { reader, inventory };
		});

	const waiting = new Set(outbox.candidates.map(({ entry }) => entry));
	const absencesOf = (inventory?: Inventory) => Object.keys(inventory?.absent ?? {}).join();
	return new Map(
		updated.map(({ reader, inventory }) => {
			const result = resolve(reader, inventory, targets, waiting);
			note(reader, result.inventory);
			const mustSave = absencesOf(result.inventory) !== absencesOf(reader.member.stored.inventory);
			return [reader, { ...result, mustSave }];
		}),
	);
}
