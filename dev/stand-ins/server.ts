import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenOnLoopback } from '../loopback';
import { Refusal, type Reply } from '../sandbox/http';

export interface Received {
	method: string;
	path: string;
	query: Record<string, string>;
	headers: IncomingHttpHeaders;
	body: string;
}

export interface StandIn {
	/** Everything that arrived, for the secret search. */
	readonly received: unknown[];
	/** What the real destination would have refused or cut short. */
	readonly refusals: string[];
	readonly port: number;
	/** The fixed addresses that it answers for, through the proxy. */
	readonly hosts?: string[];
	close(): Promise<void>;
}

export interface Outage {
	/** `unavailable` refuses the write. `replyLost` applies it and drops the connection. */
	type: 'unavailable' | 'replyLost';
	/** How many writes succeed first. */
	afterWrites?: number;
	/** How many writes it spoils. Without it, all until `recover`. */
	times?: number;
}

export const bodyOf = ({ body }: Reply): string =>
	typeof body === 'string' ? body : (JSON.stringify(body) ?? '');

export function demand(condition: unknown, complaint: string, status = 400): asserts condition {
	if (!condition) throw new Refusal(status, complaint);
}

export function demandLengths(fields: object, limits: Record<string, number>): void {
	for (const [name, limit] of Object.entries(limits)) {
		const { length } = String(Reflect.get(fields, name) ?? '');
		demand(length <= limit, `${name} has ${length} characters, and the limit is ${limit}`);
	}
}

/** A destination on loopback. A subclass gives its routes, and this class its log and its outages. */
export abstract class HttpStandIn implements StandIn {
	readonly received: Received[] = [];
	readonly refusals: string[] = [];
	port = 0;
	url = '';
	private outage?: Required<Outage>;
	private isDown = false;
	private limitedUntil = 0;
	private readonly server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
		const { pathname: path, searchParams } = new URL(`http://127.0.0.1${incoming.url}`);
		const { method = 'GET', headers } = incoming;
		const query = Object.fromEntries(searchParams);
		const reply = this.handle({ method, path, query, headers, body: await text(incoming) });
		if (!reply) return void response.destroy();
		response
			.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
			.end(bodyOf(reply));
	});

	async start(): Promise<this> {
		this.port = await listenOnLoopback(this.server);
		this.url = `http://127.0.0.1:${this.port}`;
		return this;
	}

	async close(): Promise<void> {
		this.server.close().closeAllConnections();
		await once(this.server, 'close');
	}

	fail(outage: Outage): void {
		this.outage = { afterWrites: 0, times: Infinity, ...outage };
	}

	/** Down for reads as well, from now on. */
	goDown(): void {
		this.isDown = true;
	}

	/** Answers every request with 429 for that long. */
	limitRate(seconds: number): void {
		this.limitedUntil = Date.now() + seconds * 1000;
	}

	recover(): void {
		this.limitedUntil = 0;
		this.outage = undefined;
		this.isDown = false;
	}

	protected abstract answer(request: Received): Reply;

	/** A refusal as the destination words it. */
	protected refuse({ reply }: Refusal): Reply {
		return reply;
	}

	protected isWrite({ method }: Received): boolean {
		return method !== 'GET';
	}

	/** Undefined where the connection drops. Tests without a socket call this themselves. */
	handle(request: Received): Reply | undefined {
		this.received.push(request);
		const seconds = Math.ceil((this.limitedUntil - Date.now()) / 1000);
		if (seconds > 0) return { status: 429, headers: { 'retry-after': String(seconds) }, body: {} };
		const fault = this.isDown ? 'unavailable' : this.faultFor(request);
		if (fault === 'unavailable') return { status: 503, body: { message: 'Down for maintenance' } };
		try {
			const reply = this.answer(request);
			return fault === 'replyLost' ? undefined : reply;
		} catch (error) {
			this.refusals.push(`${request.method} ${request.path}: ${String(error)}`);
			return error instanceof Refusal ? this.refuse(error) : { status: 500 };
		}
	}

	private faultFor(request: Received): Outage['type'] | undefined {
		const { outage } = this;
		if (!outage || !this.isWrite(request) || outage.afterWrites-- > 0) return undefined;
		return outage.times-- > 0 ? outage.type : undefined;
	}
}
