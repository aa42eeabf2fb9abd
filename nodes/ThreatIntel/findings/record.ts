import { createHash } from 'node:crypto';
import { isRecord, type Json, type JsonRecord } from '../core/json';
import { FIELD_NAMES } from './assumed';
import { Fields, type Field } from './fields';
import { type KindName } from '../core/kinds';
import { KINDS } from './kinds';
import type { Kind } from './kinds/kind';
import { hiddenValues, maskRecord, type MaskRules } from './mask';
import { isMasked, MASK } from '../core/span';
import { compact } from './names';
import { severityOfWord, type Severity } from './severity';
import { parseRecordTime } from '../core/time';

/** What a user says about one kind where the live service differs from our assumptions. */
export interface Overrides {
	id?: string[];
	subject?: string;
	role?: string;
	time?: string;
	severity?: string;
	secrets?: string[];
	query?: JsonRecord;
}

export type FieldOverrides = Partial<Record<KindName, Overrides>>;

/** For a record that is of no one kind. */
export const secretFieldsOf = (overrides: FieldOverrides): string[] =>
	Object.values(overrides).flatMap(({ secrets = [] } = {}) => secrets);

export const hexId = (...parts: Json[]): string =>
	createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

export const maskRulesOf = (kind: KindName, overrides: Overrides): MaskRules => ({
	...KINDS[kind].mask,
	secretFields: overrides.secrets,
});

const CHANGING_FIELDS = new Set([...FIELD_NAMES.severity, ...FIELD_NAMES.lastChange]);

/** The same whatever the order of its fields, and whichever of them are known to change. */
function canonical(value: Json): Json {
	if (Array.isArray(value)) return value.map(canonical);
	if (!isRecord(value)) return value;
	return Object.entries(value)
		.filter(([name]) => !CHANGING_FIELDS.has(compact(name)))
		.sort(([a], [b]) => (a < b ? -1 : 1))
		.map(([name, inner]) => [name, canonical(inner)]);
}

/** Addresses and host names have no case. A path or a password in a raw line has. */
const withoutCase = (text: string) => (/[/:\\]/.test(text) ? text : text.toLowerCase());

/** One record as its kind understands it. Masking is put off, since most records of a scan never need it. */
export class ParsedRecord {
	readonly kind: Kind;
	readonly raw: Fields;
	private maskedFields?: Fields;

	constructor(
		readonly kindName: KindName,
		record: JsonRecord,
		readonly overrides: Overrides = {},
	) {
		this.kind = KINDS[kindName];
		this.raw = new Fields(record);
	}

	get masked(): Fields {
		return (this.maskedFields ??= new Fields(
			maskRecord(this.raw.record, maskRulesOf(this.kindName, this.overrides)),
		));
	}

	/** The fields that hold the record's own ID: all of them, or none. */
	idFields(fields = this.raw): Field[] {
		const found = this.overrides.id?.map((path) => fields.at(path)) ?? [fields.own(this.kind.idFields)];
		return found.every((field) => field !== undefined) ? found : [];
	}

	get severityField(): Field | undefined {
		const { severity } = this.overrides;
		if (severity) return this.raw.at(severity);
		const fields = FIELD_NAMES.severity.flatMap((name) => this.raw.own([name]) ?? []);
		return fields.find(({ text }) => severityOfWord(text) !== 'unknown') ?? fields[0];
	}

	/** Undefined unless the record carries a known severity. */
	get ownSeverity(): Severity | undefined {
		const inWords = severityOfWord(this.severityField?.text ?? '');
		const severity = inWords === 'unknown' ? this.kind.severityOf?.(this.raw) : inWords;
		return severity === 'unknown' ? undefined : severity;
	}

	get severity(): Severity {
		return this.ownSeverity ?? this.kind.defaultSeverity;
	}

	/** At the top level only: a nested time is an owner's. */
	get timeField(): Field | undefined {
		const { time } = this.overrides;
		const fields = time ? [this.raw.at(time)] : FIELD_NAMES.time.map((name) => this.raw.own([name]));
		return fields.find((field) => field && parseRecordTime(field.text) !== undefined);
	}

	get time(): number | undefined {
		return parseRecordTime(this.timeField?.text ?? '');
	}

	/** Tells records apart for the trigger. It may hold a secret, so it is stored only as a salted digest. */
	get key(): string {
		const id = this.idFields();
		if (id.length > 0) return JSON.stringify([this.kindName, ...id.map(({ text }) => text)]);
		const identity = this.identity((names) => this.raw.find(names)?.text);
		if (!identity) return JSON.stringify([this.kindName, { record: canonical(this.raw.record) }]);
		return JSON.stringify([this.kindName, { identity, secret: this.distinguishingSecret() }]);
	}

	/** The same in every node and instance. It is made from masked values, so no secret enters it. */
	get findingId(): string {
		const id = this.idFields().map(({ text }) => text);
		const maskedId = this.idFields(this.masked).map(({ text }) => text);
		if (id.length > 0 && id.every((text, index) => text === maskedId[index]))
			return hexId(this.kindName, ...id);
		const identity = this.identity((names) => this.publicText((fields) => fields.find(names)));
		return hexId(this.kindName, identity ? { identity } : { record: canonical(this.masked.record) });
	}

	/** A masked value, except where a user name is also the password: "admin" must still differ from "root". */
	publicText(pick: (fields: Fields) => Field | undefined): string | undefined {
		const text = pick(this.masked)?.text;
		return text === MASK && this.kind.subject.type === 'person' ? pick(this.raw)?.text : text;
	}

	private identity(read: (names: readonly string[]) => string | undefined): string[] | undefined {
		const values = this.kind.identityFields.map((names) => withoutCase(read(names) ?? ''));
		// A site without its account would fold everyone who uses the site into one record.
		return values[0] ? values : undefined;
	}

	/** A second password for the same account is a second leak. */
	private distinguishingSecret(): Json {
		if (this.kind.subject.type !== 'person') return null;
		const password = this.raw.own(FIELD_NAMES.password)?.raw;
		if (password !== undefined && !isMasked(password)) return password;
		return hiddenValues(this.raw.record, this.masked.record).map(String).sort();
	}
}
