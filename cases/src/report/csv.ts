import { csvCell } from '../../../nodes/ThreatIntel/core/csv';

export type Cell = Parameters<typeof csvCell>[0];

/** Each column's name, and how to get its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

const lineOf = (cells: Cell[]) => `${cells.map(csvCell).join()}\r\n`;

/** A CSV file in parts, so that its size does not matter. */
export async function* toCsv<Row>(
	columns: Columns<Row>,
	parts: AsyncIterable<Row[]>,
): AsyncGenerator<string> {
	// Without the byte-order mark, Excel reads UTF-8 as another encoding.
	yield `\ufeff${lineOf(Object.keys(columns))}`;
	const cellMakers = Object.values(columns);
	for await (const rows of parts)
		yield rows.map((row) => lineOf(cellMakers.map((cellOf) => cellOf(row)))).join('');
}
