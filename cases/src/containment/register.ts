import { refuse } from '../../../nodes/ThreatIntel/core/input';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { DirectoryRow } from '../database/tables/containment';
import { reviewCases } from '../work/review';
import type { Setup } from './run';

/** Two workflows that took each other's accounts for their own would act on approvals for the wrong directory. */
export async function refuseSecondWorkflow(db: Database, directory: string, name: string): Promise<void> {
	const other = await db
		.selectFrom('directories')
		.innerJoin('names', 'names.name', 'directories.name')
		.select('holderLabel')
		.where('directory', '=', directory)
		.where('names.name', '!=', name)
		.where('on', '=', 'containmentWork')
		.where('isPublished', '=', 1)
		.executeTakeFirst();
	if (other)
		refuse(
			`Accounts in '${directory}' are already contained through ${other.holderLabel}`,
			"Unpublish that workflow, or for a second directory give this node a 'Directory Name'.",
		);
}

/** The cases that another directory has just closed, before this one could have its turn. */
async function readJustContained(db: Database, now: number): Promise<string[]> {
	const rows = await db
		.selectFrom('leakChecks')
		.select('caseId')
		.distinct()
		.where('outcome', 'in', ['contained', 'sessionsRevoked'])
		.where('checkedAt', '>', now - DAY_MS)
		.execute();
	return rows.map(({ caseId }) => caseId);
}

/** Notes the directory's Name and approvers, by which the dashboard goes, and gives what its last run has left. */
export async function registerDirectory({
	store,
	cause,
	name,
	directory,
	settings,
}: Setup): Promise<DirectoryRow> {
	return await store.write(cause, async ({ db, now }) => {
		const known = await db
			.selectFrom('directories')
			.selectAll()
			.where('directory', '=', directory.name)
			.executeTakeFirst();
		if (!known) await reviewCases(db, name, await readJustContained(db, now));
		const row: DirectoryRow = {
			firstRunAt: now,
			probedAt: 0,
			pausedUntil: 0,
			mailTimes: '[]',
			mailedRevision: 0,
			...known,
			directory: directory.name,
			kind: directory.kind,
			name,
			approvers: JSON.stringify(settings.approvers),
		};
		await upsert(db, 'directories', ['directory'], [row]);
		return row;
	});
}
