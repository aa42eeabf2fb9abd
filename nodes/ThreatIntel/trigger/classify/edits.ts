import { mapInSteps, type Steps } from '../../core/steps';
import { partition } from '../../findings/group';
import { rankOf } from '../../records/severity';
import { accountOf, headOf, packRow, ROWS, unpackRow, withRatingOf } from '../state/rows';
import { digestOf, SeenSet } from '../state/seenSet';
import type { Candidate, RowChange, Trace } from './candidate';
import type { ListedRow } from './listedRow';
import type { Seen, TargetMemory } from './memory';
import type { Queue } from './queue';

/** A row is compared with so many of its account and site. */
const COMPARED_ROWS = 200;
/** Bounds the memory of one scan. The next scans take the rest. */
const SUSPECTS_AT_ONCE = 50_000;

/** A row that a suspect may be an edit of, and the entry that the two would have. */
interface Match extends Required<RowChange> {
	isWorse: boolean;
	/** Lower is more alike. */
	distance: number;
}

/** An unknown row that may be a known one, edited. */
interface Suspect extends Pick<Trace, 'digest' | 'rank' | 'claims'> {
	likeness: string;
	matches: Match[];
}

/** What a scan has found: the digests and heads of the known rows that it has read, and its suspects. */
interface ScanNotes {
	listed: SeenSet;
	listedEdits: SeenSet;
	suspects: Map<bigint, Suspect>;
	/** Known records without a row. One whose edit was undone takes back the row that it had become. */
	returned: Map<bigint, { entry: string; matches: Match[] }>;
}

export interface EditNotes {
	scan?: ScanNotes;
	/** Of the scan before. Two scans must lack a row, since a deletion during one can hide its neighbour. */
	before?: { listed: SeenSet; suspects: Set<string> };
	/** By likeness, the suspects to emit when they are next read: as new, or as an escalation of an entry. */
	cleared?: Map<string, Array<Pick<RowChange, 'replaces'>>>;
	/** By digest, the changes for listed rows that wait in the queue for another target. */
	waitingElsewhere?: Map<bigint, RowChange>;
}

const headDigestOf = (entry: string) => digestOf('', headOf(entry));

const byDistance = (a?: Match, b?: Match) => (a?.distance ?? 0) - (b?.distance ?? 0);

/** The most alike row that every look has lacked, and that no other record has taken. */
function takeGone(matches: Match[], looks: Array<{ listed: SeenSet } | undefined>, taken: Set<string>) {
	const isGone = (entry: string) => looks.every((look) => look?.listed.rankOf(headDigestOf(entry)) === -1);
	const match = matches.find(({ replaces }) => !taken.has(replaces) && isGone(replaces));
	if (match) taken.add(match.replaces);
	return match;
}

/** Tells a provider's edits of one list from news. A row is an edit only of one that is no longer listed. */
export class Edits {
	readonly notes: EditNotes;
	/** It has met a row that only another list had, and would take its edit for news if a restart lost that. */
	hasLearnedRow = false;
	/** By account and site, the rows that waited to be emitted when this check or scan began. */
	private waiting?: Map<string, string[]>;

	constructor(
		notes: EditNotes | undefined,
		private readonly memory: TargetMemory,
		private readonly queue: Queue,
		private readonly targetKey: string,
	) {
		this.notes = { ...notes, waitingElsewhere: new Map(notes?.waitingElsewhere) };
	}

	beginScan(): void {
		const [listed, listedEdits] = [new SeenSet(), new SeenSet()];
		this.notes.scan = { listed, listedEdits, suspects: new Map(), returned: new Map() };
		this.waiting = undefined;
	}

	/** Says whether the scan has had one of a page's records before. */
	notePage(digests: bigint[]): boolean {
		const listed = this.notes.scan?.listed;
		const hasRepeat = digests.some((digest) => listed && listed.rankOf(digest) >= 0);
		for (const digest of digests) listed?.remember(digest);
		return hasRepeat;
	}

	noteListed({ head, digest }: ListedRow, editedRank?: number): void {
		this.notes.scan?.listed.remember(headDigestOf(head));
		if (editedRank !== undefined) this.notes.scan?.listedEdits.remember(digest, editedRank);
	}

	noteWaitingElsewhere(listed: ListedRow, change = this.changeFor(listed)): void {
		this.notes.waitingElsewhere?.set(listed.digest, change);
	}

	/** A row that another target has emitted is known here too, or its first edit would come as news. */
	learnEmittedElsewhere(): void {
		const { memory, queue, notes } = this;
		for (const [digest, change] of notes.waitingElsewhere ?? []) {
			if (queue.get(digest)) continue;
			if (memory.shared.seen.rankOf(digest) >= 0) memory.changeRow(change);
			notes.waitingElsewhere?.delete(digest);
		}
	}

	/** Brings a known record's row up to date, unless it has turned worse: that change waits for its escalation. */
	review(listed: ListedRow, seen: Seen, isRelearning: boolean): RowChange | undefined {
		const entries = ROWS.startingWith(this.memory.rows, listed.head);
		const alike = entries.find((entry) => listed.isRatedLike(unpackRow(entry)));
		if (alike && !isRelearning) return undefined;
		const replaces = alike ?? entries[0];
		const change = this.changeFor(listed, replaces);
		// Another list may have brought it as critical.
		const wasCritical = seen.rank === rankOf('critical');
		const known = replaces && wasCritical ? packRow({ ...unpackRow(replaces), isCritical: true }) : replaces;
		if (known && this.isWorse(listed, known)) return change;
		const isMissing = !replaces && !isRelearning;
		const isStored = (match: Match) => ROWS.has(this.memory.rows, match.replaces);
		const matches = isMissing && !seen.isRecent ? this.matchesOf(listed, false).filter(isStored) : [];
		if (matches.length > 0) return void this.notes.scan?.returned.set(listed.digest, { ...change, matches });
		this.memory.changeRow(change);
		this.hasLearnedRow ||= isMissing;
		return undefined;
	}

	/** For each gain, its mark under the row's former head and under today's. Another list may hold it under either. */
	gainMarksOf(listed: ListedRow, replaces: string): bigint[][] {
		const heads = [...new Set([headOf(replaces), listed.head])];
		return listed
			.gainsOver(unpackRow(replaces))
			.map((gain) => heads.map((head) => this.memory.markOf(`${head} gained ${gain}`)));
	}

	changeFor(listed: ListedRow, replaces?: string): RowChange {
		return { entry: replaces ? listed.mergedWith(unpackRow(replaces)) : packRow(listed.row), replaces };
	}

	/** The rows of its account and site that earlier polls knew. */
	knownLike({ account }: ListedRow): string[] {
		return ROWS.startingWith(this.memory.rows, account, COMPARED_ROWS);
	}

	/** The rows that an unknown one may be an edit of, the most alike first. */
	matchesOf(listed: ListedRow, isRelisted: boolean): Match[] {
		const waiting = (this.waiting ??= this.indexWaiting());
		return listed.formerAccounts
			.flatMap((account) => [
				...ROWS.startingWith(this.memory.rows, account, COMPARED_ROWS),
				...(waiting.get(account)?.slice(0, COMPARED_ROWS) ?? []),
			])
			.flatMap((replaces) => {
				const old = unpackRow(replaces);
				if (!listed.mayBeEditOf(old, isRelisted)) return [];
				const [entry, distance] = [listed.mergedWith(old), listed.distanceTo(old)];
				return { replaces, entry, distance, isWorse: this.isWorse(listed, replaces) };
			})
			.sort(byDistance);
	}

	takeCleared({ likeness }: ListedRow): Pick<RowChange, 'replaces'> | undefined {
		return this.notes.cleared?.get(likeness)?.pop();
	}

	/** Says whether it takes another scan to decide on it. */
	suspect(suspect: Suspect): boolean {
		const { scan, before } = this.notes;
		if (!scan || scan.suspects.size >= SUSPECTS_AT_ONCE) return true;
		scan.suspects.set(suspect.digest, suspect);
		return !before?.suspects.has(suspect.likeness);
	}

	/** Decides on the scan's suspects, and says whether any must be read again to be emitted. */
	*endScan(isComplete: boolean): Steps<boolean> {
		const { scan, before } = this.notes;
		const waiting = new Map(
			this.queue.waitingOf(this.targetKey).map((candidate) => [candidate.row?.entry, candidate]),
		);
		const cleared: NonNullable<EditNotes['cleared']> = new Map();
		const [taken, undecided] = [new Set<string>(), new Set<string>()];
		const hasGain = scan !== undefined && (yield* this.takeBack(scan, taken));
		const edits: Array<Suspect & Match> = [];
		const suspects = [...(scan?.suspects.values() ?? [])].sort((a, b) =>
			byDistance(a.matches[0], b.matches[0]),
		);

		for (const suspect of suspects) {
			yield;
			const { likeness, matches } = suspect;
			const isSecondLook = before?.suspects.has(likeness);
			const match = takeGone(matches, isSecondLook ? [scan, before] : [scan], taken);
			if (match && !isSecondLook) undecided.add(likeness);
			else if (match && isComplete && !match.isWorse && ROWS.has(this.memory.rows, match.replaces))
				edits.push({ ...suspect, ...match });
			else
				cleared.set(likeness, [
					...(cleared.get(likeness) ?? []),
					isComplete ? this.succeed(match, waiting) : {},
				]);
		}
		if (scan && edits.length > 0) yield* this.memory.takeEdits(edits, scan.listedEdits);
		this.notes.before = scan && undecided.size > 0 ? { listed: scan.listed, suspects: undecided } : undefined;
		[this.notes.scan, this.notes.cleared] = [undefined, cleared.size > 0 ? cleared : undefined];
		return cleared.size > 0 || hasGain;
	}

	/** Gives the returned records their rows, and says whether any has turned worse. */
	private *takeBack(scan: ScanNotes, taken: Set<string>): Steps<boolean> {
		const changes = yield* mapInSteps([...scan.returned.values()], ({ entry, matches }) => {
			const match = takeGone(matches, [scan], taken);
			// With its former rating, the next read finds the gain.
			if (match?.isWorse) return { ...match, entry: withRatingOf(match.entry, match.replaces) };
			return match ?? { entry, isWorse: false };
		});
		yield* this.memory.changeRowsNow(changes);
		this.hasLearnedRow ||= changes.length > 0;
		return changes.some(({ isWorse }) => isWorse);
	}

	/** A gain that another list has announced is none. */
	private isWorse(listed: ListedRow, replaces: string): boolean {
		const isAnnounced = (mark: bigint) => this.memory.shared.seen.rankOf(mark) >= 0;
		return this.gainMarksOf(listed, replaces).some((marks) => !marks.some(isAnnounced));
	}

	/** An edit escalates its former self, or if that has yet to be emitted takes its place. */
	private succeed(
		match: Match | undefined,
		waiting: Map<string | undefined, Candidate>,
	): Pick<RowChange, 'replaces'> {
		if (match && ROWS.has(this.memory.rows, match.replaces)) return { replaces: match.replaces };
		const former = match && waiting.get(match.replaces);
		if (former) this.queue.remove(former.digest);
		return { replaces: former?.row?.replaces };
	}

	private indexWaiting(): Map<string, string[]> {
		const entries = this.queue.waitingOf(this.targetKey).flatMap(({ row }) => row?.entry ?? []);
		const elsewhere = [...(this.notes.waitingElsewhere?.values() ?? [])].filter(({ replaces }) => !replaces);
		const all = [...entries, ...elsewhere.map(({ entry }) => entry)];
		return new Map(partition(all, accountOf).map((own) => [accountOf(own[0]), own]));
	}
}
