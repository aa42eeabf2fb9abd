import { csvCell } from '../../core/csv';

export interface Card {
	/** Undefined where the service sent the number masked. */
	fingerprint?: string;
	maskedNumber: string;
	/** YYYY-MM, or empty. */
	expiry: string;
	id: string;
}

export interface ListedCards {
	cards: Card[];
	/** Whether a list came empty. That may be the service's fault, so it proves nothing gone. */
	hasEmptyList: boolean;
}

/** The cells of a line, as the file spells them. */
type CsvRow = [number: string, expiry: string, id: string, addedOn?: string];

const HOTLIST = {
	name: 'card-hotlist.csv',
	header: 'fingerprint,expiry,card_id,added_on',
	line: /^([^,]+),([^,]*),(.*),(\d{4}-\d\d-\d\d)$/,
};
const MASKED = {
	name: 'cards-without-fingerprint.csv',
	header: 'masked_number,expiry,card_id',
	line: /^([^,]+),([^,]*),(.*)$/,
};

function rowsIn(texts: string[], { header, line }: typeof HOTLIST): CsvRow[] {
	const [, ...lines] = texts.find((text) => text.startsWith(header))?.split(/\r?\n/) ?? [];
	return lines
		.map((text) => line.exec(text)?.slice(1) as CsvRow | undefined)
		.filter((row) => row !== undefined);
}

const cardKey = ([number, expiry]: CsvRow) => `${number},${expiry}`;

/** Many cards share a masked number and an expiry, so only the ID tells them apart. */
const maskedKey = (row: CsvRow) => row.join();

/** The last row of each key. */
const distinct = (rows: CsvRow[], keyOf: (row: CsvRow) => string) => [
	...new Map(rows.map((row) => [keyOf(row), row])).values(),
];

const toFile = (fileName: string, header: string, rows: CsvRow[]) => ({
	fileName,
	cards: rows.length,
	text: [header, ...rows.map((row) => row.join()).sort(), ''].join('\n'),
});

/** The three files, from the cards that the service lists and the texts of the last run's files. */
export function hotlistFiles({ cards, hasEmptyList }: ListedCards, lastTexts: string[], today: string) {
	const rowOf = (number: string, { expiry, id }: Card): CsvRow => [csvCell(number), expiry, csvCell(id)];
	const whole = cards.flatMap((card) => (card.fingerprint ? [rowOf(card.fingerprint, card)] : []));
	const masked = cards.flatMap((card) => (card.fingerprint ? [] : [rowOf(card.maskedNumber, card)]));
	const isValid = ([, expiry]: CsvRow) => !expiry || expiry >= today.slice(0, 7);
	const withKept = (last: CsvRow[], rows: CsvRow[]) =>
		[...(hasEmptyList ? last : []), ...rows].filter(isValid);

	// A card keeps the day on which it entered the list. The service's own date may be long before that.
	const last = rowsIn(lastTexts, HOTLIST);
	const addedOn = new Map(last.map((row) => [cardKey(row), row[3]]));
	const dated = whole.map((row): CsvRow => [row[0], row[1], row[2], addedOn.get(cardKey(row)) ?? today]);
	const listed = distinct(withKept(last, dated), cardKey);

	const added = listed.filter(([, , , day]) => day === today);
	return [
		toFile(`card-hotlist-added-${today}.csv`, HOTLIST.header, added),
		toFile(HOTLIST.name, HOTLIST.header, listed),
		toFile(MASKED.name, MASKED.header, distinct(withKept(rowsIn(lastTexts, MASKED), masked), maskedKey)),
	];
}
