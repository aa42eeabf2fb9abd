import { partition } from '../../../nodes/ThreatIntel/findings/group';
import { selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { DirectoryKind, LeakCheckRow } from '../database/tables/containment';
import { settle, unsettle } from '../store/changes';
import { CASE_EVENTS } from '../store/entries';
import { withIds, type CaseFinding } from '../store/read';
import type { Transaction } from '../store/transaction';
import { readFindingsById } from './checks';
import { loginsOf } from './leaks';

// A finding may have several logins, and each may have an account in several directories. Its state follows from all.

type CheckOutcome = LeakCheckRow['outcome'];

const SUCCESSES: CheckOutcome[] = ['contained', 'sessionsRevoked'];
const HARMLESS: CheckOutcome[] = ['lesser', 'notStaff', 'notFound', 'disabled', 'passwordNewer'];

const isSuccess = ({ outcome }: LeakCheckRow) => SUCCESSES.includes(outcome);

const isSafe = (check: LeakCheckRow) =>
	isSuccess(check) || check.isDryRun === 1 || HARMLESS.includes(check.outcome);

/** A directory whose checks were imported has no kind until it has run. */
type Check = LeakCheckRow & { kind: DirectoryKind | null };

export const readChecksOf = async (db: Database, findingIds: string[]): Promise<Check[]> =>
	await selectFor(findingIds, (some) =>
		db
			.selectFrom('leakChecks')
			.leftJoin('directories', 'directories.directory', 'leakChecks.directory')
			.selectAll('leakChecks')
			.select('kind')
			.where('findingId', 'in', some),
	);

/** The check by which a directory that holds this login's password has stopped it, or found it stopped. */
export const stoppedElsewhere = (
	{ findingId, login }: LeakCheckRow,
	holders: DirectoryKind[],
	checks: Check[],
): Check | undefined =>
	checks.find(
		(other) =>
			other.findingId === findingId &&
			other.login === login &&
			holders.some((kind) => kind === other.kind) &&
			['contained', 'disabled', 'passwordNewer'].includes(other.outcome),
	);

/** A synced account whose sessions were revoked is contained once its password is stopped where it is kept. */
async function completeSyncedAccounts(tx: Transaction, checks: Check[]): Promise<void> {
	for (const check of checks) {
		const { findingId, directory, login, caseId, requestId, outcome, passwordHeldBy, accountName } = check;
		if (outcome !== 'partly' || !passwordHeldBy) continue;
		const holder = stoppedElsewhere(check, JSON.parse(passwordHeldBy) as DirectoryKind[], checks);
		if (!holder) continue;
		check.outcome = 'contained';
		await tx.db
			.updateTable('leakChecks')
			.set({ outcome: 'contained' })
			.where(({ and }) => and({ findingId, directory, login }))
			.execute();
		const account = accountName ?? login;
		const note = `${account} in ${directory} is now contained, as its password is stopped in ${holder.directory}.`;
		const key = `${requestId} ${caseId} completed`;
		await tx.append(CASE_EVENTS.accountContained.make(caseId, { directory, account }, { key, note }));
	}
}

/** Each login must be contained in some directory, and in no other be left open. An infected device is work for a person. */
function leavesNothing({ found, factsRevision }: CaseFinding, checks: LeakCheckRow[]): boolean {
	const isCurrent = (check: LeakCheckRow) => check.factsRevision === factsRevision;
	const isContained = (login: string) => {
		const successes = checks.filter((check) => check.login === login && isSuccess(check) && isCurrent(check));
		if (found.signals.includes('session'))
			return successes.some(({ hasRevokedSessions }) => hasRevokedSessions);
		return successes.length > 0;
	};
	return !found.signals.includes('malware') && checks.every(isSafe) && loginsOf(found).every(isContained);
}

/** Whether containment has settled it, and a directory that came later has found an account at risk. */
const isAtRiskAgain = ({ revision }: CaseFinding, checks: LeakCheckRow[]) =>
	checks.some(({ settledRevision }) => settledRevision === revision) &&
	checks.some((check) => check.outcome !== 'new' && !isSafe(check));

async function settleContained(tx: Transaction, caseId: string, ids: string[]): Promise<void> {
	await settle(tx, caseId, withIds(ids), { reason: 'each of its accounts is contained' });
	await tx.db
		.updateTable('leakChecks')
		.set(({ selectFrom }) => ({
			settledRevision: selectFrom('findings').select('revision').whereRef('id', '=', 'leakChecks.findingId'),
		}))
		.where('findingId', 'in', ids)
		.execute();
}

/** Makes the state of some findings agree with what every directory has made of them. */
export async function settleFindings(tx: Transaction, findingIds: string[]): Promise<void> {
	const checks = await readChecksOf(tx.db, findingIds);
	await completeSyncedAccounts(tx, checks);
	if (!checks.some(isSuccess)) return;

	const checksOf = ({ id }: CaseFinding) => checks.filter(({ findingId }) => findingId === id);
	const findings = [...(await readFindingsById(tx.db, findingIds)).values()];
	for (const ofCase of partition(findings, ({ caseId }) => caseId)) {
		const [{ caseId }] = ofCase;
		const contained = ofCase.filter((one) => one.state === 'open' && leavesNothing(one, checksOf(one)));
		const atRisk = ofCase.filter((one) => one.state === 'settled' && isAtRiskAgain(one, checksOf(one)));
		if (contained.length > 0)
			await settleContained(
				tx,
				caseId,
				contained.map(({ id }) => id),
			);
		if (atRisk.length > 0)
			await unsettle(tx, caseId, withIds(atRisk.map(({ id }) => id)), {
				reason: 'its login also has an account in another directory',
			});
	}
}
