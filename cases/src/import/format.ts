import { isRecord, parseJson, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { digestOf } from '../digest';

/** An entry of a case log of format 1, which release 0.2.0 kept in an n8n data table. */
export interface LogEntry<Data = object> {
	/** Of a case's entries with one key, only the first counts. */
	key: string;
	caseId: string;
	type: string;
	at: number;
	actor: string;
	data: Data;
}

/** That format's digest, of which its checksums, keys and marks are made. */
export const logDigestOf = (...parts: unknown[]): string => digestOf(...parts).slice(0, 16);

/** The key that an entry has in the database. */
export const importedKeyOf = (caseId: string, key: string): string => digestOf('import', caseId, key);

/** Undefined for a row that is damaged or foreign. The checksum vouches for the shape of the data. */
export function toLogEntry(row: JsonRecord): LogEntry | undefined {
	const { key, caseId, type, actor, format, checksum } = row;
	if (format !== '1' || checksum !== logDigestOf(key, caseId, type, row.data)) return undefined;
	const at = Date.parse(String(row.at));
	const data = parseJson(String(row.data));
	if (Number.isNaN(at) || !isRecord(data)) return undefined;
	return { key: String(key), caseId: String(caseId), type: String(type), at, actor: String(actor), data };
}
