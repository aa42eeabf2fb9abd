import { sleep } from 'n8n-workflow';
import { connectionFault, faultOfReply, type Reply } from './errors';
import { attempt, Fault } from '../core/fault';
import { createGate, type Gate } from '../core/gate';
import { Pace } from './pace';
import { REQUEST_TIMEOUT_MS, type Call, type Transport } from './call';

export interface ClientOptions {
	concurrency: number;
	/** How long all requests together may take. */
	budgetMs?: number;
	cancelSignal?: AbortSignal;
}

const MAX_TRIES = { rateLimited: 6, unavailable: 4 };
const FIRST_BACKOFF_MS = 400;
const LONGEST_WAIT_MS = 60_000;
/** n8n's `sleep` cannot be aborted, so a wait goes in slices. */
const SLEEP_SLICE_MS = 100;

const stopped = () => new Fault('stopped', 'The run ended before the request was answered', 'Run it again.');

/** The one way to the service: it limits, paces, retries and stops the requests of a run. */
export class Client {
	readonly concurrency: number;
	private readonly gate: Gate;
	private readonly handOver = createGate(1);
	private readonly pace = new Pace();
	private readonly underWay = new Set<AbortController>();
	private readonly budgetMs: number;
	private readonly deadline: number;
	private isClosed = false;

	constructor(
		private readonly transport: Transport,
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

	/** Ends all requests, among them pages that were fetched ahead and are no longer wanted. */
	readonly close = (): void => {
		this.isClosed = true;
		this.options.cancelSignal?.removeEventListener('abort', this.close);
		for (const request of this.underWay) request.abort(stopped());
	};

	/** Runs a task that may use only a share of the time, so that its trouble leaves time for the rest. */
	async withShareOfTime<T>(share: number, task: (client: Client) => Promise<T>): Promise<T> {
		const client = new Client(this.transport, { ...this.options, budgetMs: this.budgetMs * share });
		return await task(client).finally(client.close);
	}

	/** Gives a successful reply or throws a fault. */
	async request(call: Call): Promise<Reply> {
		for (let tries = 1; ; tries++) {
			const outcome = await this.gate(async () => await this.tryOnce(call, tries));
			if (!(outcome instanceof Fault)) return outcome;
			const wait = this.waitBeforeRetry(call, outcome, tries);
			if (wait === undefined) throw call.method === 'GET' ? outcome : warnIfApplied(outcome);
			await this.pause(wait);
			if (this.isStopped) throw outcome;
		}
	}

	private async tryOnce(call: Call, tries: number): Promise<Reply | Fault> {
		let wait: number;
		while (!this.isStopped && (wait = this.pace.claim(performance.now())) > 0) await this.pause(wait);
		if (this.isStopped) return stopped();

		const sentAt = performance.now();
		const reply = await attempt(async () => await this.sendInTime(call));
		if (reply instanceof Fault) return reply;
		const now = performance.now();
		if (reply.status < 300) {
			this.pace.accept(now);
			// One reply per turn of the event loop, or the next requests could not connect until all were worked through.
			await this.handOver(async () => await sleep(0));
			return reply;
		}
		const fault = faultOfReply(reply);
		if (fault.code === 'rateLimited') {
			// One route that is refused again and again must not grind the others to a halt.
			const pauseMs = fault.details.retryAfterMs ?? (tries === 1 ? FIRST_BACKOFF_MS * 2 : 0);
			if (this.canWait(pauseMs)) this.pace.pauseUntil(now + pauseMs);
			if (tries === 1) this.pace.slowDown(sentAt, now);
		}
		return fault;
	}

	/** n8n's own timeout ends at the headers, and would let a trickling body outlast a poll. */
	private async sendInTime(call: Call): Promise<Reply> {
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
			return await Promise.race([aborted, this.transport(call, request.signal)]);
		} finally {
			timeout.removeEventListener('abort', onTimeout);
			this.underWay.delete(request);
		}
	}

	private waitBeforeRetry({ method }: Call, { code, details }: Fault, tries: number): number | undefined {
		// Only a 429 proves that a write was not applied.
		const isSafe = code === 'rateLimited' || (code === 'unavailable' && method === 'GET');
		if (!isSafe || tries >= MAX_TRIES[code]) return undefined;
		const backoff = FIRST_BACKOFF_MS * 2 ** (tries - 1) * (0.5 + Math.random() / 2);
		const wait = Math.max(details.retryAfterMs ?? 0, backoff);
		return this.canWait(wait) ? wait : undefined;
	}

	private canWait(ms: number): boolean {
		return ms <= LONGEST_WAIT_MS && performance.now() + ms < this.deadline;
	}

	private async pause(ms: number): Promise<void> {
		const until = performance.now() + ms;
		while (!this.isStopped && performance.now() < until) {
			await sleep(Math.min(SLEEP_SLICE_MS, until - performance.now()));
		}
	}
}

function warnIfApplied(fault: Fault): Fault {
	if (fault.code !== 'unavailable' && fault.code !== 'unreadable') return fault;
	const cure = `The change may have been applied, so it was not sent again: check before you repeat it. ${fault.cure}`;
	return new Fault(fault.code, fault.message, cure, fault.details);
}
