import { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { HOUR_MS, MINUTE_MS } from '../../core/time';
import { earliest, type Case } from '../case';
import type { Entry } from '../entry';
import { LOG_STEPS, type Log } from '../log';
import { MEMORY_STEPS } from '../memory';
import { Queue, type Snapshot } from '../queue';
import { together, type Task } from '../task';
import { OUTAGE, WATCH } from '../watch/entries';
import { Clerk, type Move } from './clerk';
import { orRefusal, Refusal, type Desk } from './desk';
import { jobsOf, needOf, priorityOf, retryAtOf, type Job, type Policy } from './needs';
import { Register } from './register';

export const TICKET_STEPS = [...LOG_STEPS, ...MEMORY_STEPS, 'Request'];

const BATCH_SIZE = 10;
/** Then the next run takes over, so that a new P1 never waits behind a backlog. */
const RUN_MS = 50_000;
/** Enough to learn of a ticket and its closing, reopen it, comment and edit. */
const MAX_MOVES_OF_JOB = 8;
/** A quiet run writes nothing, so this bounds how far back the next one asks for changes. */
const SAVE_EVERY_MS = HOUR_MS;

const byUrgency = (a: Job, b: Job) =>
	priorityOf(a).localeCompare(priorityOf(b)) || a.of.openedAt - b.of.openedAt;

const keyOf = ({ of, filing }: Job) => `${of.id} ${filing.route}`;

function stateOf({ filing: { refusal, ticket } }: Job, hasWork: boolean): string {
	if (refusal) return 'refused';
	if (hasWork) return 'waiting';
	return ticket && !ticket.closed ? 'open' : 'closed';
}

/** One run of a ticket file: it compares what the log wants with what is there, and does the difference. */
class Run {
	private readonly register: Register;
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
	) {
		this.register = new Register(desk.system);
	}

	*start(): Task<JsonRecord[]> {
		const { queue } = this;
		const [startedAt, checkedAt] = [Date.now(), Number(queue.notes.checkedAt ?? 0)];
		const minutes = Math.ceil((startedAt - checkedAt + this.policy.searchLagMs) / MINUTE_MS) + 1;
		if (!(yield* this.connect(checkedAt ? minutes : undefined))) return [];
		const isIdle = queue.isQuiet && !this.retriesAtOnce && startedAt < checkedAt + SAVE_EVERY_MS;
		if (isIdle && this.changed.size === 0) return [];

		const snapshots = yield* queue.snapshots();
		this.register.load(snapshots);
		const due = Object.keys(snapshots).filter(
			(id) => this.register.differs(id, this.changed) || (this.retriesAtOnce && snapshots[id]?.wakeAt),
		);
		if (isIdle && due.length === 0) return [];

		const act = (cases: Case[]) => this.act(cases, startedAt);
		const summary = yield* queue.work(act, (one) => this.review(one), due);
		return summary ?? [];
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

	private *act(cases: Case[], checkedAt: number): Task<JsonRecord[]> {
		const endsAt = Date.now() + RUN_MS;
		for (const one of cases) this.register.note(one);
		const clerk = new Clerk(this.desk, this.policy, this.register.ticketIds, (job, coming) =>
			this.current(job, coming),
		);
		const waiting = cases.flatMap((one) => this.jobsOf(one).filter((job) => this.isDue(job))).sort(byUrgency);

		while (waiting.length > 0 && Date.now() < endsAt) {
			const batch = this.nextBatch(waiting);
			const moves = yield* together(batch.map((job) => clerk.plan(job)));
			yield* this.queue.append(moves.flatMap(({ before }) => before));
			const outcomes = yield* together(moves.flatMap(({ write }) => write ?? []));
			yield* this.queue.append(outcomes.flat());
			waiting.unshift(...batch.flatMap((job, index) => this.after(job, moves[index])));
		}
		this.roomAt = this.register.room(this.policy.ticketsPerHour).from;
		if (!waiting.some((job) => this.differs(job))) this.queue.notes.checkedAt = checkedAt;
		return cases.flatMap((one) => this.summaryOf(one));
	}

	/** Jobs of one priority, less the new tickets that the cap holds back. */
	private nextBatch(waiting: Job[]): Job[] {
		const batch: Job[] = [];
		let room = this.register.room(this.policy.ticketsPerHour).count;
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
	private after(job: Job, move?: Move): Job[] {
		const next = this.current(job);
		if (!next) return [];
		const moves = (this.moves.get(keyOf(job)) ?? 0) + 1;
		this.moves.set(keyOf(job), moves);
		this.register.note(next.of);
		this.changed.delete(job.filing.ticket?.id ?? '');
		if ((!move?.write && !move?.before.length) || moves >= MAX_MOVES_OF_JOB) return [];
		return !next.filing.refusal && this.hasWork(next) ? [next] : [];
	}

	/** Undefined if its findings, being on no ticket yet, have gone to another route. */
	private current(job: Job, coming: Entry[] = []): Job | undefined {
		return this.jobsOf(this.queue.current(job.of, coming)).find((other) => keyOf(other) === keyOf(job));
	}

	private jobsOf(one: Case): Job[] {
		return jobsOf(one, this.desk.system, this.policy.routes);
	}

	private differs({ filing: { ticket } }: Job): boolean {
		return ticket !== undefined && this.changed.get(ticket.id) === (ticket.closed !== undefined);
	}

	private hasWork(job: Job): boolean {
		return needOf(job, this.policy) !== undefined || this.differs(job);
	}

	private isDue(job: Job): boolean {
		return this.hasWork(job) && (this.retriesAtOnce || retryAtOf(job) <= Date.now());
	}

	private isNew(job: Job): boolean {
		return needOf(job, this.policy) === 'create' && !job.filing.unconfirmed;
	}

	private review(one: Case): Snapshot {
		const times = this.jobsOf(one)
			.filter((job) => this.hasWork(job))
			.map((job) => Math.max(retryAtOf(job), this.isNew(job) ? this.roomAt : 0, Date.now()));
		return { wakeAt: earliest(times), memo: this.register.note(one) };
	}

	private summaryOf(one: Case): JsonRecord[] {
		return this.jobsOf(this.queue.current(one)).flatMap((job) => {
			const { ticket, refusal } = job.filing;
			if (!this.hasWork(job) && !this.moves.has(keyOf(job))) return [];
			return {
				caseId: one.id,
				priority: priorityOf(job),
				state: stateOf(job, this.hasWork(job)),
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
