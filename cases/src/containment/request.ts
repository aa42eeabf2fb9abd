import type { ExpressionBuilder } from 'kysely';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database, Tables } from '../database/schema';
import type { ApprovalRequestRow, DirectoryKind } from '../database/tables/containment';
import type { NewEntry } from '../store/entry';
import type { Transaction } from '../store/transaction';
import { mayFollow, type RequestState } from './states';

export type MeasureName = 'password' | 'sessions' | 'risk';

/** What approvers are shown about one account, in a request or a report. */
export interface Summary {
	/** The account's name in the directory, or else the login. It is outside text. */
	account: string;
	priority: Priority;
	caseIds: string[];
	/** The values are outside text. */
	facts: Array<[label: string, value: string]>;
	/** Our own words, a paragraph each. */
	warnings: string[];
	words: string[];
}

export interface RequestDetails extends Summary {
	/** An approval holds only while the account still has this one. */
	fingerprint: string;
	measures: MeasureName[];
	/** Whether the leaked password may still work. */
	isPasswordAtRisk: boolean;
	/** Where the password is, if this directory does not hold it. */
	passwordHeldBy?: DirectoryKind[];
}

export interface ApprovalRequest extends Omit<ApprovalRequestRow, 'details'> {
	details: RequestDetails;
}

export const toRequest = (row: ApprovalRequestRow): ApprovalRequest => ({
	...row,
	details: JSON.parse(row.details) as RequestDetails,
});

export const selectRequests = (db: Database) => db.selectFrom('approvalRequests').selectAll();

/** The only way in which a request's state changes. False if it has left the state in which it was read. */
export async function moveRequest(
	{ db }: Transaction,
	request: ApprovalRequest,
	state: RequestState,
	changes: Partial<Omit<ApprovalRequestRow, 'details'>> = {},
): Promise<boolean> {
	if (!mayFollow(request.state, state))
		throw new Error(`A request cannot go from ${request.state} to ${state}`);
	const { numUpdatedRows } = await db
		.updateTable('approvalRequests')
		.set({ ...changes, state })
		.where('id', '=', request.id)
		.where('state', '=', request.state)
		.executeTakeFirstOrThrow();
	if (numUpdatedRows === 0n) return false;
	Object.assign(request, changes, { state });
	return true;
}

export const isOfOpenFinding = ({ exists, selectFrom }: ExpressionBuilder<Tables, 'leakChecks'>) =>
	exists(
		selectFrom('findings')
			.select('id')
			.whereRef('findings.id', '=', 'leakChecks.findingId')
			.where('findings.state', '=', 'open'),
	);

/** Whether one of the findings that it was asked for is still open. */
export async function hasOpenLeak(db: Database, { id }: ApprovalRequest): Promise<boolean> {
	const open = await db
		.selectFrom('leakChecks')
		.select('findingId')
		.where('requestId', '=', id)
		.where(isOfOpenFinding)
		.limit(1)
		.executeTakeFirst();
	return open !== undefined;
}

export async function appendToCases(
	tx: Transaction,
	{ caseIds }: Pick<Summary, 'caseIds'>,
	make: (caseId: string) => NewEntry,
): Promise<void> {
	for (const caseId of caseIds) await tx.append(make(caseId));
}
