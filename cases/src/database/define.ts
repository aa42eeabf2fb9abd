import type { CreateTableBuilder, SchemaModule } from 'kysely';

export type Flag = 0 | 1;

export const flag = (isSet: boolean): Flag => (isSet ? 1 : 0);

/** A column that ends in a question mark may be null. */
type ColumnType<Value> =
	`${NonNullable<Value> extends number ? 'number' : 'text'}${null extends Value ? '?' : ''}`;

interface Definition<Row> {
	columns: { [Column in keyof Row]-?: ColumnType<Row[Column]> };
	primaryKey: Array<keyof Row & string>;
	indexes?: Array<Array<keyof Row & string>>;
	uniqueIndexes?: Array<Array<keyof Row & string>>;
}

/** Makes a table whose columns the compiler has held against the type of its rows. */
export async function createTable<Row>(
	schema: SchemaModule,
	name: string,
	{ columns, primaryKey, indexes = [], uniqueIndexes = [] }: Definition<Row>,
): Promise<void> {
	let table: CreateTableBuilder<string, string> = schema.createTable(name);
	for (const [column, type] of Object.entries<string>(columns)) {
		table = table.addColumn(column, type.startsWith('number') ? 'bigint' : 'text', (definition) =>
			type.endsWith('?') ? definition : definition.notNull(),
		);
	}
	await table.addPrimaryKeyConstraint(`${name}_primary`, primaryKey).execute();

	const indexOn = (indexed: string[]) =>
		schema
			.createIndex([name, ...indexed].join('_'))
			.on(name)
			.columns(indexed);
	for (const indexed of indexes) await indexOn(indexed).execute();
	for (const indexed of uniqueIndexes) await indexOn(indexed).unique().execute();
}
