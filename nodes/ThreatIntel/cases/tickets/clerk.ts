import { MINUTE_MS, DAY_MS } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { digestOf, randomKey, type Entry } from '../entry';
import type { Task } from '../task';
import { formerMarksOf } from './adoption';
import { orRefusal, Refusal, type Content, type Desk, type Seen } from './desk';
import {
	CLOSED,
	DROPPED,
	REFUSED,
	REOPENED,
	WRITING,
	type Intent,
	type Ticket,
	type Written,
} from './entries';
import { filed, learn, updated, type Sight } from './learn';
import { needOf, showsOf, untoldOf, type Job, type Need, type Policy } from './needs';
import { nameOf, type Destination } from './routes';
import { Writer } from './text';

const MAX_WAIT_MS = { passing: 15 * MINUTE_MS, lasting: DAY_MS };
/** The search's lag is counted from the intent, so a run that has stalled since must plan afresh. */
const INTENT_HOLDS_MS = 90_000;
const CANNOT_CLOSE =
	'Nothing of this is open any more. Please close the ticket: the workflow cannot, from its status.';

/** `before` goes into the log, then `write` is done, and then its entries go into the log. */
export interface Move {
	before: Entry[];
	write?: Task<Entry[]>;
}

/** A title or priority that a person has set stays, until the case itself becomes more urgent. */
function editOf(job: Job, last: Ticket, seen: Seen, content: Content) {
	// Without day one, the log lacks what an adopted ticket was made for.
	const ownsText = !last.isAdopted || job.findings.some(({ origin }) => origin === 'dayOne');
	const isRaised = last.isStale || byPriority(content, last) < 0;
	const isAbove = seen.priority !== undefined && byPriority(content, { priority: seen.priority }) < 0;
	const changes: Partial<Content> = {
		title: ownsText && seen.title === last.title ? content.title : undefined,
		description: ownsText ? content.description : undefined,
		priority: isRaised && isAbove ? content.priority : undefined,
		dueAt: content.dueAt !== last.dueAt || last.shows === '' ? content.dueAt : undefined,
		labels: content.labels,
	};
	const writes: Written = {
		title: changes.title ?? last.title,
		priority: isRaised ? content.priority : last.priority,
		dueAt: content.dueAt,
		shows: showsOf(job),
		isStale: false,
	};
	return { changes, writes };
}

/** Takes one job a step further at a time. */
export class Clerk {
	/** `taken` holds the IDs of the tickets that belong to a case already. */
	constructor(
		private readonly desk: Desk,
		private readonly policy: Policy,
		private readonly taken: Set<string>,
		private readonly jobWith: (job: Job, coming: Entry[]) => Job | undefined,
	) {}

	/** Looks at the ticket, and chooses what to do. */
	*plan(job: Job): Task<Move> {
		const move = yield* orRefusal(this.choose(job));
		if (move instanceof Refusal) return { before: [this.refused(job, move)] };
		return { before: move.before, write: move.write && this.guarded(job, move.write, Date.now()) };
	}

	private *choose(job: Job): Task<Move> {
		const sight = yield* this.look(job);
		// All at once, or a run that ends early could leave the log with half of it and no reason to look again.
		const learned: Entry[] = [];
		for (let more = learn(job, sight, this.policy); more.length > 0;) {
			learned.push(...more);
			const next = this.jobWith(job, learned);
			more = next ? learn(next, sight, this.policy) : [];
		}
		if (learned.length > 0) return { before: learned };

		const { unconfirmed } = job.filing;
		const mayYetShow =
			unconfirmed?.data.does === 'create' && Date.now() < unconfirmed.at + this.policy.searchLagMs;
		const need = needOf(job, this.policy);
		return mayYetShow || !need ? { before: [] } : this.moveFor(need, job, sight.seen);
	}

	private markOf({ of, filing }: Job): string {
		return digestOf(this.policy.tenant, of.id, filing.route);
	}

	private destinationOf({ filing }: Job): Destination {
		return this.policy.routes.find((route) => nameOf(route) === filing.route) ?? {};
	}

	private read(job: Job, id: string): Task<Seen | undefined> {
		return this.desk.read(id, this.destinationOf(job));
	}

	private *look(job: Job): Task<Sight> {
		const { ticket, unconfirmed } = job.filing;
		const isKnown = ticket && !ticket.isFinal;
		const id = isKnown ? ticket.id : yield* this.search(job);
		const seen = id === undefined ? undefined : yield* this.read(job, id);
		return { seen, texts: seen && (unconfirmed || !isKnown) ? yield* this.desk.texts(seen.id) : '' };
	}

	private *search(job: Job): Task<string | undefined> {
		const former = this.policy.adopts && !job.filing.ticket ? formerMarksOf(job) : [];
		const id = (yield* this.desk.find([this.markOf(job), ...former])).find((one) => !this.taken.has(one));
		if (id) this.taken.add(id);
		return id;
	}

	private moveFor(need: Need, job: Job, seen?: Seen): Move {
		const writer = new Writer(job, this.policy, this.desk.format);
		const ref = randomKey();
		const intending = (intent: Intent, write: Task<Entry[]>): Move => ({
			before: [WRITING.make(job.of.id, this.desk.system, { ...job.place, ...intent })],
			write,
		});
		const revisions = job.findings.map(({ revision }) => revision);

		if (need === 'create') {
			const content = writer.content(ref);
			const { title, priority, dueAt } = content;
			const intent: Intent = {
				does: need,
				ref,
				tells: revisions,
				writes: { title, priority, dueAt, shows: showsOf(job) },
			};
			return intending(intent, this.create(job, content, intent));
		}
		// Without a ticket there is nobody to tell that a flaw is fixed.
		if (need === 'look' || !seen)
			return { before: [updated(job, { tells: job.filing.ticket ? [] : revisions })] };
		if (need === 'edit' && job.filing.ticket) {
			const { changes, writes } = editOf(job, job.filing.ticket, seen, writer.content(ref));
			const intent: Intent = { does: need, ref, writes };
			return intending(intent, this.done(job, this.desk.edit(seen.id, changes), intent));
		}
		if (need === 'reopen') return intending({ does: need, ref }, this.reopen(job, seen));
		if (need === 'close') {
			const intent: Intent = { does: need, ref, writes: { isLeftOpen: true } };
			return intending(intent, this.close(job, seen, intent));
		}
		const { text, tells } = writer.comment(ref);
		const intent: Intent = {
			does: 'comment',
			ref,
			tells,
			writes: job.untold.length > 0 ? { isLeftOpen: false } : {},
		};
		return intending(intent, this.done(job, this.desk.comment(seen.id, text), intent));
	}

	private *create(job: Job, content: Content, intent: Intent): Task<Entry[]> {
		const where = { ...this.destinationOf(job), mark: this.markOf(job), serial: job.filing.ticketIds.length };
		const link = yield* this.desk.create(content, where);
		this.taken.add(link.id);
		return [filed(job, link, intent)];
	}

	private *done(job: Job, write: Task, intent: Intent): Task<Entry[]> {
		yield* write;
		return [updated(job, intent)];
	}

	/** If there is no way to that state, a person may have just put the ticket there. */
	private *reopen(job: Job, { id }: Seen): Task<Entry[]> {
		const outcome = yield* orRefusal(this.desk.reopen(id));
		// An account that is refused again lacks the right, and the news needs another ticket.
		if (outcome instanceof Refusal && (outcome.isPassing || !job.filing.refusal)) throw outcome;
		const isOpen = outcome === true || !(yield* this.read(job, id))?.closed;
		if (!isOpen) return [updated(job, { writes: { isFinal: true } })];
		return [REOPENED.make(job.of.id, this.desk.system, { ...job.place, byPerson: false })];
	}

	private *close(job: Job, seen: Seen, intent: Intent): Task<Entry[]> {
		const isClosed = (yield* this.desk.close(seen.id)) || (yield* this.read(job, seen.id))?.closed;
		if (!isClosed)
			return yield* this.done(
				job,
				this.desk.comment(seen.id, `${CANNOT_CLOSE}\n\nRef ${intent.ref}`),
				intent,
			);
		return [CLOSED.make(job.of.id, this.desk.system, { ...job.place, how: 'done', byPerson: false })];
	}

	private *guarded(job: Job, write: Task<Entry[]>, intendedAt: number): Task<Entry[]> {
		const dropped = () => DROPPED.make(job.of.id, this.desk.system, job.place);
		if (Date.now() > intendedAt + INTENT_HOLDS_MS) return [dropped()];
		const outcome = yield* orRefusal(write);
		if (!(outcome instanceof Refusal)) return outcome;
		return [...(outcome.isUncertain ? [] : [dropped()]), this.refused(job, outcome)];
	}

	private refused(job: Job, { message: reason, isPassing }: Refusal): Entry {
		const waitMs = MINUTE_MS * 4 ** (job.filing.refusal?.tries ?? 0);
		const retryAt = Date.now() + Math.min(waitMs, isPassing ? MAX_WAIT_MS.passing : MAX_WAIT_MS.lasting);
		return REFUSED.make(job.of.id, this.desk.system, {
			...job.place,
			reason,
			retryAt,
			untold: untoldOf(job),
		});
	}
}
