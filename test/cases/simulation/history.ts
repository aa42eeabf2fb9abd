import assert from 'node:assert/strict';
import { Random } from '../../../dev/sandbox/random';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { DAY_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { SYSTEM_NAMES, TicketFile } from '../ticket-file';
import { Subject } from './subject';

const EVENTS = 60;
/** The node "Request" gives up after 30 seconds. Any other step may stall for longer than a lease. */
const LONGEST_REQUEST_MS = 30_000;

/** One seeded history of findings, faults, people and overlapping runs, in its own time. */
class History {
	now = Date.UTC(2026, 5, 30, 22);
	private readonly random: Random;
	private readonly file: TicketFile;
	private readonly subjects = [
		new Subject('ann', 'leak'),
		new Subject('bob', 'leak'),
		new Subject('shop', 'flaw'),
		new Subject('wiki', 'flapping'),
	];
	private readonly firstDescriptions: string[] = [];
	private runs = [];

	constructor(
		seed: number,
		private readonly counts: Record<string, number>,
	) {
		this.random = new Random(Math.imul(seed, 2_654_435_761) >>> 0);
		this.file = new TicketFile(SYSTEM_NAMES[seed % SYSTEM_NAMES.length]);
		this.file.desk.searchLagMs = this.random.pick([0, 5000, 8 * MINUTE_MS]);
		this.file.policy.ticketsPerHour = this.random.pick([2, 100]);
	}

	play(): void {
		const { desk, tables } = this.file;
		const { random } = this;
		const events: Array<[weight: number, name: string, happen: () => unknown]> = [
			[6, 'findings', () => this.find()],
			[
				1,
				'repeats',
				() =>
					tables.append(
						tables
							.entries()
							.filter(({ type }) => type === 'found')
							.slice(-2),
					),
			],
			[5, 'runs', () => this.advance(this.start(), Infinity)],
			[3, 'overlaps', () => this.advance(this.start(), random.below(16))],
			[4, 'steps', () => this.runs.length > 0 && this.advance(random.pick(this.runs), random.below(8))],
			[1, 'crashes', () => this.runs.length > 0 && this.lose(this.runs.shift())],
			[4, 'waits', () => this.wait(random.pick([1, 1, 6, 20]) * MINUTE_MS)],
			[3, 'people', () => random.pick(this.subjects).act(desk, random)],
			[
				3,
				'lostReplies',
				() => desk.fail({ type: 'replyLost', afterWrites: random.below(3), times: 1 + random.below(2) }),
			],
			[1, 'outages', () => (random.below(2) ? desk.goDown() : desk.fail({ type: 'unavailable' }))],
			[1, 'refusals', () => (desk.refusesTitles = new RegExp(random.pick(this.subjects).name))],
			[1, 'fullTables', () => (tables.isFull = random.below(2) === 0)],
			[1, 'clearedMemories', () => this.runs.length === 0 && tables.clear('memory')],
			[4, 'recoveries', () => this.recover()],
		];
		const lots = events.flatMap((event) => Array(event[0]).fill(event));
		for (let count = 0; count < EVENTS; count++) {
			const [, name, happen] = random.pick(lots);
			this.wait(1000);
			if (happen() !== false) this.count(name);
		}
		this.settle();
		const tickets = desk
			.tickets()
			.map((ticket, index) => ({ ...ticket, firstDescription: this.firstDescriptions[index] }));
		for (const subject of this.subjects) this.count(`${subject.check(tickets)}Cases`);
	}

	private count(name: string): void {
		this.counts[name] = (this.counts[name] ?? 0) + 1;
	}

	/** As on PostgreSQL, a row may become visible after later ones. */
	private find(): void {
		const subject = this.random.pick(this.subjects);
		const [row] = this.file.tables.append(subject.change(this.random));
		if (subject.type === 'leak' && this.random.below(4) === 0) row.isUncommitted = true;
	}

	private start() {
		const task = this.file.start();
		const run = { task, state: task.next(), since: this.now, crossed: new Set<Subject>() };
		this.runs.push(run);
		return run;
	}

	private lose({ crossed }): void {
		for (const subject of crossed) subject.isInDoubt = true;
	}

	private advance(run, steps: number, goesOn = () => true): void {
		for (let done = 0; done < steps && this.runs.includes(run) && goesOn(); done++) {
			run.since = this.now += 1000;
			const replies =
				run.state.value.to === 'Request' ? this.request(run) : this.file.tables.answer(run.state.value);
			try {
				run.state = run.task.next(replies);
			} catch (error) {
				assert.ok(error instanceof Fault, error);
				this.lose(run);
				run.state = { done: true };
			}
			if (run.state.done) this.runs = this.runs.filter((other) => other !== run);
		}
	}

	/** Notes each new ticket's description, and each comment that lands on a ticket which a person has just closed. */
	private request(run) {
		const before = this.file.desk.tickets();
		const replies = this.file.tables.answer(run.state.value);
		this.file.desk.tickets().forEach(({ title, description, isOpen, comments }, index) => {
			this.firstDescriptions[index] ??= description;
			if (!isOpen && comments.length > before[index].comments.length)
				run.crossed.add(this.subjects.find(({ name }) => title.includes(name)));
		});
		if (replies.some(({ error }) => error)) this.lose(run);
		return replies;
	}

	private wait(ms: number): void {
		for (const run of this.runs) {
			if (this.now + ms > run.since + LONGEST_REQUEST_MS)
				this.advance(run, Infinity, () => run.state.value.to === 'Request');
			if (ms > MINUTE_MS) this.lose(run);
		}
		for (const row of this.file.tables.rows())
			if (this.now + ms > Date.parse(row.createdAt) + 2 * MINUTE_MS) delete row.isUncommitted;
		this.now += ms;
	}

	private recover(): void {
		this.file.desk.recover();
		this.file.desk.refusesTitles = undefined;
		this.file.tables.isFull = false;
	}

	/** All is well again, and nobody presses Retry. The last run must find nothing to write. */
	private settle(): void {
		this.recover();
		for (const run of this.runs) this.advance(run, Infinity);
		for (const ms of [DAY_MS, MINUTE_MS, MINUTE_MS, 61 * MINUTE_MS, MINUTE_MS, 61 * MINUTE_MS, MINUTE_MS]) {
			this.wait(ms);
			this.advance(this.start(), Infinity);
		}
		const entries = this.file.tables.rows().length;
		this.file.tables.clear('memory');
		this.advance(this.start(), Infinity);
		assert.equal(this.file.tables.rows().length, entries, 'a run with a rebuilt memory wrote to the log');
	}

	/** For a failure's message. */
	trace(): string {
		const lines = this.file.tables
			.entries()
			.map(({ caseId, at, type, data }) =>
				[
					caseId.slice(0, 4),
					new Date(at).toISOString().slice(11, 19),
					type,
					data.title ?? JSON.stringify(data),
				].join(' '),
			);
		return lines.join('\n');
	}
}

/** Gives how often each kind of event happened, and each kind of ending was checked. */
export function playHistories(count: number, firstSeed = 1): Record<string, number> {
	const counts = {};
	const realNow = Date.now;
	for (let seed = firstSeed; seed < firstSeed + count; seed++) {
		const history = new History(seed, counts);
		Date.now = () => history.now;
		try {
			history.play();
		} catch (error) {
			throw new Error(`Seed ${seed}: ${error.message}\n${history.trace()}`, { cause: error });
		} finally {
			Date.now = realNow;
		}
	}
	return counts;
}
