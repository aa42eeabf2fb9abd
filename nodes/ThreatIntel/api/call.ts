import type { JsonRecord } from '../core/json';
import type { Reply } from './errors';

export interface Call {
	method: 'GET' | 'POST' | 'PUT';
	path: string;
	query?: JsonRecord;
	body?: JsonRecord;
	/** Sent without the key. */
	isPublic?: boolean;
}

/** Sends one request once. It gives any status as a reply, and throws only faults. */
export type Transport = (call: Call, signal: AbortSignal) => Promise<Reply>;

export const REQUEST_TIMEOUT_MS = 60_000;
