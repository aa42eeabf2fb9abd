import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { insertNew, selectFor, upsert } from '../database/bulk';
import type { Database, Tables } from '../database/schema';
import type { LeakCheckRow } from '../database/tables/containment';
import { selectFindings, toCaseFinding, type CaseFinding } from '../store/read';
import type { Transaction } from '../store/transaction';

import { leakOf, loginsOf, type Leak } from './leaks';
import type { ContainmentRun } from './run';

/** How many of a case's findings or logins one step takes. The case stays due while it has more. */
export const ROWS_PER_STEP = 200;

export interface CheckedLeak extends Leak {
	check: LeakCheckRow;
}

type CheckCondition = (checks: ExpressionBuilder<Tables, 'leakChecks'>) => Expression<SqlBool>;

export const newCheck = (
	finding: CaseFinding,
	login: string,
	directory: string,
	now: number,
): LeakCheckRow => ({
	findingId: finding.id,
	login,
	directory,
	caseId: finding.caseId,
	factsRevision: finding.factsRevision,
	outcome: 'new',
	checkedAt: now,
	settings: null,
	isDryRun: 0,
	needsApproval: 0,
	requestId: null,
	accountId: null,
	accountName: null,
	passwordSetAt: null,
	readAt: null,
	hasRevokedSessions: 0,
	passwordHeldBy: null,
	declinedInfection: null,
	settledRevision: null,
});

export async function readFindingsById(db: Database, ids: string[]): Promise<Map<string, CaseFinding>> {
	const rows = await selectFor(ids, (some) => selectFindings(db).where('findings.id', 'in', some));
	return new Map(rows.map((row) => [row.id, toCaseFinding(row)]));
}

/** This directory's checks, each with its finding. */
export async function readLeaks(
	db: Database,
	run: ContainmentRun,
	condition: CheckCondition,
	limit?: number,
): Promise<CheckedLeak[]> {
	const query = db
		.selectFrom('leakChecks')
		.selectAll()
		.where('directory', '=', run.directory.name)
		.where(condition);
	const checks = await (limit ? query.limit(limit) : query).execute();
	const findings = await readFindingsById(
		db,
		checks.map(({ findingId }) => findingId),
	);
	return checks
		.flatMap((check) => {
			const finding = findings.get(check.findingId);
			return finding ? { ...leakOf(finding, check.login, run.settings), check } : [];
		})
		.sort((a, b) => a.check.factsRevision - b.check.factsRevision);
}

export async function updateChecks(
	{ db, now }: Transaction,
	leaks: CheckedLeak[],
	changesOf: (leak: CheckedLeak) => Partial<LeakCheckRow>,
): Promise<void> {
	for (const leak of leaks) Object.assign(leak.check, { checkedAt: now }, changesOf(leak));
	await upsert(
		db,
		'leakChecks',
		['findingId', 'directory', 'login'],
		leaks.map(({ check }) => check),
	);
}

/**
 * The findings that this directory should look at. One directory may close a case before another has had its turn,
 * but a workflow that is new leaves older ones be.
 */
function selectLiveFindings(db: Database, run: ContainmentRun, caseId: string) {
	return db
		.selectFrom('findings')
		.select('findings.id')
		.where('findings.caseId', '=', caseId)
		.where(({ eb, and, or, exists, selectFrom }) => {
			const isSettledByContainment = exists(
				selectFrom('leakChecks as settling')
					.select('settling.login')
					.whereRef('settling.findingId', '=', 'findings.id')
					.whereRef('settling.settledRevision', '=', 'findings.revision'),
			);
			const isRecent = eb('changedAt', '>', run.state.firstRunAt - DAY_MS);
			return or([
				eb('state', '=', 'open'),
				and([eb('state', '=', 'settled'), isRecent, isSettledByContainment]),
			]);
		});
}

/** Gives each login of a case's new findings a check, and renews those of one that got worse. False if more remain. */
export async function takeInFindings(tx: Transaction, run: ContainmentRun, caseId: string): Promise<boolean> {
	const { db, now } = tx;
	const directory = run.directory.name;
	const unseen = await selectLiveFindings(db, run, caseId)
		.where(({ not, exists, selectFrom }) =>
			not(
				exists(
					selectFrom('leakChecks')
						.select('login')
						.whereRef('leakChecks.findingId', '=', 'findings.id')
						.where('directory', '=', directory)
						.whereRef('leakChecks.factsRevision', '=', 'findings.factsRevision'),
				),
			),
		)
		.orderBy('priority')
		.limit(ROWS_PER_STEP)
		.execute();

	for (const finding of (
		await readFindingsById(
			db,
			unseen.map(({ id }) => id),
		)
	).values()) {
		await db
			.updateTable('leakChecks')
			.set({ factsRevision: finding.factsRevision })
			.$if(finding.found.status === 'escalated', (update) => update.set({ outcome: 'new' }))
			.where('findingId', '=', finding.id)
			.where('directory', '=', directory)
			.execute();
		const checks = loginsOf(finding.found).map((login) => newCheck(finding, login, directory, now));
		await insertNew(db, 'leakChecks', checks);
	}
	return unseen.length < ROWS_PER_STEP;
}

/** The logins of a case that have yet to be looked up, or were under other settings. */
export async function readDueLeaks(
	db: Database,
	run: ContainmentRun,
	caseId: string,
): Promise<CheckedLeak[]> {
	const isDue: CheckCondition = (checks) =>
		checks.and([
			checks('caseId', '=', caseId),
			checks.or([checks('outcome', '=', 'new'), checks('settings', '!=', run.lookupSettings)]),
			checks('findingId', 'in', selectLiveFindings(db, run, caseId)),
		]);
	return await readLeaks(db, run, isDue, ROWS_PER_STEP);
}
