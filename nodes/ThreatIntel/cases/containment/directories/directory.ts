import { toFault, type Fault, type FaultCode } from '../../../core/fault';
import type { Task } from '../../task';

export const MEASURES = ['password', 'sessions'] as const;

export type MeasureName = (typeof MEASURES)[number];

/** One write to the directory. */
export interface Measure {
	/** What it does, and how to undo it. */
	effect: string;
	/** Gives the directory's reason if it refuses. */
	take(): Task<string | undefined>;
}

export interface Account {
	id: string;
	/** What people call it, unique in the directory. */
	name: string;
	/** Every login that it goes by, in lower case. */
	logins: string[];
	isEnabled: boolean;
	isAdmin: boolean;
	passwordChangedAt?: number;
	/** Whether it is as the measure `password` leaves it. */
	isStopped: boolean;
	/** Where the directory tells it, the time from which sessions count. */
	sessionsFrom?: string;
	/** Its state in words, for the record. */
	state: string;
	/** Only those that would work for this account. */
	measures: Partial<Record<MeasureName, Measure>>;
	/** What is left to a person. */
	limits: string;
}

/** A read throws the fault `rejected` if only this login is to blame, and else `unavailable`. */
export interface Directory {
	/** Tells its entries from those of the tenant's other directories. */
	name: string;
	address: string;
	/** The accounts that have this address or bare name. It holds no character that could end a quoted value but `'`. */
	search(login: string): Task<Array<Pick<Account, 'id' | 'name'>>>;
	read(found: Pick<Account, 'id' | 'name'>, afterMs?: number): Task<Account>;
}

/** Hands back a fault of this code in place of throwing it. */
export function* unless<Result>(code: FaultCode, task: Task<Result>): Task<Result | Fault> {
	let fault: Fault;
	try {
		return yield* task;
	} catch (error) {
		fault = toFault(error);
	}
	if (fault.code !== code) throw fault;
	return fault;
}

export const DISABLES =
	'The account is disabled, so nobody can sign in to it. To undo: set a new password, and only then enable it.';

export const loginsAmong = (values: unknown[]): string[] =>
	[
		...new Set(
			values.flat().flatMap((value) => (typeof value === 'string' && value ? value.toLowerCase() : [])),
		),
	]
		.map((login) => login.replace(/^smtp:/, ''))
		.sort();

export const instantOf = (text: unknown): number | undefined => Date.parse(String(text)) || undefined;
