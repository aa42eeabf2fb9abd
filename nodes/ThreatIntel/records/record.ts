import { isLeak, type KindName } from '../core/kinds';
import type { JsonRecord } from '../core/json';
import { DAY_MS } from '../core/time';
import { isClosedPort, isRemoteAccess, outlineOf } from './exposure';
import type { Details, Signal } from './facts';
import { cardClaims, credentialClaims, NO_CLAIMS, type Claims } from './ids/claims';
import { groupOf, type Group } from './ids/group';
import type { FieldOverrides, Overrides } from './overrides';
import type { Contents } from './read/contents';
import { Fields, type Field } from './read/fields';
import { fieldOf } from './read/reading';
import { readTime } from './read/times';
import { isTime, RecordFacts } from './recordFacts';
import { shorten } from './read/shorten';
import { cardTraits, credentialTraits, documentTraits, type Traits } from './ids/traits';
import { findingIdOf, keyContentsOf, keyOf, ownIdFieldsOf } from './ids';
import { summaryOf, type LeakSummary } from './summary';
import { corrected } from './reader';
import { DEFAULT_SEVERITIES, ratingOf, type Rating, type Severity } from './severity';
import { meantSubjectOf, type Subject } from './spelling';

export type { FieldOverrides, Overrides };

export interface ParseOptions {
	overrides?: Overrides;
	/** The watched domain or address that the record was listed for. */
	domain?: string;
}

const NO_OVERRIDES: Overrides = {};

/** When the service found it, or else the one time at its top level. */
function timeFieldOf(facts: RecordFacts): Field | undefined {
	const { timeField, kind, overrides } = facts;
	if (timeField || overrides.time || !isLeak(kind)) return timeField;
	const { reading } = facts.leakOf().contents;
	return fieldOf(reading.best('leakedAt', ({ leaf, text }) => leaf.place.steps.length === 1 && isTime(text)));
}

/** One record as its kind understands it. All is put off until it is asked for, since a scan asks for little. */
export class ParsedRecord {
	readonly raw: Fields;
	readonly overrides: Overrides;
	readonly isShortened: boolean;
	/** As the released versions read it. Keys and IDs come from here. */
	private readonly released: RecordFacts;
	private ownKey?: string;
	private ownFindingId?: string;
	private ownFacts?: RecordFacts;
	private ownSummary?: LeakSummary;
	private ownRating?: Rating;
	private ownSubject?: Subject;
	private ownClaims?: Claims;
	private ownTime?: number | null;

	constructor(
		readonly kindName: KindName,
		record: JsonRecord,
		{ overrides = NO_OVERRIDES, domain }: ParseOptions = {},
	) {
		this.raw = new Fields(shorten(record));
		this.isShortened = this.raw.record !== record;
		this.overrides = overrides;
		this.released = new RecordFacts(kindName, this.raw, overrides, domain);
	}

	/** As it is read today. All that is shown comes from here. */
	get facts(): RecordFacts {
		return (this.ownFacts ??= corrected(this.released));
	}

	/** Works out what its output will need. For a record that is kept for later, this spares reading it again. */
	prepare(): void {
		void [this.key, this.findingId, this.masked, this.subject, this.summary, this.time];
	}

	get domain(): string | undefined {
		return this.released.domain;
	}

	/** False for a closed port. */
	get isFinding(): boolean {
		return this.kindName !== 'port' || !isClosedPort(this.raw);
	}

	/** Tells records apart for the trigger. It may hold a secret, so it is stored only as a salted digest. */
	get key(): string {
		return (this.ownKey ??= keyOf(this.released));
	}

	/** The same in every node and instance. No secret enters it. */
	get findingId(): string {
		return (this.ownFindingId ??= findingIdOf(this.released));
	}

	/** The fields that hold the record's own ID: all of them, or none. */
	idFields(): Field[] {
		return ownIdFieldsOf(this.released);
	}

	/** A credential or a card as its key reads it, unmasked. For digests that are stored. */
	get keyContents(): Contents | undefined {
		return keyContentsOf(this.released);
	}

	/** Of a leak that names its account, card or document. */
	get traits(): Traits | undefined {
		const { keyContents: contents, kindName, raw } = this;
		if (contents)
			return kindName === 'card' ? cardTraits(contents.card) : credentialTraits(contents.credential);
		return kindName === 'document' ? documentTraits(raw) : undefined;
	}

	get claims(): Claims {
		if (this.ownClaims) return this.ownClaims;
		const { keyContents: contents, kindName, released } = this;
		if (!contents) return NO_CLAIMS;
		const claims = kindName === 'card' ? cardClaims(contents.card) : credentialClaims(contents.credential);
		// Behind a placeholder, which the released reader took for the password, may be a new one.
		const shown = kindName === 'credential' && this.facts !== released && this.facts.leakOf().contents;
		if (shown) claims.mayBeOldNews &&= credentialClaims(shown.credential).mayBeOldNews;
		return (this.ownClaims = claims);
	}

	/** For exposure: the few masked fields that give the same key, ID, group, priority and title again. */
	get outline(): JsonRecord {
		return outlineOf(this.released);
	}

	get masked(): Fields {
		return this.facts.masked;
	}

	/** Safe to show. */
	get details(): Details {
		return this.facts.details;
	}

	get summary(): LeakSummary {
		if (this.ownSummary) return this.ownSummary;
		const { facts } = this;
		const { leak } = facts;
		const signals: Signal[] = this.kindName === 'port' && isRemoteAccess(facts) ? ['remoteAccess'] : [];
		return (this.ownSummary = leak ? summaryOf(facts, leak) : { signals });
	}

	get signals(): Signal[] {
		return this.summary.signals;
	}

	get statedRole(): LeakSummary['statedRole'] {
		return this.summary.statedRole;
	}

	private get rating(): Rating {
		return (this.ownRating ??= ratingOf(this.kindName, this.raw, this.released.overrides.severity));
	}

	get severityField(): Field | undefined {
		return this.rating.field;
	}

	/** Undefined unless the record carries a known severity. */
	get ownSeverity(): Severity | undefined {
		return this.rating.severity;
	}

	get severity(): Severity {
		return this.ownSeverity ?? DEFAULT_SEVERITIES[this.kindName];
	}

	get timeField(): Field | undefined {
		return timeFieldOf(this.released);
	}

	get time(): number | undefined {
		if (this.ownTime === undefined) this.ownTime = readTime(this.timeField?.text ?? '') ?? null;
		return this.ownTime ?? undefined;
	}

	/** Whether its time names a day and no clock. It is then that day's midnight in UTC. */
	get isDayOnly(): boolean {
		const { time } = this;
		return time !== undefined && time % DAY_MS === 0 && !/:|\d{9}|\d{8}\D\d/.test(this.timeField?.text ?? '');
	}

	get subject(): Subject {
		return (this.ownSubject ??= meantSubjectOf(this.facts, this.released, () => this.findingId, this.time));
	}

	/** `target` is the watched BIN of a card. */
	groupFor(target = ''): Group {
		return groupOf(this, target);
	}
}
