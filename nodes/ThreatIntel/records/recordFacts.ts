import { rememberingLast } from '../core/remember';
import { isLeak, type KindName } from '../core/kinds';
import { brief, detailsOf, type Details } from './details';
import { Leak } from './leak';
import type { MaskRules } from './mask/meanings';
import { maskByAllowList, maskByDenyList, maskByNames } from './mask/policies';
import type { Overrides } from './overrides';
import { Contents } from './read/contents';
import { Fields, type Field } from './read/fields';
import { leavesOf } from './read/leaves';
import { createReader, type Reader } from './read/reader';
import { best, fieldOf, Reading } from './read/reading';
import { readTime } from './read/times';
import { FOUND_AT, OTHER_TIME, subjectOf } from './read/fieldNames';
import { MASK_TERMS } from './read/harmlessTerms';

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

	constructor(
		readonly kind: KindName,
		readonly raw: Fields,
		readonly overrides: Overrides,
		readonly domain: string | undefined,
		private readonly reader = RELEASED_READER,
	) {}

	readBy(reader: Reader): RecordFacts {
		return new RecordFacts(this.kind, this.raw, this.overrides, this.domain, reader);
	}

	/** Of a credential, card or document. */
	leakOf(reader = this.reader): Leak {
		const { kind, raw, overrides, domain } = this;
		const { leaves, leaks } = readingsOf(raw);
		for (const leak of leaks) if (leak.contents.reading.reader === reader) return leak;
		// A document is read by its words only to be masked.
		const [maskOf, pointers] = kind === 'document' ? [maskByDenyList, {}] : [maskByAllowList, overrides];
		const contents = new Contents(raw.record, new Reading(leaves, reader, pointers));
		const leak = new Leak(contents, maskRulesOf(kind, overrides), maskOf, domain);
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
		const mask = isLeak(kind) ? this.leakOf().mask : maskByNames(raw.record, maskRulesOf(kind, overrides));
		return (this.maskedFields = new Fields(mask.apply()));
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
