import { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { HOUR_MS, MINUTE_MS } from '../../core/time';
import { earliest, type Case } from '../case';
import { byPriority } from '../found';
import { LOG_STEPS, type Log } from '../log';
import { MEMORY_STEPS } from '../memory';
import { Queue, type Snapshot } from '../queue';
import { together, type Task } from '../task';
import { OUTAGE, WATCH } from '../watch/entries';
import { Clerk } from './clerk';
import { orRefusal, Refusal, type Desk } from './desk';
import { jobsOf, needOf, priorityOf, type Job, type Policy } from './needs';

export const TICKET_STEPS = [...LOG_STEPS, ...MEMORY_STEPS, 'Request'];

const BATCH_SIZE = 10;
/** Then the next run takes over, so that a new P1 never waits behind a backlog. */
const RUN_MS = 50_000;
/** Enough to learn of a ticket and its closing, reopen it, comment and edit. */
const MAX_MOVES_OF_JOB = 8;
/** A quiet run writes nothing, so this bounds how far back the next one asks for changes. */
const SAVE_EVERY_MS = HOUR_MS;

/** Whether each ticket of a case is open, by its ID, and when those of the last hour were made. */
type Memo = { tickets: Record<string, boolean>; madeAt: number[] };

/** One run of a ticket file: it compares what the log wants with what is there, and does the difference. */
class Run {
	private readonly memos = new Map<string, Memo>();
	/** What the ticket system has said of the tickets that changed lately, until they have been looked at. */
	private changed = new Map<string, boolean>();
	private readonly moves = new Map<string, number>();
	/** When the cap lets the next ticket through. */
	private roomAt = 0;

	constructor(
		private readonly queue: Queue,
		private readonly desk: Desk,
		private readonly policy: Policy,
		/** A person who runs it has probably just corrected something. */
		private readonly retriesAtOnce: boolean,
	) {}

	*start(): Task<JsonRecord[]> {
		const { queue } = this;
		const [startedAt, checkedAt] = [Date.now(), Number(queue.notes.checkedAt ?? 0)];
		const minutes = Math.ceil((startedAt - checkedAt + this.policy.searchLagMs) / MINUTE_MS) + 1;
		if (!(yield* this.connect(checkedAt ? minutes : undefined))) return [];
		const isIdle = queue.isQuiet && !this.retriesAtOnce && startedAt < checkedAt + SAVE_EVERY_MS;
		if (isIdle && this.changed.size === 0) return [];

		const snapshots = Object.entries(yield* queue.snapshots());
		for (const [id, { memo }] of snapshots) if (memo) this.memos.set(id, memo as Memo);
		const differs = (id: string) =>
			Object.entries(this.memos.get(id)?.tickets ?? {}).some(
				([ticket, isOpen]) => this.changed.get(ticket) === !isOpen,
			);
		const due = snapshots.filter(([id, { wakeAt }]) => differs(id) || (wakeAt && this.retriesAtOnce));
		if (isIdle && due.length === 0) return [];

		const act = (cases: Case[]) => this.act(cases, startedAt);
		return (
			(yield* queue.work(
				act,
				(one) => this.review(one),
				due.map(([id]) => id),
			)) ?? []
		);
	}

	/** An outage fails one execution, and leaves an entry for the alerts. */
	private *connect(minutes?: number): Task<boolean> {
		const { desk, queue } = this;
		const changed = yield* orRefusal(desk.changed(minutes));
		const reason = changed instanceof Refusal ? changed.message : null;
		const wasDown = OUTAGE.in(queue.latest).some(
			({ data }) => data.system === desk.system && data.reason !== null,
		);
		if (wasDown !== (reason !== null))
			yield* queue.log.append([OUTAGE.make(WATCH, desk.system, { system: desk.system, reason })]);
		if (!(changed instanceof Refusal)) this.changed = changed;
		if (reason === null || (wasDown && !this.retriesAtOnce)) return reason === null;
		const cure =
			'If it is up, check its credential. Nothing is lost, and there is no need to retry: a later run catches up.';
		throw new Fault('unavailable', `${desk.system} cannot be reached: ${reason}`, cure);
	}

	private *act(cases: Case[], startedAt: number): Task<JsonRecord[]> {
		for (const one of cases) this.remember(one);
		const taken = new Set([...this.memos.values()].flatMap(({ tickets }) => Object.keys(tickets)));
		const clerk = new Clerk(this.desk, this.policy, taken);
		const waiting = cases
			.flatMap((one) => this.jobsOf(one).filter((job) => this.isDue(job)))
			.sort(
				(a, b) =>
					byPriority({ priority: priorityOf(a) }, { priority: priorityOf(b) }) ||
					a.of.openedAt - b.of.openedAt,
			);

		while (waiting.length > 0 && Date.now() < startedAt + RUN_MS) {
			const batch = this.nextBatch(waiting);
			const moves = yield* together(batch.map((job) => clerk.plan(job)));
			yield* this.queue.append(moves.flatMap(({ before }) => before));
			const outcomes = yield* together(moves.flatMap(({ write }) => write ?? []));
			yield* this.queue.append(outcomes.flat());
			waiting.unshift(
				...batch.flatMap((job, index) =>
					this.after(job, !!moves[index]?.write || !!moves[index]?.before.length),
				),
			);
		}
		const made = this.madeAt();
		if (made.length >= this.policy.ticketsPerHour) this.roomAt = (earliest(made) ?? 0) + HOUR_MS;
		if (waiting.length === 0) this.queue.notes.checkedAt = startedAt;
		return cases.flatMap((one) => this.summaryOf(one));
	}

	/** Jobs of one priority, less the new tickets that the cap holds back. */
	private nextBatch(waiting: Job[]): Job[] {
		const batch: Job[] = [];
		let room = this.policy.ticketsPerHour - this.madeAt().length;
		for (let job = waiting[0]; job && batch.length < BATCH_SIZE; job = waiting[0]) {
			if (batch[0] && priorityOf(batch[0]) !== priorityOf(job)) break;
			// One of the batch may be refused, and leave its room to this one.
			if (this.isNew(job) && room <= 0 && batch.length > 0) break;
			waiting.shift();
			if (!this.isNew(job) || room-- > 0) batch.push(job);
		}
		return batch;
	}

	/** The job as it is now, if it is to go on in this run. */
	private after(job: Job, hasMoved: boolean): Job[] {
		const one = this.queue.current(job.of);
		const key = `${one.id} ${job.filing.route}`;
		const moves = (this.moves.get(key) ?? 0) + 1;
		this.moves.set(key, moves);
		this.remember(one);
		this.changed.delete(job.filing.ticket?.id ?? '');
		const next = this.jobsOf(one).find(({ filing }) => filing.route === job.filing.route);
		if (!next || !hasMoved || next.filing.refusal || moves >= MAX_MOVES_OF_JOB) return [];
		return this.hasWork(next) ? [next] : [];
	}

	private jobsOf(one: Case): Job[] {
		return jobsOf(one, this.desk.system, this.policy.routes);
	}

	private hasWork(job: Job): boolean {
		const { ticket } = job.filing;
		const differs = ticket && this.changed.get(ticket.id) === !!ticket.closed;
		return needOf(job, this.policy) !== undefined || !!differs;
	}

	private isDue(job: Job): boolean {
		return this.hasWork(job) && (this.retriesAtOnce || (job.filing.refusal?.retryAt ?? 0) <= Date.now());
	}

	private isNew(job: Job): boolean {
		return needOf(job, this.policy) === 'create' && !job.filing.unconfirmed;
	}

	private madeAt(): number[] {
		return [...this.memos.values()].flatMap(({ madeAt }) => madeAt.filter((at) => at > Date.now() - HOUR_MS));
	}

	private remember(one: Case): Memo {
		const filings = one.filings.filter(({ system }) => system === this.desk.system);
		const made = filings.flatMap(({ ticket, unconfirmed }) => {
			if (unconfirmed?.data.does === 'create') return unconfirmed.at;
			return ticket && !ticket.isAdopted ? ticket.filedAt : [];
		});
		const tickets = filings.flatMap(({ ticket, ticketIds }) =>
			ticketIds.map((id) => [id, id === ticket?.id && !ticket.closed] as const),
		);
		const memo = {
			tickets: Object.fromEntries(tickets),
			madeAt: made.filter((at) => at > Date.now() - HOUR_MS),
		};
		this.memos.set(one.id, memo);
		return memo;
	}

	private review(one: Case): Snapshot {
		const times = this.jobsOf(one)
			.filter((job) => this.hasWork(job))
			.map((job) =>
				Math.max(job.filing.refusal?.retryAt ?? 0, this.isNew(job) ? this.roomAt : 0, Date.now()),
			);
		return { wakeAt: earliest(times), memo: this.remember(one) };
	}

	private summaryOf(one: Case): JsonRecord[] {
		return this.jobsOf(this.queue.current(one)).flatMap((job) => {
			const { ticket, refusal, route } = job.filing;
			const isWaiting = this.hasWork(job);
			if (!isWaiting && !this.moves.has(`${one.id} ${route}`)) return [];
			const state = refusal
				? 'refused'
				: isWaiting
					? 'waiting'
					: ticket && !ticket.closed
						? 'open'
						: 'closed';
			return {
				caseId: one.id,
				priority: priorityOf(job),
				state,
				ticket: ticket?.url ?? null,
				reason: refusal?.reason ?? null,
			};
		});
	}
}

export function* keepTickets(log: Log, desk: Desk, policy: Policy, isTest: boolean): Task<JsonRecord[]> {
	const queue = yield* Queue.open(log, desk.system, policy);
	return queue ? yield* new Run(queue, desk, policy, isTest).start() : [];
}
