import { insertNew } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import type { EntryRow, Origin } from '../database/tables/log';
import { randomKey } from '../digest';
import { isCaseId, type NewEntry } from './entry';
import { milestonesOf } from './milestones';
import { refreshCases, type Touch } from './refresh';

/** Who or what makes a change. */
export interface Cause {
	/** A person's address, or the name of a workflow or a system. */
	actor: string;
	/** The workflow whose step it is. Its own triggers do not hear of the change. */
	workflowId?: string;
	/** The Name whose work it is, which the change gives no further work. */
	name?: string;
	/** Without one, an entry takes the origin of its case. */
	origin?: Origin;
	/** For what is learned late, such as a person's closing of a ticket. It is now by default. */
	at?: number;
}

/** What an entry keeps of its case as it was at the time. */
type CaseFacts = Pick<CaseRow, 'priority' | 'openedAt' | 'origin'>;

/** A write to one tenant. Each case that gets an entry is brought up to date before the commit. */
export class Transaction {
	private touched = new Map<string, Touch>();
	private readonly startedAt = Date.now();
	private revision: number;

	private constructor(
		readonly db: Database,
		public cause: Cause,
		private readonly firstRevision: number,
	) {
		this.revision = firstRevision;
	}

	static async begin(db: Database, cause: Cause): Promise<Transaction> {
		// The update changes nothing, and takes the tenant's lock in both databases.
		const { revision } = await db
			.updateTable('tenant')
			.set(({ ref }) => ({ revision: ref('revision') }))
			.returning('revision')
			.executeTakeFirstOrThrow();
		return new Transaction(db, cause, revision);
	}

	get now(): number {
		return this.cause.at ?? this.startedAt;
	}

	async hasEntry(key: string): Promise<boolean> {
		const row = await this.db.selectFrom('entries').select('key').where('key', '=', key).executeTakeFirst();
		return row !== undefined;
	}

	/** Gives the entry as it was stored, or undefined if one with its key is there already. */
	async append(entry: NewEntry): Promise<EntryRow | undefined> {
		if (entry.key && (await this.hasEntry(entry.key))) return undefined;
		return await this.appendNew(entry);
	}

	/** For an entry whose key is known to be new. */
	async appendNew(entry: NewEntry): Promise<EntryRow> {
		const facts = await this.db
			.selectFrom('cases')
			.select(['priority', 'openedAt', 'origin', 'role'])
			.where('id', '=', entry.caseId)
			.executeTakeFirst();
		const row = this.toRow(entry, facts);
		await this.db.insertInto('entries').values(row).execute();
		if (facts) await insertNew(this.db, 'milestones', milestonesOf(row, facts));
		this.touch(row);
		return row;
	}

	/** Numbers an entry. This is for those who insert many at once, and must then touch their cases. */
	toRow({ caseId, type, data, key = randomKey(), note }: NewEntry, facts?: CaseFacts): EntryRow {
		const { actor, workflowId = null, origin } = this.cause;
		return {
			revision: ++this.revision,
			key,
			caseId,
			type,
			at: this.now,
			actor,
			workflowId,
			origin: origin ?? facts?.origin ?? 'watch',
			priority: facts?.priority ?? null,
			openedAt: facts?.openedAt ?? null,
			note: note || null,
			data: JSON.stringify(data),
		};
	}

	/** Marks a case as changed by an entry. Set `hasNews` on the result where that deserves an event. */
	touch({ caseId, key, revision }: Pick<EntryRow, 'caseId' | 'key' | 'revision'>): Touch {
		const touch = this.touched.get(caseId) ?? { key, revision, hasNews: false };
		touch.key = key;
		touch.revision = revision;
		if (isCaseId(caseId)) this.touched.set(caseId, touch);
		return touch;
	}

	/** Brings the touched cases up to date now, for a change that goes on to read them. */
	async refresh(): Promise<void> {
		const { touched } = this;
		if (touched.size === 0) return;
		this.touched = new Map();
		const events = await refreshCases(this.db, touched, {
			now: this.now,
			name: this.cause.name,
			toRow: (entry, facts) => this.toRow(entry, facts),
		});
		await insertNew(this.db, 'entries', events);
	}

	/** Makes part of the change in another's name, or at another time. */
	async as<Result>(cause: Cause, change: () => Promise<Result>): Promise<Result> {
		const own = this.cause;
		await this.refresh();
		this.cause = cause;
		const result = await change();
		await this.refresh();
		this.cause = own;
		return result;
	}

	async finish(): Promise<void> {
		await this.refresh();
		if (this.revision > this.firstRevision)
			await this.db.updateTable('tenant').set({ revision: this.revision }).execute();
	}
}
