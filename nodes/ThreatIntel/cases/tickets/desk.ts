import { isRecord, parseJson, textOf, type Json } from '../../core/json';
import { oneLine } from '../../core/text';
import type { TextFormat } from '../../findings/formats';
import type { Priority } from '../../findings/priorityTable';
import { ask, type Task } from '../task';
import type { Closing, TicketLink } from './entries';
import type { Destination } from './routes';

/** What stands on all our tickets, as a label or as their source. */
export const OURS = 'threat-intel';

export interface Content {
	title: string;
	description: string;
	priority: Priority;
	dueAt: number;
	kind: string;
	labels: string[];
}

/** A ticket as it is now. */
export interface Seen extends TicketLink {
	title: string;
	/** Undefined where the settings do not know its level. */
	priority?: Priority;
	closed?: {
		how: Closing;
		/** The status or resolution, in the system's words. */
		as: string;
		at?: number;
		by?: string;
		/** Whether the workflow closes tickets this way too. */
		mayBeOurs: boolean;
		isFinal?: boolean;
	};
}

/** A ticket system. Any request may end in a `Refusal`. */
export interface Desk {
	system: string;
	format: TextFormat;
	/**
	 * Whether each of our tickets that has changed in that many minutes, or ever, is open. By ID. A run starts with
	 * this, so it must fail unless the system is up and knows the credential.
	 */
	changed(minutes?: number): Task<Map<string, boolean>>;
	/** The IDs of the tickets with one of these marks, newest first. A new ticket may be missing for a while. */
	find(marks: string[]): Task<string[]>;
	/** Undefined if it was deleted. `where` is the place for its successor. */
	read(id: string, where: Destination): Task<Seen | undefined>;
	/** Its description and comments. */
	texts(id: string): Task<string>;
	/** `serial` counts the earlier tickets with that mark. */
	create(content: Content, where: Destination & { mark: string; serial: number }): Task<TicketLink>;
	edit(id: string, changes: Partial<Content>): Task;
	comment(id: string, text: string): Task;
	/** These two give false if the ticket's status has no way there. */
	reopen(id: string): Task<boolean>;
	close(id: string): Task<boolean>;
}

const MAX_REASON_LENGTH = 300;

export class Refusal extends Error {
	/** Without a status, no proper reply came. */
	constructor(
		reason: string,
		readonly status?: number,
		readonly body?: Json,
	) {
		super(oneLine(reason, MAX_REASON_LENGTH));
	}

	/** Whether the fault is the system's, and not this ticket's. */
	get isPassing(): boolean {
		return this.status === undefined || this.status === 429 || this.status >= 500;
	}

	/** Whether a write may have happened all the same. */
	get isUncertain(): boolean {
		return this.isPassing && this.status !== 429 && this.status !== 503;
	}
}

/** The words of an error's body, wherever a system puts them. */
function wordsIn(value: Json | undefined, name = ''): string[] {
	if (Array.isArray(value)) return value.flatMap((inner) => wordsIn(inner));
	if (isRecord(value)) return Object.entries(value).flatMap(([field, inner]) => wordsIn(inner, field));
	const text = textOf(value);
	if (!text || name === 'status' || name === 'type') return [];
	return ['', 'message', 'detail'].includes(name) ? [text] : [`${name}: ${text}`];
}

/** The failure that a node reports in place of its result. */
export const refusalOf = (error: Json | undefined): Refusal =>
	new Refusal(textOf(isRecord(error) ? error.message : error) ?? 'No reply');

/** Through the node "Request". The reply's shape is taken on trust: one that differs fails its own case only. */
export function* request<Reply = unknown>(method: string, url: string, body?: object): Task<Reply> {
	const item = { method, url, body: JSON.stringify(body ?? {}) };
	const [{ statusCode: status, data, error } = {}] = yield* ask('Request', [item]);
	if (typeof status !== 'number') throw refusalOf(error);
	const reply = parseJson(textOf(data) ?? '{}');
	if (status >= 300) throw new Refusal([`HTTP ${status}`, ...wordsIn(reply)].join('. '), status, reply);
	if (typeof reply !== 'object')
		throw new Refusal('The reply is no JSON, as that of a sign-in or maintenance page');
	return reply as Reply;
}

/** Runs a task, and hands back its failure in place of throwing it. */
export function* orRefusal<Result>(task: Task<Result>): Task<Result | Refusal> {
	try {
		return yield* task;
	} catch (error) {
		return error instanceof Refusal ? error : new Refusal(`The reply was not understood: ${String(error)}`);
	}
}

export function* unlessMissing<Result>(task: Task<Result>): Task<Result | undefined> {
	const result = yield* orRefusal(task);
	if (!(result instanceof Refusal)) return result;
	if (result.status === 404) return undefined;
	throw result;
}

const plain = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a status is in a list of the settings, however it is spelled there. */
export const isAmong = (names: string[], name: string | undefined): boolean =>
	name !== undefined && names.some((one) => plain(one) === plain(name));

export function closingOf(wontDo: string[], ...names: Array<string | undefined>): Closing {
	if (names.some((name) => isAmong(['False positive'], name))) return 'falsePositive';
	return names.some((name) => isAmong(wontDo, name)) ? 'wontDo' : 'done';
}
