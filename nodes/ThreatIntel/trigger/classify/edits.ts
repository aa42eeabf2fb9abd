import { mapInSteps, type Steps } from '../../core/steps';
import { partition } from '../../findings/group';
import { accountOf, headAndSecretOf, headOf, packRow, ROWS, unpackRow, withRatingOf } from '../state/rows';
import { digestOf, SeenSet } from '../state/seenSet';
import type { RowChange, Trace } from './candidate';
import { isWorse } from './gains';
import type { ListedRow } from './listedRow';
import { COMPARED_ROWS, type Recollection, type TargetMemory } from './memory';
import type { Queue } from './queue';

/** Bounds the memory of one scan. The next scans take the rest. */
const SUSPECTS_AT_ONCE = 50_000;

/** A known row that a suspect may be an edit of. `replaces` is its entry, and `entry` is the two merged. */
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

/** A row that has yet to be emitted. */
interface Waiting extends RowChange {
	digest: bigint;
}

/** What a scan has found: the digests and heads of the known rows that it has read, and its suspects. */
interface ScanNotes {
	listed: SeenSet;
	listedEdits: SeenSet;
	suspects: Map<bigint, Suspect>;
	/**
	 * Known records that have no row entry. That happens when an edit is undone, and the record then takes its entry
	 * back.
	 */
	returned: Map<bigint, { entry: string; rank: number; matches: Match[] }>;
}

export interface EditNotes {
	scan?: ScanNotes;
	/**
	 * What the scan before found. A row counts as gone only if two scans lack it, since a deletion during one scan can
	 * hide its neighbour.
	 */
	before?: { listed: SeenSet; suspects: Set<string> };
	/**
	 * Suspects that are to be emitted when they are next read, by their likeness. One that `replaces` an entry comes as
	 * an escalation.
	 */
	cleared?: Map<string, Array<Pick<RowChange, 'replaces'>>>;
	/** By digest, the changes for listed rows that wait in the queue for another target. */
	waitingElsewhere?: Map<bigint, RowChange>;
}

export interface Review {
	gain?: RowChange;
	isUndecided?: boolean;
}

const byDistance = (a?: Match, b?: Match) => (a?.distance ?? 0) - (b?.distance ?? 0);

/** Picks the most alike row that all these scans lacked and that no other record has claimed, and claims it. */
function takeGone(matches: Match[], looks: Array<{ listed: SeenSet } | undefined>, taken: Set<string>) {
	const isGone = (entry: string) =>
		[headOf(entry), headAndSecretOf(entry)].every((name) =>
			looks.every((look) => look?.listed.rankOf(digestOf('', name)) === -1),
		);
	const match = matches.find(({ replaces }) => !taken.has(replaces) && isGone(replaces));
	if (match) taken.add(match.replaces);
	return match;
}

/** Tells a provider's edits of one list from news. A row is an edit only of one that is no longer listed. */
export class Edits {
	readonly notes: EditNotes;
	/**
	 * Set when it learns a row that only another list had. The state must then be saved, or after a restart that row's
	 * edit would look like news.
	 */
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
		const listed = new SeenSet();
		const listedEdits = new SeenSet();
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

	noteListed(listed: ListedRow, editedRank?: number): void {
		const { head, digest } = listed;
		const entries = ROWS.startingWith(this.memory.rows, head);
		// Two of an account's many passwords may share a head by chance.
		const own =
			entries.length > 1 ? entries.filter((entry) => !listed.hasOtherSecretThan(unpackRow(entry))) : [];
		for (const name of own.length > 0 ? own.map(headAndSecretOf) : [head])
			this.notes.scan?.listed.remember(digestOf('', name));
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

	/**
	 * Brings a known record's row up to date, unless it has turned worse: that change waits for its escalation.
	 * It is undecided while it may be an edit that was undone.
	 */
	review(listed: ListedRow, seen: Recollection, rank: number, isRelearning: boolean): Review {
		const { memory } = this;
		const entries = ROWS.startingWith(memory.rows, listed.head);
		const alike = entries.find((entry) => listed.isRatedLike(unpackRow(entry)));
		if (alike && !isRelearning && !listed.outdates(unpackRow(alike))) return {};
		const isMissing = entries.length === 0 && !isRelearning;
		const former = isMissing ? memory.rowsElsewhere(listed.head)[0] : (alike ?? entries[0]);
		const change = this.changeFor(listed, former);
		if (former && isWorse(listed, former, memory)) return { gain: change };
		const isStored = (match: Match) => ROWS.has(memory.rows, match.replaces);
		const matches = isMissing && !seen.isRecent ? this.matchesOf(listed, false).filter(isStored) : [];
		if (matches.length > 0) {
			this.notes.scan?.returned.set(listed.digest, { entry: change.entry, rank, matches });
			return { isUndecided: !matches[0]?.isWorse };
		}
		memory.changeRow(isMissing ? { entry: change.entry } : change);
		this.hasLearnedRow ||= isMissing || (!isRelearning && change.entry !== former);
		return {};
	}

	changeFor(listed: ListedRow, replaces?: string): RowChange {
		return { entry: replaces ? listed.mergedWith(unpackRow(replaces)) : packRow(listed.row), replaces };
	}

	/** The rows that an unknown one may be an edit of, the most alike first. */
	matchesOf(listed: ListedRow, isRelisted: boolean): Match[] {
		const waiting = (this.waiting ??= this.indexWaiting());
		return listed.formerAccounts
			.flatMap((account) => [
				...this.memory.rowsOf(account),
				...(waiting.get(account)?.slice(0, COMPARED_ROWS) ?? []),
			])
			.flatMap((replaces) => {
				const old = unpackRow(replaces);
				if (!listed.mayBeEditOf(old, isRelisted)) return [];
				const entry = listed.mergedWith(old);
				const distance = listed.distanceTo(old);
				return { replaces, entry, distance, isWorse: isWorse(listed, replaces, this.memory) };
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

	/** Decides on the scan's suspects, and says whether any must be read again. */
	*endScan(isComplete: boolean, tookSeveralPolls: boolean): Steps<boolean> {
		const { scan, before } = this.notes;
		const waiting = this.waitingRows();
		const cleared: NonNullable<EditNotes['cleared']> = new Map();
		const succeeded = new Set([...waiting.values()].map(({ replaces }) => replaces));
		const taken = new Set<string>();
		const undecided = new Set<string>();
		const hasGain = scan !== undefined && (yield* this.takeBack(scan, taken));
		const edits: Array<Suspect & Match> = [];
		const suspects = [...(scan?.suspects.values() ?? [])].sort((a, b) =>
			byDistance(a.matches[0], b.matches[0]),
		);

		for (const suspect of suspects) {
			yield;
			const { likeness } = suspect;
			const isSecondLook = before?.suspects.has(likeness);
			const matches = suspect.matches.filter(({ replaces }) => !isSecondLook || !succeeded.has(replaces));
			const match = isSecondLook ? takeGone(matches, [scan, before], taken) : undefined;
			// A row that only this scan lacks needs one more scan, even if the suspect itself has been met twice.
			const hasJustGone = !match && (isComplete || !isSecondLook) && takeGone(matches, [scan], taken);
			// A long scan may have met one row before and after an edit that moved it.
			if (hasJustGone || (tookSeveralPolls && !isSecondLook)) undecided.add(likeness);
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
		this.notes.scan = undefined;
		this.notes.cleared = cleared.size > 0 ? cleared : undefined;
		return cleared.size > 0 || undecided.size > 0 || hasGain;
	}

	/** Gives a row entry back to each record whose edit was undone, and says whether any of them has turned worse. */
	private *takeBack(scan: ScanNotes, taken: Set<string>): Steps<boolean> {
		const changes = yield* mapInSteps([...scan.returned], ([digest, { entry, rank, matches }]) => {
			const match = takeGone(matches, [scan], taken);
			if (!match) return { entry, isWorse: false };
			// The entry keeps its old rating, so that the next read sees the rise and escalates it.
			if (match.isWorse) return { ...match, entry: withRatingOf(match.entry, match.replaces) };
			scan.listedEdits.remember(digest, rank);
			this.memory.noteEdited(digest, rank);
			return match;
		});
		yield* this.memory.changeRowsNow(changes);
		this.hasLearnedRow ||= changes.length > 0;
		return changes.some(({ isWorse }) => isWorse);
	}

	/**
	 * Says which entry an edited row escalates. If the unedited row still waits in the queue, the edited one takes its
	 * place there.
	 */
	private succeed(match: Match | undefined, waiting: Map<string, Waiting>): Pick<RowChange, 'replaces'> {
		if (match && ROWS.has(this.memory.rows, match.replaces)) return { replaces: match.replaces };
		const former = match && waiting.get(match.replaces);
		if (former) this.queue.remove(former.digest);
		return { replaces: former?.replaces };
	}

	/** By entry, this list's rows that wait to be emitted, also as news of another target. */
	private waitingRows(): Map<string, Waiting> {
		const own = this.queue
			.waitingOf(this.targetKey)
			.flatMap(({ digest, row }) => (row ? { digest, ...row } : []));
		const elsewhere = [...(this.notes.waitingElsewhere ?? [])].flatMap(([digest, change]) =>
			change.replaces ? [] : { digest, ...change },
		);
		return new Map([...elsewhere, ...own].map((row) => [row.entry, row]));
	}

	private indexWaiting(): Map<string, string[]> {
		const byAccount = partition([...this.waitingRows().keys()], accountOf);
		return new Map(byAccount.map((entries) => [accountOf(entries[0]), entries]));
	}
}
