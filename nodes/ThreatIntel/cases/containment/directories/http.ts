import { Fault } from '../../../core/fault';
import { isRecord, parseJson, textOf, type Json, type JsonRecord } from '../../../core/json';
import { ask, type Task } from '../../task';

export const HTTP_STEPS = ['Call directory'];

const WAITS_BEFORE_RETRY_MS = [2000, 2000];

interface Reply {
	/** Zero if none came. */
	status: number;
	body?: Json;
	failure?: string;
}

/** Okta, Microsoft Graph and n8n each word a failure in a place of their own. */
function reasonIn(holder: Json | undefined): string | undefined {
	if (!isRecord(holder)) return textOf(holder);
	return reasonIn(holder.errorSummary ?? holder.message ?? holder.error);
}

function* call(request: JsonRecord, waitMs: number): Task<Reply> {
	const [reply = {}] = yield* ask('Call directory', [request], waitMs);
	const status = Number(reply.statusCode ?? 0);
	const body = parseJson(String(reply.data));
	if (status >= 200 && status < 300) return { status, body };
	return {
		status,
		failure: status ? `HTTP ${status}: ${reasonIn(body) ?? 'no reason'}` : (reasonIn(reply) ?? 'No reply'),
	};
}

/** The routes for users of a cloud directory. */
export class UsersApi {
	constructor(
		private readonly url: string,
		private readonly cure: string,
	) {}

	/** `pick` finds the records in the body, so that a proxy's page is never taken for "no admin role". */
	*get(
		path: string,
		pick: (body: Json | undefined) => Json | undefined,
		afterMs?: number,
	): Task<JsonRecord[]> {
		const { status, body, failure } = yield* this.send('GET', path, undefined, afterMs);
		if (failure) {
			const isAboutLogin = status === 400 || (status === 404 && !path.startsWith('?'));
			throw new Fault(isAboutLogin ? 'rejected' : 'unavailable', failure, this.cure);
		}
		const records = pick(body);
		if (Array.isArray(records) && records.every(isRecord)) return records;
		throw new Fault('unavailable', "The reply is not the directory's", this.cure);
	}

	/** Gives the reason if it is refused. */
	*write(method: string, path: string, body?: JsonRecord): Task<string | undefined> {
		return (yield* this.send(method, path, body)).failure;
	}

	private *send(method: string, path: string, body?: JsonRecord, afterMs = 0): Task<Reply> {
		const request = { method, url: `${this.url}${path}`, body: JSON.stringify(body ?? {}) };
		let reply: Reply = { status: 0 };
		for (const waitMs of [afterMs, ...WAITS_BEFORE_RETRY_MS]) {
			reply = yield* call(request, waitMs);
			if (reply.status !== 0 && reply.status !== 429 && reply.status < 500) break;
		}
		return reply;
	}
}

export const recordIn = (value: Json | undefined): JsonRecord => (isRecord(value) ? value : {});

export const pathOf = (id: string): string => `/${encodeURIComponent(id)}`;
