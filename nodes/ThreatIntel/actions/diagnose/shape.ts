import { faultOfNoList, findList, holdsArray, toPage, toResource } from '../../api/envelope';
import type { Reply } from '../../api/errors';
import type { Fault } from '../../core/fault';
import { isRecord, type Json, type JsonRecord } from '../../core/json';
import type { KindName } from '../../core/kinds';
import { isSecretName, type MaskRules } from '../../records/mask';
import { leavesOf as valuesOf } from '../../records/read/leaves';
import { maskRulesOf } from '../../records/recordFacts';
import type { ParsedRecord, Overrides } from '../../records/record';

export const OTHER = '(other)';
const MAX_FIELD_NAMES = 200;
const PAGING_FIELDS = ['hasMore', 'nextPage', 'currentPage', 'pageSize', 'totalPages', 'totalRecords'];

/** A record may be keyed by leaked values, such as addresses, so only what looks like a field's name is shown. */
const shown = (name: string) => (/^[a-z_][a-z_-]{0,40}\d{0,3}$/i.test(name) ? name : OTHER);
const shownPath = (path: string) => (/^[\w.-]+$/.test(path) ? path.split('.').map(shown).join('.') : OTHER);

export type Pair = [raw: JsonRecord, masked: JsonRecord];

/** Each leaf's path, and whether masking changed it. The names inside a secret may be secrets too. */
function leavesOf([record, maskedRecord]: Pair, rules: MaskRules): Array<[string, boolean]> {
	const values = new Set(valuesOf(record).map(({ value }) => String(value).split('@')[0]));
	const nameOf = (name: string, path: string) =>
		path ? `${path}.${values.has(name) ? OTHER : shown(name)}` : shown(name);

	const walk = (
		value: Json,
		masked: Json | undefined,
		path: string,
		isSecret: boolean,
	): Array<[string, boolean]> => {
		if (Array.isArray(value) && value.length > 0 && Array.isArray(masked)) {
			return value.flatMap((element, index) => walk(element, masked[index], `${path}[]`, isSecret));
		}
		if (!isRecord(value) || !isRecord(masked) || isSecret)
			return [[path, JSON.stringify(value) !== JSON.stringify(masked)]];
		return Object.entries(value).flatMap(([name, inner]) =>
			walk(inner, masked[name], nameOf(name, path), isSecretName(name, rules)),
		);
	};
	return walk(record, maskedRecord, '', false);
}

export const distinct = (names: string[]): string[] => [...new Set(names)].slice(0, MAX_FIELD_NAMES);

export function describeFields(
	pairs: Pair[],
	rules: MaskRules,
): { fields: string[]; maskedFields: string[] } {
	const leaves = pairs.flatMap((pair) => leavesOf(pair, rules));
	return {
		fields: distinct(leaves.map(([path]) => path)),
		maskedFields: distinct(leaves.filter(([, isMasked]) => isMasked).map(([path]) => path)),
	};
}

function orderOf(values: Array<number | undefined>, rising: string, falling: string): string | undefined {
	const known = values.filter((value): value is number => Number.isFinite(value));
	if (new Set(known).size < 2) return undefined;
	const steps = known.slice(1).map((value, index) => value - (known[index] ?? value));
	if (steps.every((step) => step >= 0)) return rising;
	return steps.every((step) => step <= 0) ? falling : 'none apparent';
}

export function describeRecords(kind: KindName, records: ParsedRecord[], overrides: Overrides = {}) {
	const used = (pathsOf: (record: ParsedRecord) => Array<string | undefined>) =>
		distinct(records.flatMap(pathsOf).flatMap((path) => (path ? shownPath(path) : []))).join(', ') || null;
	const ids = records.map((record) => Number(record.idFields()[0]?.text));
	const times = records.map(({ time }) => time);
	return {
		...describeFields(
			records.map(({ raw, masked }) => [raw.record, masked.record]),
			maskRulesOf(kind, overrides),
		),
		idField: used((record) => record.idFields().map(({ path }) => path)),
		timeField: used(({ timeField }) => [timeField?.path]),
		severityField: used(({ severityField }) => [severityField?.path]),
		order:
			orderOf(times, 'oldest first', 'newest first') ??
			orderOf(ids, 'rising IDs', 'falling IDs') ??
			'unknown',
	};
}

export interface Shape {
	records: JsonRecord[];
	report: JsonRecord;
	fault?: Fault;
}

export function listShape(reply: Reply, listKey: string | string[]): Shape {
	const list = findList(reply.body, listKey);
	if (!list) {
		const topLevelFields = isRecord(reply.body) ? distinct(Object.keys(reply.body).map(shown)) : [];
		return {
			records: [],
			report: { envelope: 'not recognised', topLevelFields },
			fault: faultOfNoList(reply),
		};
	}
	const { records, pageSize = null, total = null } = toPage(reply, listKey, 1);
	const paging = PAGING_FIELDS.filter((name) => name in list.paging).join(', ') || 'none';
	const envelope = list.path.join('.') || 'bare array';
	return { records, report: { envelope, paging, pageSize, total, recordsOnFirstPage: records.length } };
}

export function resourceShape(reply: Reply): Shape {
	if (holdsArray(reply)) return listShape(reply, 'data');
	const resource = toResource(reply);
	return { records: [resource], report: { envelope: resource === reply.body ? 'bare object' : 'data' } };
}
