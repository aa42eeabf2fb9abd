import { countOf, type JsonRecord } from '../core/json';
import { isLeak, type KindName } from '../core/kinds';
import { oneLine } from '../core/text';
import { FIELD_NAMES } from './assumed';
import { Fields, type Field } from './identity/reader/fields';
import { findingIdOf, keyOf, outlineOf, subjectKeyOf } from './identity';
import { cardClaims, credentialClaims, NO_CLAIMS } from './identity/claims';
import { idFieldsOf, subjectOf } from './identity/v1';
import { ownIdsOf } from './identity/v2';
import { fieldOf, Leak } from './leak';
import { maskRecord, type MaskRules } from './mask';
import { MAX_DETAIL_LENGTH } from './details';
import { exposureFieldsOf, isClosedPort, isRemoteAccess } from './exposure';
import type { Claims, Details, Role, Signal } from './facts';
import { addressIn } from './identity/reader/forms';
import type { FieldOverrides, Overrides } from './identity/overrides';
import { readTime } from './identity/reader/times';
import type { FindingRules } from './rules';
import { DEFAULT_SEVERITIES, severityOfScore, severityOfWord, type Severity } from './severity';

export { hexId } from './identity/hexId';
export { identityPathsOf } from './identity';
export { maskVictim, secretFieldsOf } from './mask';
export type { FieldOverrides, Overrides };

export interface ParseOptions {
	rules: FindingRules;
	overrides?: Overrides;
	/** The watched domain or address that the record was listed for. */
	domain?: string;
}

export const maskRulesOf = (kind: KindName, overrides: Overrides): MaskRules => ({
	isLeak: isLeak(kind),
	hashesAreFiles: kind === 'document',
	secretFields: overrides.secrets,
});

const SUBJECT_DETAILS: Partial<Record<KindName, 'account' | 'name'>> = {
	credential: 'account',
	document: 'name',
	cve: 'name',
};

/** Subjects of one type and name are the same subject, whichever kind of finding names them. */
const SUBJECT_TYPES = {
	credential: 'person',
	card: 'card',
	document: 'document',
	cve: 'cve',
	vulnerability: 'host',
	host: 'host',
	port: 'host',
	subdomain: 'host',
} as const;

const isTime = (text: string) => readTime(text) !== undefined;
const brief = (field: Field | undefined) => oneLine(field?.text ?? '', MAX_DETAIL_LENGTH) || null;

/** One record as its kind understands it. All is put off until it is asked for, since a scan asks for little. */
export class ParsedRecord {
	readonly raw: Fields;
	readonly rules: FindingRules;
	readonly overrides: Overrides;
	readonly domain?: string;
	/** For a credential or a card, whose fields are read by their words. */
	readonly leak?: Leak;
	private readonly cache: Map<string, unknown> = new Map();

	constructor(
		readonly kindName: KindName,
		record: JsonRecord,
		{ rules, overrides = {}, domain }: ParseOptions,
	) {
		this.raw = new Fields(record);
		this.rules = rules;
		this.overrides = overrides;
		this.domain = domain;
		this.leak =
			kindName === 'credential' || kindName === 'card' ? new Leak(kindName, record, this) : undefined;
	}

	private once<T>(name: string, compute: () => T): T {
		if (!this.cache.has(name)) this.cache.set(name, compute());
		return this.cache.get(name) as T;
	}

	get masked(): Fields {
		return this.once('masked', () => {
			const { leak, raw, kindName, overrides } = this;
			return new Fields(
				leak?.masks.shown.apply() ?? maskRecord(raw.record, maskRulesOf(kindName, overrides)),
			);
		});
	}

	/** False for a closed port, unless each of the service's rows counts. */
	get isFinding(): boolean {
		return this.kindName !== 'port' || this.rules.identity.name === 'rowId' || !isClosedPort(this.raw);
	}

	/** Tells records apart for the trigger. It may hold a secret, so it is stored only as a salted digest. */
	get key(): string {
		return this.once('key', () => keyOf(this));
	}

	/** The same in every node and instance. No secret enters it. */
	get findingId(): string {
		return this.once('findingId', () => findingIdOf(this));
	}

	/** The fields that hold the record's own ID: all of them, or none. */
	idFields(): Field[] {
		const leak = this.rules.identity.name === 'content' ? this.leak : undefined;
		return leak
			? ownIdsOf(leak.identity.reading).map(fieldOf)
			: idFieldsOf(this.kindName, this.raw, this.overrides.id);
	}

	get claims(): Claims {
		const identity = this.leak?.identity;
		if (!identity) return NO_CLAIMS;
		return this.once('claims', () =>
			this.kindName === 'card' ? cardClaims(identity.card) : credentialClaims(identity.credential),
		);
	}

	/** For exposure: the few masked fields that give the same key, ID, group, priority and title again. */
	get outline(): JsonRecord {
		return outlineOf(this);
	}

	get severityField(): Field | undefined {
		return this.once('severityField', () => {
			const { severity } = this.overrides;
			if (severity) return this.raw.at(severity);
			return (
				this.raw.own(FIELD_NAMES.severity, (text) => severityOfWord(text) !== 'unknown') ??
				this.raw.own(FIELD_NAMES.severity)
			);
		});
	}

	/** Undefined unless the record carries a known severity. */
	get ownSeverity(): Severity | undefined {
		const inWords = severityOfWord(this.severityField?.text ?? '');
		const isScored = inWords === 'unknown' && this.kindName === 'cve';
		const severity = isScored ? severityOfScore(Number(this.raw.own(['score'])?.text)) : inWords;
		return severity === 'unknown' ? undefined : severity;
	}

	get severity(): Severity {
		return this.ownSeverity ?? DEFAULT_SEVERITIES[this.kindName];
	}

	/** When the service found it, or else the one time that the record has. */
	get timeField(): Field | undefined {
		return this.once('timeField', () => {
			const { raw, leak, overrides } = this;
			if (!overrides.time)
				return (
					raw.own(FIELD_NAMES.foundAt, isTime) ?? leak?.foundTime ?? raw.own(FIELD_NAMES.otherTime, isTime)
				);
			const pointed = raw.at(overrides.time) ?? leak?.pointedTime;
			return pointed && isTime(pointed.text) ? pointed : undefined;
		});
	}

	get time(): number | undefined {
		return this.once('time', () => readTime(this.timeField?.text ?? ''));
	}

	/** Whether its time names a day and no clock. It is then that day's midnight in UTC. */
	get isDayOnly(): boolean {
		return this.time !== undefined && !/:|\d{9}|\d{8}\D\d/.test(this.timeField?.text ?? '');
	}

	/** Safe to show. */
	get details(): Details {
		return this.once('details', () => {
			if (this.leak) return this.leak.details;
			const { kindName, masked, overrides } = this;
			if (kindName === 'document') {
				const at = (path?: string) => (path ? masked.at(path) : undefined);
				const name = subjectOf(kindName, masked, overrides.name ?? overrides.subject);
				return { name: brief(name), source: brief(at(overrides.source) ?? masked.find(FIELD_NAMES.source)) };
			}
			const { host, port, name } = exposureFieldsOf(kindName, masked, overrides);
			return { host: brief(host), port: countOf(port?.text) ?? null, name: brief(name) };
		});
	}

	/** Those that need no clock and no memory. */
	get signals(): Signal[] {
		return this.once('signals', (): Signal[] => {
			if (this.kindName !== 'port') return this.leak?.signals ?? [];
			const { port } = exposureFieldsOf('port', this.raw, this.overrides);
			return !isClosedPort(this.raw) && isRemoteAccess(this.raw, port) ? ['remoteAccess'] : [];
		});
	}

	get subjectType() {
		return SUBJECT_TYPES[this.kindName];
	}

	/** The account, masked card, host, document or CVE. */
	get subjectName(): string | undefined {
		const { leak, kindName, overrides } = this;
		const name = kindName === 'card' ? leak?.cardName : this.details[SUBJECT_DETAILS[kindName] ?? 'host'];
		return name ?? brief(subjectOf(kindName, this.masked, overrides.subject)) ?? undefined;
	}

	/** What `subject.id` is made from. Undefined where the subject has no name that may be shown. */
	get subjectKey(): string | undefined {
		return this.once('subjectKey', () => subjectKeyOf(this));
	}

	/** Unmasked and in lower case: for working out a role, and not for showing. */
	get accountAddress(): string | undefined {
		if (this.kindName !== 'credential') return undefined;
		const account = this.leak?.finds.account ?? subjectOf('credential', this.raw, this.overrides.subject);
		return addressIn(account?.text ?? '')?.toLowerCase();
	}

	get statedRole(): Role | undefined {
		return this.kindName === 'credential' ? this.leak?.main.statedRole : undefined;
	}

	/** What a fingerprint is made from. */
	get secret(): string | undefined {
		return this.leak?.secret;
	}

	/** The first instant after a card's last month. */
	get expiresAt(): number | undefined {
		const [year, month] = this.leak?.finds.expiresOn?.text.split('-').map(Number) ?? [];
		return year && Date.UTC(year, month ?? 0);
	}

	get cardLength(): number | undefined {
		return this.kindName === 'card'
			? this.leak?.contents.card.maskedNumber?.replace(/[ -]/g, '').length
			: undefined;
	}

	get sitePath(): string | undefined {
		return this.leak?.finds.site?.leaf.place.path;
	}
}
