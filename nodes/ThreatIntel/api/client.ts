import { attempt, Fault } from '../core/fault';
import { createGate, type Gate } from '../core/gate';
import type { Account } from './account';
import {
	LONGEST_WAIT_MS,
	REQUEST_TIMEOUT_MS,
	SLEEP_SLICE_MS,
	type Call,
	type Received,
	type Transport,
} from './call';
import { faultOfReply, stopped, type Reply } from './errors';
import type { ListKey } from './learnedLimit';
import { connectionFault } from './network';

export interface ClientOptions {
	concurrency: number;
	/** How long all requests together may take. */
	budgetMs?: number;
	cancelSignal?: AbortSignal;
}

/** How requests reach the service, and which account and node they count against. */
export interface Line {
	transport: Transport;
	account: Account;
	caller: string;
	requestsPerMinute?: number;
}

/** The limiter spaces out the tries after a 429, and twelve of them outlast a limit by the minute. */
const MAX_TRIES = { rateLimited: 12, unavailable: 4 };
const FIRST_BACKOFF_MS = 400;
const MAX_REMEMBERED_LISTS = 10_000;

const listOf = ({ path, query }: Omit<Call, 'method'>): ListKey => [
	path,
	JSON.stringify({ ...query, page: undefined }),
];

/** The one way to the service: it limits, retries and stops the requests of a run. */
export class Client {
	readonly concurrency: number;
	private readonly gate: Gate;
	private readonly handOver = createGate(1);
	private readonly underWay = new Set<AbortController>();
	private readonly budgetMs: number;
	private readonly deadline: number;
	private isClosed = false;

	constructor(
		private readonly line: Line,
		private readonly options: ClientOptions,
	) {
		this.concurrency = options.concurrency;
		this.gate = createGate(options.concurrency);
		this.budgetMs = options.budgetMs ?? Infinity;
		this.deadline = performance.now() + this.budgetMs;
		options.cancelSignal?.addEventListener('abort', this.close);
	}

	get isStopped(): boolean {
		return this.isClosed || this.options.cancelSignal?.aborted === true || performance.now() >= this.deadline;
	}

	/** What the process remembers of a list's length. */
	lengthOf(path: string, query: Call['query']): { pages?: number } {
		const { lengths } = this.line.account;
		const key = listOf({ path, query }).join();
		if (lengths.size > MAX_REMEMBERED_LISTS) lengths.clear();
		const length = lengths.get(key) ?? {};
		lengths.set(key, length);
		return length;
	}

	/** Ends all requests, among them pages that were fetched ahead and are no longer wanted. */
	readonly close = (): void => {
		this.isClosed = true;
		this.options.cancelSignal?.removeEventListener('abort', this.close);
		for (const request of this.underWay) request.abort(stopped());
		this.line.account.limiter.serve();
	};

	/** Runs a task that may use only a share of the time, so that its trouble leaves time for the rest. */
	async withShareOfTime<T>(share: number, task: (client: Client) => Promise<T>): Promise<T> {
		return await this.within(this.budgetMs * share, task);
	}

	async within<T>(budgetMs: number, task: (client: Client) => Promise<T>): Promise<T> {
		const client = new Client(this.line, { ...this.options, budgetMs });
		return await task(client).finally(client.close);
	}

	/** Gives a successful reply or throws a fault. Once `unwanted` is aborted, nothing more is sent for it. */
	async request(call: Call, unwanted?: AbortSignal): Promise<Reply> {
		const isWithdrawn = () => this.isStopped || unwanted?.aborted === true;
		const tries = { rateLimited: 0, unavailable: 0 };
		let former: Fault | undefined;
		for (;;) {
			const { received, wasSent } = await this.gate(async () => await this.tryOnce(call, isWithdrawn));
			const outcome = received instanceof Fault ? received : await this.parseInTurn(received);
			if (!(outcome instanceof Fault)) return outcome;
			// What went wrong before says more than that there was no time for another try.
			if (!wasSent || (outcome.code === 'stopped' && call.method === 'GET')) throw former ?? outcome;
			const wait = this.waitBeforeRetry(call, outcome, tries);
			if (wait === undefined) throw call.method === 'GET' ? outcome : warnIfApplied(outcome);
			former = outcome;
			await this.pause(wait);
		}
	}

	/** One reply per turn of the event loop, or the next requests could not connect until all were worked through. */
	private async parseInTurn({ parse }: Received): Promise<Reply | Fault> {
		await this.handOver(async () => await this.line.account.sleep(0));
		return await attempt(parse);
	}

	private async tryOnce(
		call: Call,
		isWithdrawn: () => boolean,
	): Promise<{ received: Received | Fault; wasSent: boolean }> {
		const { account, caller, requestsPerMinute } = this.line;
		const list = listOf(call);
		for (let hold; !isWithdrawn() && (hold = account.holds.on(list));) {
			const waitMs = hold.details.retryAfterMs ?? 0;
			if (!this.canWait(waitMs)) return { received: hold, wasSent: false };
			await this.pause(waitMs);
		}
		const timeLeftMs = () => this.deadline - performance.now();
		const turn = await account.limiter.turnFor({ caller, list, requestsPerMinute, timeLeftMs, isWithdrawn });
		if (turn instanceof Fault) return { received: turn, wasSent: false };

		const received = await attempt(async () => {
			const reply = await this.sendInTime(call);
			return reply.status < 300 ? reply : faultOfReply(reply.parse());
		});
		const fault = received instanceof Fault ? received : undefined;
		if (fault) account.holds.note(list, fault);
		turn(fault);
		return { received, wasSent: true };
	}

	/** n8n's own timeout ends at the headers, and would let a trickling body outlast a poll. */
	private async sendInTime(call: Call): Promise<Received> {
		if (this.isClosed) throw stopped();
		const allowedMs = Math.max(0, Math.ceil(Math.min(REQUEST_TIMEOUT_MS, this.deadline - performance.now())));
		// A request sent late in the budget had no fair chance, so its end is not the service's fault.
		const hadFairChance = allowedMs >= Math.min(REQUEST_TIMEOUT_MS, this.budgetMs / 2);
		const request = new AbortController();
		const timeout = AbortSignal.timeout(allowedMs);
		const onTimeout = () =>
			request.abort(
				hadFairChance ? connectionFault(`no answer in ${Math.ceil(allowedMs / 1000)} s`) : stopped(),
			);
		const aborted = new Promise<never>((_, reject) =>
			request.signal.addEventListener('abort', () => reject(request.signal.reason)),
		);
		timeout.addEventListener('abort', onTimeout);
		this.underWay.add(request);
		try {
			return await Promise.race([aborted, this.line.transport(call, request.signal)]);
		} finally {
			timeout.removeEventListener('abort', onTimeout);
			this.underWay.delete(request);
		}
	}

	private waitBeforeRetry(
		{ method }: Call,
		{ code, details }: Fault,
		tries: typeof MAX_TRIES,
	): number | undefined {
		// Only a 429 proves that a write was not applied.
		const isSafe = code === 'rateLimited' || (code === 'unavailable' && method === 'GET');
		if (!isSafe || ++tries[code] >= MAX_TRIES[code]) return undefined;
		const backoff = code === 'rateLimited' ? 0 : FIRST_BACKOFF_MS * 2 ** (tries[code] - 1);
		const wait = Math.max(details.retryAfterMs ?? 0, backoff * (0.5 + Math.random() / 2));
		return this.canWait(wait) ? wait : undefined;
	}

	private canWait(ms: number): boolean {
		return ms <= LONGEST_WAIT_MS && performance.now() + ms < this.deadline;
	}

	private async pause(ms: number): Promise<void> {
		const until = performance.now() + ms;
		while (!this.isStopped && performance.now() < until) {
			await this.line.account.sleep(Math.ceil(Math.min(SLEEP_SLICE_MS, until - performance.now())));
		}
	}
}

function warnIfApplied(fault: Fault): Fault {
	if (fault.code !== 'unavailable' && fault.code !== 'unreadable') return fault;
	const cure = `The change may have been applied, so it was not sent again: check before you repeat it. ${fault.cure}`;
	return new Fault(fault.code, fault.message, cure, fault.details);
}
