// What Okta and Entra ID have in common.
import type { IHttpRequestMethods } from 'n8n-workflow';
import { attempt, Fault } from '../../../../nodes/ThreatIntel/core/fault';
import { isRecord, type Json, type JsonRecord } from '../../../../nodes/ThreatIntel/core/json';
import { HttpClient, type HttpOptions, type HttpTarget, type Login } from '../../http';

export const recordIn = (value: Json | undefined): JsonRecord => (isRecord(value) ? value : {});

export const instantOf = (text: unknown): number | undefined => Date.parse(String(text)) || undefined;

export class CloudApi {
	private readonly http: HttpClient;

	/** `accessCure` says which rights the credential needs. */
	constructor(
		login: Login,
		private readonly target: HttpTarget,
		private readonly accessCure: string,
	) {
		this.http = new HttpClient(login, target);
	}

	/** `pick` finds the records in the body, so that a gateway's reply is never taken for "no admin role". */
	async list(
		path: string,
		query: HttpOptions['query'],
		pick: (body: Json) => Json | undefined,
	): Promise<JsonRecord[]> {
		const records = pick(await this.get(path, query));
		if (Array.isArray(records) && records.every(isRecord)) return records;
		throw this.strangeReply();
	}

	async user(path: string, query?: HttpOptions['query']): Promise<JsonRecord> {
		const user = await attempt(async () => recordIn(await this.get(path, query)));
		if (user instanceof Fault)
			throw user.code === 'notFound' ? new Fault('rejected', 'The account was deleted', user.cure) : user;
		if (!user.id) throw this.strangeReply();
		return user;
	}

	/** Gives the reason if it is refused. */
	async write(method: IHttpRequestMethods, path: string, options?: HttpOptions): Promise<string | undefined> {
		const fault = await attempt(async () => await this.http.request(method, path, options));
		if (!(fault instanceof Fault)) return undefined;
		if (['scope', 'notFound', 'rejected'].includes(fault.code)) return fault.message;
		throw fault;
	}

	private async get(path: string, query?: HttpOptions['query']): Promise<Json> {
		const body = await attempt(async () => await this.http.request('GET', path, { query }));
		if (!(body instanceof Fault)) return body;
		const isAboutAccess = body.details.status === 401 || body.details.status === 403;
		throw isAboutAccess ? new Fault(body.code, body.message, this.accessCure) : body;
	}

	private strangeReply(): Fault {
		return new Fault(
			'unavailable',
			`The reply is not ${this.target.system}'s`,
			'Check its address, and any proxy.',
		);
	}
}
