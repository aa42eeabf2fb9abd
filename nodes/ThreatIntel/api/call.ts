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

/** A reply that has come in whole. Its body is parsed later, so that the next request need not wait for that. */
export interface Received {
	status: number;
	parse(): Reply;
}

/** Sends one request once. It gives any status as a reply, and throws only faults. */
export type Transport = (call: Call, signal: AbortSignal) => Promise<Received>;

export const REQUEST_TIMEOUT_MS = 60_000;
/** A longer `Retry-After` is not waited out, but handed to the caller. */
export const LONGEST_WAIT_MS = 65_000;

export type Sleep = (ms: number) => Promise<void>;

/** n8n's `sleep` cannot be aborted, so a wait goes in slices. */
export const SLEEP_SLICE_MS = 250;
