import { Fault } from '../../core/fault';
import { DAY_MS } from '../../core/time';
import type { Case, CaseFinding } from '../case';
import { digestOf, randomKey, type Entry } from '../entry';
import type { Queue } from '../queue';
import type { Task } from '../task';
import { unless, type Account, type Directory } from './directories/directory';
import { ASKED, CHECKED, following, isHomeOf, latestByLeak, outcomeOf, SETTLED, standingIn } from './entries';
import type { Asked, Matter } from './entries';
import { leaksOf, type Leak } from './leaks';
import type { Settings } from './settings';

const PROBE_LOGIN = 'threat-intel-check';

/** A request that has not ended, with what its first case holds about it. */
export interface Request {
	asked: Entry<Asked>;
	answer?: Entry;
	intent?: Entry;
	mailedAt?: number;
}

/** What the cases of one run hold for one directory. */
export class Casework {
	/** Why an account had to be left for the next run. */
	setback?: Fault;

	constructor(
		readonly queue: Queue,
		readonly directory: Directory,
		readonly settings: Settings,
		public cases: Case[] = [],
	) {}

	readonly isOurs = ({ data }: Entry<Matter>): boolean => data.directory === this.directory.name;

	/** What a `not found` depends on. */
	get scope(): string {
		return digestOf(this.directory.address, this.settings.windowsDomain);
	}

	/** One directory may close a case before another has had its turn. A file that is new leaves older ones be. */
	private isSettledByContainment(one: Case, { key, state, changedAt }: CaseFinding): boolean {
		const isRecent = changedAt > Number(this.queue.notes.firstRunAt) - DAY_MS;
		return (
			state === 'settled' &&
			isRecent &&
			SETTLED.in(one.entries).some(({ data }) => data.settles.includes(key))
		);
	}

	leaksIn(one: Case): Leak[] {
		const findings = one.findings.filter(
			(finding) => finding.state === 'open' || this.isSettledByContainment(one, finding),
		);
		return findings.flatMap((finding) => leaksOf(finding, this.settings));
	}

	/** Those that nothing covers yet. A dry run covers only while it lasts, and a search only with the same settings. */
	newLeaksIn(one: Case): Leak[] {
		const isVoid = (entry: Entry) => {
			const { isDryRun, scope = this.scope } = CHECKED.is(entry) ? entry.data : {};
			return (isDryRun && !this.settings.isDryRun) || scope !== this.scope;
		};
		const standing = standingIn(one).filter((entry) => this.isOurs(entry) && !isVoid(entry));
		const covered = new Set(standing.flatMap(({ data }) => data.leaks));
		return this.leaksIn(one).filter(({ key }) => !covered.has(key));
	}

	/** Those of its leaks that still matter. */
	leaksOf({ asked: { data } }: Request): Leak[] {
		const cases = this.cases.filter(({ id }) => data.caseIds.includes(id));
		return cases.flatMap((one) => this.leaksIn(one)).filter(({ key }) => data.leaks.includes(key));
	}

	/** An account's leaks that an earlier request left at risk. */
	leftAtRisk({ name }: Account): Leak[] {
		const isLeft = (entry: Entry<Matter>) =>
			this.isOurs(entry) &&
			entry.data.name === name &&
			['unanswered', 'partly', 'failed'].includes(outcomeOf(entry) ?? '');
		return this.cases.flatMap((one) => {
			if (!one.entries.some(ASKED.is)) return [];
			const latest = latestByLeak(one);
			return this.leaksIn(one).filter(({ key }) => latest.get(key)?.some(isLeft));
		});
	}

	requestsIn(one: Case): Request[] {
		const live = ASKED.in(standingIn(one)).filter((asked) => this.isOurs(asked) && isHomeOf(one, asked));
		return live.map((asked) => ({
			asked,
			answer: following(one, 'answer', asked),
			intent: following(one, 'intent', asked),
			mailedAt: following(one, 'mail', asked)?.at,
		}));
	}

	get requests(): Request[] {
		return this.cases.flatMap((one) => this.requestsIn(one));
	}

	/** An entry for each case of a matter, all with one key. */
	entriesOn<Data extends Matter>(
		type: { make(caseId: string, actor: string, data: Data, options: { key: string }): Entry<Data> },
		data: Data,
		key = randomKey(),
	): Array<Entry<Data>> {
		return data.caseIds.map((caseId) => type.make(caseId, this.directory.name, data, { key }));
	}

	/** Throws if the directory is down. */
	*probe(): Task {
		yield* unless('rejected', this.directory.search(PROBE_LOGIN));
	}

	/** Gives the fault `rejected`, and undefined if the directory fails for this account alone, which must hold no other back. */
	*forOneAccount<Result>(task: Task<Result>): Task<Result | Fault | undefined> {
		const result = yield* unless('unavailable', unless('rejected', task));
		if (!(result instanceof Fault) || result.code === 'rejected') return result;
		yield* this.probe();
		this.setback = result;
		return undefined;
	}

	*append(entries: Entry[]): Task {
		yield* this.queue.append(entries);
		const changed = new Set(entries.map(({ caseId }) => caseId));
		this.cases = this.cases.map((one) => (changed.has(one.id) ? this.queue.current(one) : one));
	}
}
