import { selectFor, upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseKeyRow } from '../database/tables/cases';
import { digestOf } from '../digest';
import type { Found } from './found';

/** The keys by which a finding joins a case, the surest first. Other groups are cases as they stand. */
function keysOf({ group, watchlists, hardwareId }: Found): string[] {
	if (group.by === 'bin') return [group.id];
	if (group.by !== 'device') return [];
	// Two clients can each have a DESKTOP-01.
	const scopes = watchlists.length > 0 ? watchlists.map(({ id }) => id).sort() : [''];
	const byName = scopes.map((scope) => digestOf(group.id, scope));
	return hardwareId ? [digestOf('hardware', hardwareId), ...byName] : byName;
}

/** Chooses the case for each new finding of one write. */
export class Placement {
	private readonly changed = new Map<string, CaseKeyRow>();

	private constructor(
		private readonly keys: Map<string, CaseKeyRow & { isOpen: boolean }>,
		private readonly today: string,
	) {}

	static async load(db: Database, findings: Found[], today: string): Promise<Placement> {
		const rows = await selectFor(findings.flatMap(keysOf), (some) =>
			db
				.selectFrom('caseKeys')
				.innerJoin('cases', 'cases.id', 'caseKeys.caseId')
				.select(['key', 'caseId', 'day', 'state'])
				.where('key', 'in', some),
		);
		return new Placement(
			new Map(rows.map((row) => [row.key, { ...row, isOpen: row.state === 'open' }])),
			today,
		);
	}

	/** An import gives `caseId`, since its cases keep their IDs. */
	caseFor(found: Found, caseId?: string): string {
		if (found.group.by === 'bin') return caseId ?? this.batchFor(found);
		const keys = keysOf(found);
		const joined = keys.map((key) => this.keys.get(key)).find(Boolean);
		const id = caseId ?? joined?.caseId ?? keys.at(-1) ?? found.group.id;
		for (const key of keys) if (caseId || !this.keys.has(key)) this.remember({ key, caseId: id, day: null });
		return id;
	}

	async save(db: Database): Promise<void> {
		await upsert(db, 'caseKeys', ['key'], [...this.changed.values()]);
	}

	/** A case takes one BIN's cards until the day ends or it is closed. Its ID comes from its first card. */
	private batchFor({ group, id: firstCard, emissionId }: Found): string {
		const batch = this.keys.get(group.id);
		if (batch?.isOpen && batch.day === this.today) return batch.caseId;
		const caseId = digestOf(group.id, firstCard, emissionId);
		this.remember({ key: group.id, caseId, day: this.today });
		return caseId;
	}

	private remember(row: CaseKeyRow): void {
		this.keys.set(row.key, { ...row, isOpen: true });
		this.changed.set(row.key, row);
	}
}
