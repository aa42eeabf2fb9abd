export type FaultCode =
	| 'input'
	| 'key'
	| 'billing'
	/** By a certificate, a proxy or n8n's own protection. */
	| 'blocked'
	| 'scope'
	| 'quota'
	| 'notFound'
	| 'rejected'
	| 'redirect'
	| 'unreadable'
	| 'pagingIgnored'
	| 'limit'
	| 'noTargets'
	/** What a trigger finds wrong with a list that it watches. */
	| 'truncated'
	| 'flood'
	| 'overdue'
	| 'collapsed'
	| 'logFull'
	| 'rateLimited'
	| 'unavailable'
	| 'stopped'
	| 'unexpected';

export interface FaultDetails {
	status?: number;
	requestId?: string;
	retryAfterMs?: number;
	/** How many entries a full quota has left, which is zero or less. */
	quotaLeft?: number;
}

/**
 * What went wrong and what to do about it. n8n stores errors with the execution, so a fault is built from
 * chosen words and never wraps a raw HTTP error, which would hold the key.
 */
export class Fault extends Error {
	constructor(
		readonly code: FaultCode,
		message: string,
		readonly cure: string,
		readonly details: FaultDetails = {},
	) {
		super(message);
	}

	/** Whether it may go away without anyone's help. */
	get isTransient(): boolean {
		return this.code === 'rateLimited' || this.code === 'unavailable' || this.code === 'stopped';
	}

	/** Whether every other request with this credential will meet it too. */
	get isAccountWide(): boolean {
		return this.code === 'key' || this.code === 'billing' || this.code === 'blocked';
	}

	/** For places that have room for one text only. */
	get withCure(): string {
		return `${this.message}. ${this.cure}`;
	}

	about(subject: string): Fault {
		return new Fault(this.code, `${subject}: ${this.message}`, this.cure, this.details);
	}
}

export function toFault(error: unknown): Fault {
	if (error instanceof Fault) return error;
	const { message, description } = Object(error) as { message?: unknown; description?: unknown };
	return new Fault(
		'unexpected',
		typeof message === 'string' ? message : 'The node stopped for an unknown reason',
		typeof description === 'string' ? description : "Check the node's parameters and its credential.",
	);
}

/** Runs a task and hands back its fault in place of throwing it. */
export async function attempt<T>(task: () => T | Promise<T>): Promise<T | Fault> {
	try {
		return await task();
	} catch (error) {
		return toFault(error);
	}
}
