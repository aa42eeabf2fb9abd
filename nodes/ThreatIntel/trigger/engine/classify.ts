import type { Page } from '../../api/envelope';
import { textOf, type JsonRecord } from '../../core/json';
import { isLeak } from '../../core/kinds';
import { LIMITS } from '../../core/limits';
import { mapInSteps, type Steps } from '../../core/steps';
import { DAY_MS } from '../../core/time';
import type { ParsedRecord } from '../../records/record';
import { rankOf } from '../../records/severity';
import type { Status } from '../../findings/status';
import { entryOf, hasEntry } from '../state/entries';
import { isInBaseline, type Progress, type State } from '../state/schema';
import { toEntry } from '../state/seenSet';
import type { Member } from './enrol';
import { TargetMemory, type Layer, type Recollection } from './memory';
import type { Outbox } from './outbox';
import type { Candidate, Carried, Census, Plan, Policy } from './types';

/** From "unknown" to "info" is no rise worth a ticket. */
const LOWEST_RANK = rankOf('info');

/** What all targets of one poll share. */
export interface Surroundings {
	state: State;
	carried: Carried;
	plan: Plan;
	shared: Layer;
	outbox: Outbox;
	now: number;
}

/** What a page tells its reader. */
export interface Verdict {
	/** Records that the trigger had not seen: news, what the baseline silenced, and what waits for its end. */
	fresh: number;
	silenced: number;
	deferred: number;
	/** Records that the baseline had seen already. In a list that merely shifts, they lead the page. */
	repeated: number;
	isScattered: boolean;
	/** A row that the scan under way has had on another page. */
	hasRepeatedRow: boolean;
}

type Outcome = 'fresh' | 'silenced' | 'deferred' | 'repeated' | 'known';

/** Whether a record was there before its target was watched, as far as its date tells. */
function predates({ time }: ParsedRecord, { mode, since }: Progress, now: number): boolean {
	if (time === undefined) return true;
	const isFirstLook = since > now;
	// A date that is far ahead can only be a wrong one.
	if (mode !== 'emitSince' && time > now + (isFirstLook ? LIMITS.pollMs : DAY_MS)) return true;
	// A date without a time of day may stand for any moment of it.
	const isWholeDay = mode === 'skipExisting' && !isFirstLook && time % DAY_MS === 0;
	return time + (isWholeDay ? DAY_MS : 0) < since;
}

export const takesStock = ({ target }: Member, { hasStatuses }: Policy): boolean =>
	hasStatuses && !isLeak(target.kind);

const isTooLongForStock = (records = 0): boolean => records > LIMITS.inventory;

/** Says what each record of one target is, and collects what the poll would learn. It changes no state. */
export class Classifier {
	readonly memory: TargetMemory;
	/** By entry: the exposure findings that this poll has seen, with their outlines if `resolved` is chosen. */
	readonly listed = new Map<string, JsonRecord | undefined>();
	/** Entries of resolved findings that are back, where nobody is to hear of it. */
	readonly returned: string[] = [];
	hasInventory: boolean;
	census?: Census;
	filtered = 0;

	constructor(
		private readonly member: Member,
		private readonly around: Surroundings,
	) {
		const { state, plan, shared, carried } = around;
		this.memory = new TargetMemory(member, shared, state, plan);
		this.hasInventory = takesStock(member, plan.policy) && !isTooLongForStock(member.stored.progress.total);
		this.census = carried.censuses.get(member.target.key);
	}

	beginScan(): void {
		this.census = this.hasInventory ? new Map() : undefined;
	}

	async classify(page: Page, progress: Progress, isScan: boolean): Promise<Verdict> {
		if (this.hasInventory && isTooLongForStock(page.total ?? page.number * page.records.length)) {
			[this.hasInventory, this.census] = [false, undefined];
			this.listed.clear();
		}
		return await this.around.plan.inTurns(this.steps(page, progress, isScan));
	}

	/** Decides on the records that stayed behind others of the same login or card. */
	async reconsider(undecided: Candidate[], progress: Progress): Promise<void> {
		const offerAgain = ({ record }: Candidate) =>
			this.offer(record, this.memory.recall(record), 'new', undefined, progress);
		await this.around.plan.inTurns(mapInSteps(undecided, offerAgain));
	}

	/** Only a baseline's own scan silences: what turns up behind it has arrived since, and waits for its end. */
	private *steps({ records, number }: Page, progress: Progress, isScan: boolean): Steps<Verdict> {
		const isBaseline = isInBaseline(progress);
		const isInGap = progress.gaps?.some(
			([from, to]) => number >= Math.floor(from) && number <= Math.ceil(to),
		);
		const onOld = isInGap || (isBaseline && isScan) ? 'silence' : isBaseline ? 'wait' : 'emit';
		const verdict = {
			fresh: 0,
			silenced: 0,
			deferred: 0,
			repeated: 0,
			isScattered: false,
			hasRepeatedRow: false,
		};

		for (const raw of records) {
			yield;
			const record = this.member.target.parse(raw);
			if (!record.isFinding) continue;
			const entry = this.hasInventory ? this.list(record) : undefined;
			if (entry && isScan && this.isRepeatedRow(entry, raw, number)) verdict.hasRepeatedRow = true;
			const outcome = this.judge(record, entry, progress, onOld);
			if (outcome !== 'known') verdict[outcome]++;
			if (outcome === 'repeated' && verdict.silenced > 0) verdict.isScattered = true;
		}
		return verdict;
	}

	private list(record: ParsedRecord): string {
		const { plan, state } = this.around;
		const entry = entryOf(state.salt, plan.assess(record, false).group.id, record.key);
		this.listed.set(entry, plan.policy.statuses.includes('resolved') ? record.outline : undefined);
		return entry;
	}

	/** Counts a row into the census. Two rows of one finding differ by their ID or address. */
	private isRepeatedRow(entry: string, raw: JsonRecord, page: number): boolean {
		const row = `${textOf(raw.id) ?? textOf(raw.ip) ?? ''} on `;
		const earlier = this.census?.get(entry);
		this.census?.set(entry, row + page);
		return earlier !== undefined && earlier.startsWith(row) && earlier !== row + page;
	}

	private judge(
		record: ParsedRecord,
		entry: string | undefined,
		progress: Progress,
		onOld: 'silence' | 'wait' | 'emit',
	): Outcome {
		const { memory, around } = this;
		const known = memory.recall(record);
		const rank = rankOf(record.severity);

		if (known.rank < 0) {
			if (onOld === 'emit' || !predates(record, progress, around.now))
				return this.offer(record, known, 'new', entry, progress) ? 'fresh' : 'known';
			if (onOld === 'wait') return 'deferred';
			memory.own.learn(known.ownDigest, rank, memory.claimsOf(record));
			return 'silenced';
		}

		if (progress.relearns) memory.own.learn(known.ownDigest, known.rank, memory.claimsOf(record));
		if (entry && hasEntry(around.state.resolved ?? '', entry))
			return this.offer(record, known, 'reopened', entry, progress) ? 'fresh' : 'known';
		if (rank > Math.max(known.rank, LOWEST_RANK) && record.ownSeverity)
			this.offer(record, known, 'escalated', entry, progress);
		return known.isOwn ? 'repeated' : 'known';
	}

	/** Puts a record into the outbox, or counts it as seen if it is not wanted. False if it is waiting already. */
	private offer(
		record: ParsedRecord,
		known: Recollection,
		found: Status,
		entry: string | undefined,
		{ mode, since }: Progress,
	): boolean {
		const { plan, outbox, carried, shared } = this.around;
		const { key: targetKey } = this.member.target;
		const [digest, rank] = [known.sharedDigest, rankOf(record.severity)];
		const waitingRank = outbox.rankOf(digest);
		if (waitingRank >= rank || carried.held.get(targetKey)?.has(toEntry(digest, rank))) return false;

		const claims = this.memory.claimsOf(record);
		const unknown = claims.filter((claim) => !this.memory.knows(claim));
		const mayBeOldNews = found === 'new' && claims.length > 0 && record.claims.mayBeOldNews;
		const isRelisted = mayBeOldNews && unknown.length === 0;
		const awaits =
			mayBeOldNews && !isRelisted && waitingRank < 0 && outbox.promises(unknown) ? unknown : undefined;
		const status = isRelisted ? 'relisted' : found;
		const assessment = plan.policy.statuses.includes(status) ? plan.assess(record, isRelisted) : undefined;
		if (assessment && plan.isWanted(record, assessment)) {
			const { priority, group } = assessment;
			const mayBeOld =
				status === 'new' &&
				!awaits &&
				mode === 'watching' &&
				priority !== 'P1' &&
				(record.time ?? -Infinity) < since;
			outbox.offer({
				targetKey,
				record,
				status,
				priority,
				groupId: group.id,
				digest,
				rank,
				claims,
				awaits,
				entry,
				mayBeOld,
			});
		} else {
			shared.learn(digest, rank, claims);
			if (entry && status === 'reopened') this.returned.push(entry);
			this.filtered++;
		}
		return waitingRank < 0;
	}
}
