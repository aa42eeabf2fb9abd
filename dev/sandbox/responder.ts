import type { FaultEffect, Faults } from './faults';
import type { ApiRequest, Reply } from './http';
import { createRateLimit } from './rate-limit';
import { createRouter } from './router';
import type { Service } from './service';

export interface LoggedRequest extends ApiRequest {
	/** Sent as `x-request-id`. */
	id: string;
	/** Absent until a reply is sent, and for good after a reset or a hang. */
	status?: number;
	/** Milliseconds since the epoch. */
	startedAt: number;
	endedAt?: number;
}

/** What is to happen on the wire. */
export type Outcome =
	| { type: 'whole' | 'cutOff'; status: number; headers: Record<string, string>; body: Buffer }
	| { type: 'reset' | 'hang' };

export type Responder = (arrival: ApiRequest) => { request: LoggedRequest; outcome: Promise<Outcome> };

const SIGN_IN_PAGE = '<!doctype html><html><head><title>Sign in</title></head><body>Sign in</body></html>';
const ERRORS_IN_200 = {
	status: { status: 'error', message: 'The index is offline', data: [] },
	errors: { errors: [{ message: 'The index is offline' }], data: [] },
};

function toOutcome(request: LoggedRequest, reply: Reply, type: 'whole' | 'cutOff' = 'whole'): Outcome {
	const body = Buffer.from(typeof reply.body === 'string' ? reply.body : (JSON.stringify(reply.body) ?? ''));
	request.status = reply.status;
	request.endedAt = Date.now();
	const headers = {
		'content-type': 'application/json; charset=utf-8',
		'content-length': String(body.length),
		'x-request-id': request.id,
		...reply.headers,
	};
	return { type, status: reply.status, headers, body };
}

function deliver(request: LoggedRequest, answer: () => Reply, fault?: FaultEffect): Outcome {
	const reply = (content: Reply) => toOutcome(request, content);
	switch (fault?.type) {
		case undefined:
			return reply(answer());
		case 'status':
			return reply({ body: { error: `Injected status ${fault.status}` }, ...fault });
		case 'errorIn200':
			return reply({ status: 200, body: ERRORS_IN_200[fault.field ?? 'status'] });
		case 'redirect':
			return reply({ status: fault.status ?? 302, headers: { location: fault.location } });
		case 'html':
			return reply({ status: 200, headers: { 'content-type': 'text/html' }, body: SIGN_IN_PAGE });
		case 'cutOff':
			return toOutcome(request, answer(), 'cutOff');
		case 'resetAfterWrite':
			answer();
			return { type: 'reset' };
		case 'reset':
		case 'hang':
			return { type: fault.type };
	}
}

/** What happens around the routes, with no socket: the log, the path prefix, the rate limit, latency and faults. */
export function createResponder(
	service: Service,
	faults: Faults,
	log: LoggedRequest[],
	sleep: (ms: number) => Promise<unknown>,
): Responder {
	const { settings } = service;
	const route = createRouter(service);
	const refusalAt = createRateLimit(settings);
	let requestCount = 0;

	async function respond(request: LoggedRequest, isBelowPrefix: boolean): Promise<Outcome> {
		if (settings.transitMs) await sleep(settings.transitMs());
		const refusal = refusalAt(Date.now());
		if (refusal) return toOutcome(request, refusal);
		const fault = faults.take(request);
		if (settings.latencyMs > 0) await sleep(settings.latencyMs);
		settings.beforeAnswer?.(request);
		const answer = () => (isBelowPrefix ? route(request) : { status: 404, body: { error: 'No such route' } });
		return deliver(request, answer, fault);
	}

	return (arrival) => {
		const isBelowPrefix = arrival.path.startsWith(`${settings.pathPrefix}/`);
		const path = isBelowPrefix ? arrival.path.slice(settings.pathPrefix.length) : arrival.path;
		const request: LoggedRequest = { ...arrival, id: `req-${++requestCount}`, path, startedAt: Date.now() };
		log.push(request);
		return { request, outcome: respond(request, isBelowPrefix) };
	};
}
