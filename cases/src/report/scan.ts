import type { SelectQueryBuilder } from 'kysely';
import type { Tables } from '../database/schema';
import type { EntryRow } from '../database/tables/log';
import type { Stretch } from './period';

const ROWS_PER_READ = 2000;

/** Reads the entries of a stretch in the order of their times, in parts, between which n8n does its other work. */
export async function* scanEntries<Row extends Pick<EntryRow, 'at' | 'revision'>>(
	entries: SelectQueryBuilder<Tables, 'entries', Row>,
	{ from, to }: Stretch,
): AsyncGenerator<Row[]> {
	let last: Pick<EntryRow, 'at' | 'revision'> | undefined = { at: from, revision: -1 };
	while (last) {
		const { at, revision }: Pick<EntryRow, 'at' | 'revision'> = last;
		const rows: Row[] = await entries
			.where('entries.at', '>=', at)
			.where('entries.at', '<', to)
			.where((entry) => entry('entries.at', '>', at).or('entries.revision', '>', revision))
			.orderBy('entries.at')
			.orderBy('entries.revision')
			.limit(ROWS_PER_READ)
			.execute();
		yield rows;
		last = rows[ROWS_PER_READ - 1];
	}
}
