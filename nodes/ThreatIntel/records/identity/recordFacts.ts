import { rememberingLast } from '../../core/frozen/remember';
import { isLeak, type KindName } from '../../core/kinds';
import { brief, detailsOf, type Details } from './details';
import { hexId } from './hexId';
import { Leak } from './leak';
import type { MaskRules } from './mask/meanings';
import { denyListMasks, firstReleaseMask, type Masks } from './mask/policies';
import type { Overrides } from './overrides';
import { Contents } from './reader/contents';
import { Fields, type Field } from './reader/fields';
import { leavesOf } from './reader/leaves';
import { createReader, type Reader } from './reader/reader';
import { best, fieldOf, Reading } from './reader/reading';
import { readTime } from './reader/times';
import { SUBJECT_TYPES } from './subject';
import { FOUND_AT, OTHER_TIME, subjectOf } from './v1/names';
import { MASK_TERMS } from './v2/maskTerms';

/** What makes two records the same. A node version chooses one, and no other code asks which it is. */
export interface Identity {
	/** As a trigger's state stores it. */
	name: 'rowId' | 'content';
	/** A state can move on to a later identity, and never back. */
	generation: number;
	/** Whether exposure's keys and IDs hold the domain's name. Without it, two domains may share a key. */
	namesDomain: boolean;
	countsClosedPorts: boolean;
	/** IDs are made from masked values, so masking belongs to an identity too. */
	masksOf(contents: Contents, rules: MaskRules): Masks;
	showsUnknownFields: boolean;
	/** It may hold a secret, so it is stored only as a salted digest. */
	keyOf(facts: RecordFacts): string;
	/** No secret enters it. */
	findingIdOf(facts: RecordFacts): string;
	subjectKeyOf(facts: RecordFacts): string | undefined;
	/** The fields that hold the record's own ID: all of them, or none. */
	idFieldsOf(facts: RecordFacts): Field[];
	/** A change of these overrides gives a kind's records other keys. */
	pathsIn(overrides: Overrides): string[];
}

export const RELEASED_READER = createReader(MASK_TERMS);

export const maskRulesOf = (kind: KindName, { secrets, shown }: Overrides): MaskRules => ({
	isLeak: isLeak(kind),
	isCard: kind === 'card',
	hashesAreFiles: kind === 'document',
	secretFields: secrets,
	shownFields: shown,
});

/** Reading a leak makes many small objects. Those of the last record are kept, so that a long list stays light. */
const readingsOf = rememberingLast((raw: Fields) => ({
	leaves: leavesOf(raw.record),
	leaks: [] as Leak[],
}));

export const isTime = (text: string): boolean => readTime(text) !== undefined;

/** What a record says to one reader. With the released reader, this is all that IDs are made from. */
export class RecordFacts {
	private maskedFields?: Fields;
	private ownDetails?: Details;
	private ownKey?: string;
	private ownFindingId?: string;
	private ownSubject?: { key?: string; id: string };

	constructor(
		readonly kind: KindName,
		readonly raw: Fields,
		readonly identity: Identity,
		readonly overrides: Overrides,
		readonly domain: string | undefined,
		private readonly reader = RELEASED_READER,
	) {}

	readBy(reader: Reader): RecordFacts {
		return new RecordFacts(this.kind, this.raw, this.identity, this.overrides, this.domain, reader);
	}

	get key(): string {
		return (this.ownKey ??= this.identity.keyOf(this));
	}

	get findingId(): string {
		return (this.ownFindingId ??= this.identity.findingIdOf(this));
	}

	/** Without a name, sharing an ID would put strangers on one ticket. */
	get subject(): { key?: string; id: string } {
		if (this.ownSubject) return this.ownSubject;
		const key = this.identity.subjectKeyOf(this);
		const id = hexId(SUBJECT_TYPES[this.kind], key ?? { findingId: this.findingId });
		return (this.ownSubject = { key, id });
	}

	/** Of a credential, card or document. */
	leakOf(reader = this.reader): Leak {
		const { kind, raw, identity, overrides, domain } = this;
		const { leaves, leaks } = readingsOf(raw);
		for (const leak of leaks) if (leak.contents.reading.reader === reader) return leak;
		// A document is read by its words only to be masked, which is alike in all versions.
		const [masksOf, pointers] = kind === 'document' ? [denyListMasks, {}] : [identity.masksOf, overrides];
		const contents = new Contents(raw.record, new Reading(leaves, reader, pointers));
		const leak = new Leak(contents, maskRulesOf(kind, overrides), masksOf, domain);
		leaks.push(leak);
		return leak;
	}

	/** For a credential or a card, whose facts are found by the words in their names. */
	get leak(): Leak | undefined {
		return this.kind === 'credential' || this.kind === 'card' ? this.leakOf() : undefined;
	}

	get masked(): Fields {
		if (this.maskedFields) return this.maskedFields;
		const { kind, raw, overrides } = this;
		const mask = isLeak(kind)
			? this.leakOf().masks.shown
			: firstReleaseMask(raw.record, maskRulesOf(kind, overrides));
		return (this.maskedFields = new Fields(mask.apply()));
	}

	get maskedForIds(): Fields {
		const masks = this.leak?.masks;
		return masks && masks.forIds !== masks.shown ? new Fields(masks.forIds.apply()) : this.masked;
	}

	/** Safe to show. */
	get details(): Details {
		return (this.ownDetails ??= this.leak?.details ?? detailsOf(this.kind, this.masked, this.overrides));
	}

	/** The account, masked card, host, document or CVE. */
	get subjectName(): string | undefined {
		const { kind, details } = this;
		const leak = kind === 'card' ? this.leak : undefined;
		const isNamed = kind === 'document' || kind === 'cve';
		const number = leak?.contents.card.number;
		const name = isNamed ? details.name : (details.account ?? details.host ?? brief(leak?.show(number)));
		return name ?? brief(subjectOf(kind, this.masked, this.overrides.subject)?.text) ?? undefined;
	}

	/** The first instant after a card's last month. */
	get expiresAt(): number | undefined {
		const expiry = this.kind === 'card' ? this.leak?.finds.expiresOn : undefined;
		const [year, month] = expiry?.text.split('-').map(Number) ?? [];
		return year && Date.UTC(year, month ?? 0);
	}

	/** When the service found it, or else the one time that the record has. */
	get timeField(): Field | undefined {
		const { raw, overrides } = this;
		const found = () => this.leak?.contents.reading.all('foundAt') ?? [];
		if (overrides.time) {
			// A labelled time can be reached only through the reading.
			const pointed = raw.at(overrides.time) ?? fieldOf(found().find(({ rank }) => rank < 0));
			return pointed && isTime(pointed.text) ? pointed : undefined;
		}
		return (
			raw.own(FOUND_AT, isTime) ??
			fieldOf(best(found(), ({ text }) => isTime(text))) ??
			raw.own(OTHER_TIME, isTime)
		);
	}
}
