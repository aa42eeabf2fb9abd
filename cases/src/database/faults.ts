import { Fault, type FaultCode } from '../../../nodes/ThreatIntel/core/fault';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';

/** The database of cases has failed, as opposed to a ticket system, a directory or the service. */
export class DatabaseFault extends Fault {}

interface Cause {
	/** Tested against the error's code and message. */
	pattern: RegExp;
	code: FaultCode;
	problem: string;
	cure: string;
}

const CAUSES: Cause[] = [
	{
		pattern: /^(?:ENOSPC|EDQUOT|53100)|disk is full/,
		code: 'unavailable',
		problem: 'has no room left on its disk',
		cure: 'Free some space. Nothing is lost: the work goes on by itself.',
	},
	{
		pattern: /^(?:28P01|28000)/,
		code: 'key',
		problem: 'refuses the login',
		cure: "Check 'User' and 'Password' in the Threat Intel Cases credential.",
	},
	{
		pattern: /^3D000/,
		code: 'input',
		problem: 'does not exist on that server',
		cure: "Create it, or correct 'Database Name' in the Threat Intel Cases credential.",
	},
	{
		pattern: /^(?:EACCES|EROFS|42501|25006)|readonly database|unable to open database/,
		code: 'blocked',
		problem: 'may not be written',
		cure: "Let n8n's user write to its folder, or let PostgreSQL's user create a schema and write to it.",
	},
	{
		pattern: /certificate|does not support SSL/i,
		code: 'blocked',
		problem: 'cannot be reached over TLS',
		cure: "Name your certificate authority in n8n's NODE_EXTRA_CA_CERTS. On a network that you trust, you can turn 'Use TLS' off.",
	},
	{
		pattern: /^XX00[12]|malformed|not a database/,
		code: 'unreadable',
		problem: 'is damaged',
		cure: 'Stop n8n and restore a backup. The built-in database has a daily copy beside it.',
	},
	{
		pattern: /^55P03|database is locked/,
		code: 'unavailable',
		problem: 'is locked by another program',
		cure: 'Close that program. Nothing is lost: the work goes on by itself.',
	},
	{
		pattern: /^(?:E(?!RR_)[A-Z_]+|08\w{3}|57P0\d|53300) |connection|timeout/i,
		code: 'unavailable',
		problem: 'cannot be reached',
		cure: "Check that it is up, and 'Host' and 'Port' in the Threat Intel Cases credential. Nothing is lost: the work goes on by itself.",
	},
];

/** A driver's error may hold the query's values, so only its message is kept. */
export function toDatabaseFault(error: unknown): Fault {
	if (error instanceof Fault) return error;
	const { code = '', message = '' } = Object(error) as { code?: string; message?: string };
	const cause = CAUSES.find(({ pattern }) => pattern.test(`${code} ${message}`));
	const detail = oneLine(message || code, 200);
	return cause
		? new DatabaseFault(cause.code, `The database of cases ${cause.problem} (${detail})`, cause.cure)
		: new DatabaseFault(
				'unexpected',
				`The database of cases has failed (${detail})`,
				'Check its disk and its server. The work is tried again by itself.',
			);
}

export function guarded<Result>(task: () => Result): Result {
	try {
		return task();
	} catch (error) {
		throw toDatabaseFault(error);
	}
}

export async function guardedAsync<Result>(task: () => Promise<Result>): Promise<Result> {
	try {
		return await task();
	} catch (error) {
		throw toDatabaseFault(error);
	}
}
