import { createHash, randomBytes } from 'node:crypto';
import { isRecord, parseJson, type JsonRecord } from '../core/json';
import { toIso } from '../core/time';

/** The log is users' data. Entries may gain fields, and any other change needs a new format. */
const FORMAT = '1';

export const LOG_COLUMNS = ['caseId', 'type', 'at', 'actor', 'data', 'key', 'format', 'checksum'] as const;

export interface Entry<Data = object> {
	/** Of a case's entries with one key, only the first counts. */
	key: string;
	/** A group's ID, or a word for what belongs to no case, such as `watch`. */
	caseId: string;
	type: string;
	at: number;
	/** A person's name or address, or the name of a file. */
	actor: string;
	data: Data;
}

/** What the data of any entry may ask of its case. */
export interface Remarks {
	/** Plain text for a comment on the ticket. It reopens nothing. */
	note?: string;
	/** The keys of the findings that leave nothing to do. A ticket closes when none of its findings is open. */
	settles?: string[];
}

export const isCaseId = (id: string): boolean => /^[0-9a-f]{32}$/.test(id);

export const digestOf = (...parts: unknown[]): string =>
	createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

export const randomKey = (): string => randomBytes(8).toString('hex');

/** Makes and recognises the entries of one type. Give a `key` where writing one twice must change nothing. */
export function entryType<Data extends object>(type: string) {
	const is = (entry?: Entry): entry is Entry<Data> => entry?.type === type;
	return {
		type,
		is,
		in: (entries: Entry[]): Array<Entry<Data>> => entries.filter(is),
		make: (
			caseId: string,
			actor: string,
			data: Data,
			{ key = randomKey(), at = Date.now() } = {},
		): Entry<Data> => ({ key, caseId, type, at, actor, data }),
	};
}

export function toRow({ key, caseId, type, at, actor, data }: Entry): JsonRecord {
	const text = JSON.stringify(data);
	const checksum = digestOf(key, caseId, type, text);
	return { caseId, type, at: toIso(at), actor, data: text, key, format: FORMAT, checksum };
}

/** Undefined for a row that is damaged, foreign or of a later format. The checksum vouches for the data's shape. */
export function fromRow(row: JsonRecord): Entry | undefined {
	const { key, caseId, type, actor, format, checksum } = row;
	if (format !== FORMAT || checksum !== digestOf(key, caseId, type, row.data)) return undefined;
	const [at, data] = [Date.parse(String(row.at)), parseJson(String(row.data))];
	if (Number.isNaN(at) || !isRecord(data)) return undefined;
	return { key: String(key), caseId: String(caseId), type: String(type), at, actor: String(actor), data };
}
