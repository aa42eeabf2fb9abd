import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { flag } from '../database/define';
import type { Database } from '../database/schema';
import type { Transaction } from '../store/transaction';
import { CONTAINMENT_ANSWERED } from './entries';
import {
	appendToCases,
	hasOpenLeak,
	isOfOpenFinding,
	moveRequest,
	selectRequests,
	toRequest,
} from './request';
import type { ApprovalRequest, Summary } from './request';
import { NEED_A_PERSON, OUTCOMES, type Outcome, type RequestState } from './states';
import { wakeAt } from './wake';

// What the dashboard shows of containment, and how it answers a request.

export interface Page {
	limit: number;
	offset?: number;
}

/** A request's facts never change under its `id`, so an answer covers only what was shown. */
export interface WaitingRequest extends Summary {
	id: string;
	directory: string;
	askedAt: number;
	/** Null until it has been mailed. */
	expiresAt: number | null;
}

export interface RequestFilter {
	caseId?: string;
}

function selectWaiting(db: Database, { caseId }: RequestFilter) {
	const waiting = db
		.selectFrom('approvalRequests')
		.where('state', '=', 'waiting')
		.where((row) => row.or([row('expiresAt', 'is', null), row('expiresAt', '>', Date.now())]));
	if (!caseId) return waiting;
	return waiting.where(
		'id',
		'in',
		db.selectFrom('leakChecks').select('requestId').where('caseId', '=', caseId),
	);
}

export async function countWaitingRequests(db: Database, filter: RequestFilter = {}): Promise<number> {
	const { count } = await selectWaiting(db, filter)
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	return count;
}

/** The most urgent first, and within a priority the latest. */
export async function listWaitingRequests(
	db: Database,
	page: Page & RequestFilter,
): Promise<WaitingRequest[]> {
	const rows = await selectWaiting(db, page)
		.selectAll()
		.orderBy('priority')
		.orderBy('askedAt', 'desc')
		.orderBy('accountName')
		.orderBy('id')
		.limit(page.limit)
		.offset(page.offset ?? 0)
		.execute();
	return rows.map(toRequest).map(({ id, directory, askedAt, expiresAt, details }) => {
		const { account, priority, caseIds, facts, warnings, words } = details;
		return { id, directory, askedAt, expiresAt, account, priority, caseIds, facts, warnings, words };
	});
}

export interface Answer {
	/** The address with which they are signed in to n8n. */
	approver: string;
	isApproved: boolean;
}

export interface AnswerResult {
	id: string;
	/** Both are missing for an ID that no request has. The account is outside text. */
	account?: string;
	directory?: string;
	/** Why the answer does not count, in whole sentences. Without one, it counts. */
	refusal?: string;
}

const TOO_LATE = 'Nobody answered in time, and nothing was changed. Contain the account by hand.';
const WITHDRAWN = 'The request was withdrawn, as its case was closed or the dry run was switched on.';

const REFUSALS: Partial<Record<RequestState, string>> = {
	unanswered: TOO_LATE,
	replaced: 'There are newer facts about this account, so this request was replaced. Look at the new one.',
	withdrawn: WITHDRAWN,
};

async function refusalOf(
	tx: Transaction,
	request: ApprovalRequest,
	approver: string,
): Promise<string | undefined> {
	const { state, directory, answeredBy, isApproved, expiresAt } = request;
	if (state !== 'waiting') {
		const by = answeredBy ? `by ${answeredBy}` : 'without asking';
		return (
			REFUSALS[state] ?? `It was already ${isApproved ? 'approved' : 'declined'} ${by}, and that stands.`
		);
	}
	if (expiresAt !== null && expiresAt <= tx.now) return TOO_LATE;
	if (!(await hasOpenLeak(tx.db, request))) return WITHDRAWN;

	const { name, approvers, isPublished } = await tx.db
		.selectFrom('directories')
		.leftJoin('names', 'names.name', 'directories.name')
		.select(['directories.name', 'approvers', 'isPublished'])
		.where('directory', '=', directory)
		.executeTakeFirstOrThrow();
	if (isPublished === 0)
		return `The workflow that contains accounts in ${directory} is not published, so nothing would act on an answer.`;
	// Contain runs either way: to act on the answer, or to renew a list of approvers that may be out of date.
	await wakeAt(tx.db, name, 0);
	if ((JSON.parse(approvers) as string[]).includes(approver)) return undefined;
	return `You are not among the 'Approvers' of the workflow that contains accounts in ${directory}. If you have just been added there, try again in a few seconds.`;
}

async function answerRequest(tx: Transaction, id: string, answer: Answer): Promise<AnswerResult> {
	const row = await selectRequests(tx.db).where('id', '=', id).executeTakeFirst();
	if (!row) return { id, refusal: 'There is no such request.' };
	const request = toRequest(row);
	const { accountName: account, directory } = request;
	const { isApproved } = answer;
	const approver = answer.approver.toLowerCase();
	const refusal = await refusalOf(tx, request, approver);
	if (refusal) return { id, account, directory, refusal };

	await moveRequest(tx, request, 'answered', {
		answeredBy: approver,
		answeredAt: tx.now,
		isApproved: flag(isApproved),
	});
	await appendToCases(tx, request.details, (caseId) =>
		CONTAINMENT_ANSWERED.make(caseId, { account, directory, requestId: id, isApproved }),
	);
	return { id, account, directory };
}

/** The first answer to a request stands, and Contain acts on it within seconds. Give at most 100 in one write. */
export async function answerRequests(
	tx: Transaction,
	ids: string[],
	answer: Answer,
): Promise<AnswerResult[]> {
	const results: AnswerResult[] = [];
	for (const id of new Set(ids)) results.push(await answerRequest(tx, id, answer));
	return results;
}

/** An account with an open leak that containment can do no more about. */
export interface LeftToPerson {
	caseId: string;
	priority: Priority;
	directory: string;
	/** Outside text. */
	account: string;
	since: number;
	/** Such as "Contain root in Okta by hand (protected)". It holds outside text. */
	task: string;
}

function selectLeft(db: Database, { caseId }: RequestFilter) {
	return db
		.selectFrom('leakChecks')
		.select(({ fn }) => ['caseId', 'directory', 'accountName', 'outcome', fn.min('checkedAt').as('since')])
		.where('outcome', 'in', NEED_A_PERSON)
		.where(isOfOpenFinding)
		.$if(caseId !== undefined, (query) => query.where('caseId', '=', caseId ?? ''))
		.groupBy(['caseId', 'directory', 'accountName', 'outcome'])
		.as('left');
}

export async function countLeftToPerson(db: Database, filter: RequestFilter = {}): Promise<number> {
	const { count } = await db
		.selectFrom(selectLeft(db, filter))
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	return count;
}

/** The most urgent first. */
export async function listLeftToPerson(db: Database, page: Page & RequestFilter): Promise<LeftToPerson[]> {
	const rows = await db
		.selectFrom(selectLeft(db, page))
		.innerJoin('cases', 'cases.id', 'left.caseId')
		.selectAll('left')
		.select('priority')
		.orderBy('priority')
		.orderBy('since')
		.orderBy('caseId')
		.orderBy('accountName')
		.limit(page.limit)
		.offset(page.offset ?? 0)
		.execute();
	return rows.map(({ caseId, priority, directory, accountName, outcome, since }) => {
		const account = accountName ?? '';
		const task = `Contain ${account} in ${directory} by hand (${OUTCOMES[outcome as Outcome]})`;
		return { caseId, priority, directory, account, since, task };
	});
}
