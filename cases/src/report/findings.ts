import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import { toIso } from '../../../nodes/ThreatIntel/core/time';
import type { Database } from '../database/schema';
import type { CaseRow, FindingState } from '../database/tables/cases';
import { selectFindings, toCaseFinding, type CaseFinding } from '../store/read';
import { accountsOf, hostOf } from '../store/terms';
import { toCsv, type Columns } from './csv';

const FINDINGS_PER_READ = 500;

/** In the order in which a case lists them. */
export const FINDING_STATES: Record<FindingState, string> = {
	open: 'Open',
	accepted: 'Under an exception',
	settled: 'Dealt with',
	resolved: 'No longer listed',
};

/** The open ones first, and within a state the most urgent. Only their IDs, since there may be tens of thousands. */
async function listFindingIds(db: Database, caseId: string, limit = Infinity): Promise<string[]> {
	let ids: string[] = [];
	for (const state of Object.keys(FINDING_STATES) as FindingState[]) {
		const rows = await db
			.selectFrom('findings')
			.select('id')
			.where('caseId', '=', caseId)
			.where('state', '=', state)
			.orderBy('priority')
			.orderBy('factsRevision')
			.$if(limit < Infinity, (findings) => findings.limit(limit - ids.length))
			.execute();
		ids = ids.concat(rows.map(({ id }) => id));
	}
	return ids;
}

async function readByIds(db: Database, ids: string[]): Promise<CaseFinding[]> {
	if (ids.length === 0) return [];
	const rows = await selectFindings(db).where('findings.id', 'in', ids).execute();
	const byId = new Map(rows.map((row) => [row.id, toCaseFinding(row)]));
	return ids.flatMap((id) => byId.get(id) ?? []);
}

export const listFindings = async (db: Database, caseId: string, limit: number, offset: number) =>
	await readByIds(db, (await listFindingIds(db, caseId, offset + limit)).slice(offset));

const CARD_COLUMNS: Columns<CaseFinding> = {
	masked_number: ({ found }) => found.subject.name,
	expiry: ({ found }) => found.details.expiresOn,
	card_id: ({ found }) => found.facts.cardid,
	fingerprint: ({ found }) => found.facts.cardfingerprint,
	security_code_leaked: ({ found }) => (found.signals.includes('securityCode') ? 'yes' : 'no'),
	bank: ({ found }) => found.facts.bankname,
};

const OTHER_COLUMNS: Columns<CaseFinding> = {
	title: ({ found }) => found.title,
	account: ({ found }) => accountsOf(found).filter(Boolean).join(', '),
	site: ({ found }) => found.details.site,
	device: ({ found }) => found.details.device,
	host: ({ found }) => hostOf(found),
};

const COMMON_COLUMNS: Columns<CaseFinding> = {
	source: ({ found }) => found.details.source,
	priority: ({ priority }) => priority,
	state: ({ state }) => FINDING_STATES[state],
	recorded: ({ foundAt }) => toIso(foundAt),
	finding_id: ({ findingId }) => findingId,
};

async function* readAll(db: Database, caseId: string): AsyncGenerator<CaseFinding[]> {
	for (const ids of inBatches(await listFindingIds(db, caseId), FINDINGS_PER_READ))
		yield await readByIds(db, ids);
}

export const findingsCsv = (db: Database, { id, kind }: CaseRow): AsyncGenerator<string> =>
	toCsv({ ...(kind === 'card' ? CARD_COLUMNS : OTHER_COLUMNS), ...COMMON_COLUMNS }, readAll(db, id));
