import { digitsOf, wholeCardNumber } from '../core/cardNumbers';
import { countOf, type JsonRecord } from '../core/json';
import { isLeak, type KindName } from '../core/kinds';
import { isMasked, MASK } from '../core/span';
import { oneLine } from '../core/text';
import { parseRecordTime } from '../core/time';
import { FIELD_NAMES, ROLE_WORDS } from './assumed';
import { Fields, type Field } from './fields';
import { hexId } from './identity/hexId';
import * as version1 from './identity/version1';
import { KINDS } from './kinds';
import { ROLES, type Kind, type Role } from './kinds/kind';
import { maskRecord, type MaskRules } from './mask';
import type { Claims, Details, Signal } from './parse/facts';
import type { DetailName, FieldOverrides, Overrides } from './parse/overrides';
import type { FindingRules } from './rules';
import { severityOfScore, severityOfWord, type Severity } from './severity';

export { hexId };
export type { FieldOverrides, Overrides };

export interface ParseOptions {
	rules: FindingRules;
	overrides?: Overrides;
	/** The watched domain that the record was listed for. */
	domain?: string;
}

export const secretFieldsOf = (overrides: FieldOverrides): string[] =>
	Object.values(overrides).flatMap(({ secrets = [] } = {}) => secrets);

export const maskRulesOf = (kind: KindName, overrides: Overrides): MaskRules => ({
	isLeak: isLeak(kind),
	hashesAreFiles: kind === 'document',
	secretFields: overrides.secrets,
});

export const maskVictim = (record: JsonRecord, _rules: FindingRules, overrides: FieldOverrides): JsonRecord =>
	maskRecord(record, { isLeak: true, secretFields: secretFieldsOf(overrides) });

const EMAIL_ADDRESS = /(?<![\w.%+-])[\w.%+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,9}/i;
const EXPIRY_FORMS = [
	/^(?<month>\d\d?) ?[/.|-] ?(?<year>\d\d|20\d\d)$/,
	/^(?<month>\d\d)(?<year>\d\d|20\d\d)$/,
	/^(?<year>20\d\d)[/-](?<month>\d\d?)(?:[/-]\d\d?(?:[T ].*)?)?$/,
];

export class ParsedRecord {
	readonly kind: Kind;
	readonly raw: Fields;
	readonly rules: FindingRules;
	readonly overrides: Overrides;
	readonly domain?: string;
	readonly isFinding: boolean = true;
	readonly claims: Claims = { keys: [], mayBeOldNews: false };
	readonly paths: Partial<Record<DetailName | 'password', string>> = {};
	readonly unknownPaths: string[] = [];
	private maskedFields?: Fields;

	constructor(
		readonly kindName: KindName,
		record: JsonRecord,
		{ rules, overrides = {}, domain }: ParseOptions,
	) {
		this.kind = KINDS[kindName];
		this.raw = new Fields(record);
		this.rules = rules;
		this.overrides = overrides;
		this.domain = domain;
	}

	get masked(): Fields {
		return (this.maskedFields ??= new Fields(
			maskRecord(this.raw.record, maskRulesOf(this.kindName, this.overrides)),
		));
	}

	idFields(): Field[] {
		return version1.idFieldsOf(this.kindName, this.raw, this.overrides.id);
	}

	get severityField(): Field | undefined {
		const { severity } = this.overrides;
		if (severity) return this.raw.at(severity);
		const fields = FIELD_NAMES.severity.flatMap((name) => this.raw.own([name]) ?? []);
		return fields.find(({ text }) => severityOfWord(text) !== 'unknown') ?? fields[0];
	}

	get ownSeverity(): Severity | undefined {
		const inWords = severityOfWord(this.severityField?.text ?? '');
		const isScored = inWords === 'unknown' && this.kindName === 'cve';
		const severity = isScored ? severityOfScore(Number(this.raw.own(['score'])?.text)) : inWords;
		return severity === 'unknown' ? undefined : severity;
	}

	get severity(): Severity {
		return this.ownSeverity ?? this.kind.defaultSeverity;
	}

	get timeField(): Field | undefined {
		const { time } = this.overrides;
		const fields = time ? [this.raw.at(time)] : FIELD_NAMES.time.map((name) => this.raw.own([name]));
		return fields.find((field) => field && parseRecordTime(field.text) !== undefined);
	}

	get time(): number | undefined {
		return parseRecordTime(this.timeField?.text ?? '');
	}

	private get row(): version1.Row {
		return { kind: this.kindName, raw: this.raw, idPaths: this.overrides.id };
	}

	get key(): string {
		return version1.keyOf(this.row, () => this.masked.record);
	}

	get findingId(): string {
		return version1.findingIdOf(this.row, this.masked);
	}

	private subjectIn(fields: Fields): string | undefined {
		const named = this.overrides.subject ? fields.at(this.overrides.subject) : undefined;
		const found = named ?? fields.find(version1.NAMES[this.kindName].subject);
		return (found ?? (this.kindName === 'credential' ? fields.match(EMAIL_ADDRESS) : undefined))?.text;
	}

	get subjectName(): string | undefined {
		return oneLine(this.subjectIn(this.masked) ?? '', 254) || undefined;
	}

	get subjectKey(): string | undefined {
		const name = this.subjectIn(this.masked);
		if (!name || (name === MASK && this.kindName === 'credential')) return undefined;
		if (this.kindName !== 'card') return oneLine(name, 2000).toLowerCase();
		return `${oneLine(name, 2000)} ${this.expiresAt ?? ''}`;
	}

	get expiresAt(): number | undefined {
		const expiry = this.raw.text(...FIELD_NAMES.expiry) ?? '';
		const { month, year } = EXPIRY_FORMS.map((form) => form.exec(expiry)?.groups).find(Boolean) ?? {};
		return Number(month) >= 1 && Number(month) <= 12
			? Date.UTC(2000 + (Number(year) % 100), Number(month))
			: undefined;
	}

	get cardLength(): number | undefined {
		return this.kindName === 'card' ? this.secret?.length : undefined;
	}

	get accountAddress(): string | undefined {
		return this.subjectIn(this.raw)?.match(EMAIL_ADDRESS)?.[0].toLowerCase();
	}

	get statedRole(): Role | undefined {
		const { raw, overrides } = this;
		const fields = overrides.role
			? [raw.at(overrides.role)]
			: [
					...FIELD_NAMES.role.map((name) => raw.find([name])),
					...FIELD_NAMES.vagueRole.map((name) => raw.own([name])),
				];
		const roleOfWord = (word = '') =>
			ROLES.find((role) => role !== 'unknown' && ROLE_WORDS[role].includes(word));
		return fields.map((field) => roleOfWord(field?.text.toLowerCase())).find(Boolean);
	}

	get secret(): string | undefined {
		if (this.kindName === 'card') return wholeCardNumber(this.raw.text(...FIELD_NAMES.cardNumber) ?? '');
		const password = this.kindName === 'credential' ? this.raw.find(FIELD_NAMES.password)?.raw : undefined;
		return password === undefined || isMasked(password) ? undefined : password;
	}

	get signals(): Signal[] {
		return this.kindName === 'credential' && this.secret ? ['plaintext'] : [];
	}

	get details(): Details {
		const text = (...names: string[]) => this.masked.text(...names) ?? null;
		const [name, source] = [this.subjectName ?? null, text(...FIELD_NAMES.source)];
		if (this.kindName === 'credential') {
			const site = text(...FIELD_NAMES.site)?.replace(/^[a-z]+:\/\/(?:[^/]*@)?([^/?#:|]+).*/is, '$1') ?? null;
			const device = text(...FIELD_NAMES.device);
			return {
				account: name,
				site,
				device,
				malware: text('malware'),
				source,
				leakedAt: null,
				victimId: text('victimid'),
				logins: null,
			};
		}
		if (this.kindName === 'card') {
			const expiresOn = this.expiresAt ? new Date(this.expiresAt - 1).toISOString().slice(0, 7) : null;
			return {
				bin: name?.match(/^\d{6}/)?.[0] ?? null,
				last4: digitsOf(name ?? '').slice(-4) || null,
				expiresOn,
				source,
				leakedAt: null,
			};
		}
		if (this.kindName === 'document') return { name, source };
		if (this.kindName === 'cve') return { host: null, port: null, name };
		return { host: name, port: countOf(text('port')) ?? null, name: text('name') };
	}

	get outline(): JsonRecord {
		return this.masked.record;
	}
}
