import type { InsertObject, Kysely, OnConflictBuilder } from 'kysely';
import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import type { Database, Tables } from './schema';

/** Well under the number of values that either database takes in one statement. */
export const ROWS_PER_STATEMENT = 500;

/** Runs a query with a list of values, in as many parts as that takes. */
export async function selectFor<Value, Row>(
	values: Iterable<Value>,
	select: (some: Value[]) => { execute(): Promise<Row[]> },
): Promise<Row[]> {
	const parts: Row[][] = [];
	for (const some of inBatches([...new Set(values)], ROWS_PER_STATEMENT))
		parts.push(await select(some).execute());
	return parts.flat();
}

export async function insertAll<Table extends keyof Tables>(
	db: Database,
	table: Table,
	rows: Array<Tables[Table]>,
): Promise<void> {
	for (const some of inBatches(rows, ROWS_PER_STATEMENT))
		await db
			.insertInto(table)
			.values(some as Array<InsertObject<Tables, Table>>)
			.execute();
}

/** Inserts rows. One whose key exists is left as it is. */
export async function insertNew<Table extends keyof Tables>(
	db: Database,
	table: Table,
	rows: Array<Tables[Table]>,
): Promise<void> {
	for (const some of inBatches(rows, ROWS_PER_STATEMENT)) {
		await db
			.insertInto(table)
			.values(some as Array<InsertObject<Tables, Table>>)
			.onConflict((conflict) => conflict.doNothing())
			.execute();
	}
}

type AnyTables = Record<string, Record<string, unknown>>;

/** Inserts rows. One whose key exists is replaced. No two of them may share a key. */
export async function upsert<Table extends keyof Tables>(
	db: Database,
	table: Table,
	key: Array<keyof Tables[Table] & string>,
	rows: Array<Tables[Table]>,
): Promise<void> {
	const others = Object.keys(rows[0] ?? {}).filter((column) => !(key as string[]).includes(column));
	const replace = (conflict: OnConflictBuilder<AnyTables, string>) =>
		conflict
			.columns(key)
			.doUpdateSet(({ ref }) =>
				Object.fromEntries(others.map((column) => [column, ref(`excluded.${column}`)])),
			);
	for (const some of inBatches(rows, ROWS_PER_STATEMENT)) {
		await (db as unknown as Kysely<AnyTables>)
			.insertInto(table as string)
			.values(some as unknown as Array<Record<string, unknown>>)
			.onConflict(replace)
			.execute();
	}
}
