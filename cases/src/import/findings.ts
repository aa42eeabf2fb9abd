import { isLeak } from '../../../nodes/ThreatIntel/core/kinds';
import type { Finding } from '../../../nodes/ThreatIntel/findings/finding';
import { selectFor, upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { ImportedFindingRow } from '../database/tables/imports';
import { toFound, type Found } from '../store/found';
import { KnownFindings } from '../store/known';
import type { CaseFinding, FindingCondition } from '../store/read';
import { recordFindings } from '../store/record';
import type { Transaction } from '../store/transaction';
import { noteUnwatched } from '../store/unwatched';
import { logDigestOf, type LogEntry } from './format';
import { replaceWatchedCopies } from './overlap';

export type FoundEntry = LogEntry<Omit<Found, 'emissionId'>>;

const SLOT_LENGTH = 12;
const KNOWN_EXPLOITED_ACTOR = 'known-exploited';

function foundIn({ key, data }: FoundEntry): Found {
	const { id, by, name } = data.group;
	const finding: Finding = {
		...data,
		group: { id, by, name },
		emissionId: key,
		description: '',
		record: null,
	};
	return { ...toFound(finding, { open: data.open }), facts: data.facts };
}

/** Records the findings that one poll brought to one case. */
export async function replayFindings(
	tx: Transaction,
	entries: FoundEntry[],
	timeZone: string,
): Promise<void> {
	const [first] = entries;
	if (!first) return;
	const findings = await replaceWatchedCopies(tx, entries.map(foundIn));
	const news = await recordFindings(tx, findings, { origin: 'import', timeZone, caseId: first.caseId });
	const newsIds = new Set(news.map(({ id }) => id));
	const known = await KnownFindings.load(tx.db, findings);

	const names = new Map<string, ImportedFindingRow>();
	const flaws: CaseFinding[] = [];
	for (const found of findings) {
		const row = known.match(found);
		if (!row || !newsIds.has(found.id)) continue;
		const slot = logDigestOf(row.id).slice(0, SLOT_LENGTH);
		names.set(row.id, { caseId: row.caseId, finding: row.id, key: found.emissionId, slot, namedBy: null });
		if (!isLeak(found.kind)) flaws.push(row);
	}
	await upsert(tx.db, 'importedFindings', ['caseId', 'finding'], [...names.values()]);
	await noteUnwatched(tx.db, first.actor === KNOWN_EXPLOITED_ACTOR ? 'knownExploited' : 'import', flaws);
}

/** An escalation gives a new key to each finding that it opens. */
export async function renameEscalated(db: Database, { caseId, key }: LogEntry): Promise<void> {
	const rows = await db
		.selectFrom('importedFindings')
		.innerJoin('findings', 'findings.id', 'importedFindings.finding')
		.selectAll('importedFindings')
		.where('importedFindings.caseId', '=', caseId)
		.where('state', '=', 'open')
		.execute();
	const renamed = rows.map((row) => ({ ...row, key: logDigestOf(key, row.key) }));
	await upsert(db, 'importedFindings', ['caseId', 'finding'], renamed);
}

/** The findings that an entry names by their keys. It may name tens of thousands, more than one statement takes. */
export async function findingsNamed(
	db: Database,
	{ caseId, key }: LogEntry,
	keys: string[],
): Promise<FindingCondition> {
	await selectFor(keys, (some) =>
		db.updateTable('importedFindings').set({ namedBy: key }).where('key', 'in', some).returning('finding'),
	);
	const named = db
		.selectFrom('importedFindings')
		.select('finding')
		.where('caseId', '=', caseId)
		.where('namedBy', '=', key);
	return (findings) => findings('findings.id', 'in', named);
}
