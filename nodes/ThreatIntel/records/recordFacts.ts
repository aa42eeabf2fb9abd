import { cached, rememberingLast } from '../core/remember';
import { isLeak, type KindName } from '../core/kinds';
import { brief, detailsOf } from './details';
import type { Details } from './facts';
import { Leak } from './leak';
import type { MaskRules } from './mask/meanings';
import { maskByAllowList, maskByDenyList, maskByNames } from './mask/policies';
import type { Overrides } from './overrides';
import { Contents } from './read/contents';
import { Fields, type Field } from './read/fields';
import { leavesOf } from './read/leaves';
import { best, fieldOf, type Find } from './read/find';
import { Reading } from './read/reading';
import { readTime } from './read/times';
import { FOUND_AT, OTHER_TIME, subjectFieldOf } from './read/fieldNames';
import { CARD_VOCABULARY, LOGIN_VOCABULARY } from './read/vocabulary';
import { victimFieldsOf, withLinksDefanged, type VictimFields } from './victim';

export const maskRulesOf = (kind: KindName, { secrets, shown }: Overrides): MaskRules => ({
	isLeak: isLeak(kind),
	isCard: kind === 'card',
	hashesAreFiles: kind === 'document' || kind === 'ransomware',
	secretFields: secrets,
	shownFields: shown,
});

/** Reading a leak makes many small objects. Those of the last record are kept, so that a long list stays light. */
const leakOf = rememberingLast(({ kind, raw, overrides, domain }: RecordFacts): Leak => {
	const vocabulary = kind === 'card' ? CARD_VOCABULARY : LOGIN_VOCABULARY;
	// The facts of a document or a victim go by whole names, so it is read by its words only to be masked.
	const isOnlyMasked = kind === 'document' || kind === 'ransomware';
	const contents = new Contents(
		raw.record,
		new Reading(leavesOf(raw.record), vocabulary, isOnlyMasked ? {} : overrides),
	);
	return new Leak(
		contents,
		maskRulesOf(kind, overrides),
		isOnlyMasked ? maskByDenyList : maskByAllowList,
		domain,
	);
});

const endOfMonth = cached((month) => Date.UTC(Number(month.slice(0, 4)), Number(month.slice(5))));

const isTime = (text: string): boolean => readTime(text) !== undefined;

/** What a record says, and what of that may be shown. Its IDs are made from this. */
export class RecordFacts {
	private maskedFields?: Fields;
	private ownDetails?: Details;
	private victimFields?: VictimFields;

	constructor(
		readonly kind: KindName,
		readonly raw: Fields,
		readonly overrides: Overrides,
		readonly domain: string | undefined,
	) {}

	/** For a credential or a card, whose facts are found by the words in their names. */
	get leak(): Leak | undefined {
		return this.kind === 'credential' || this.kind === 'card' ? leakOf(this) : undefined;
	}

	/** For a ransomware victim, unmasked. */
	get victim(): VictimFields | undefined {
		if (this.kind !== 'ransomware') return undefined;
		return (this.victimFields ??= victimFieldsOf(this.raw, this.overrides));
	}

	get masked(): Fields {
		if (this.maskedFields) return this.maskedFields;
		const { kind, raw, overrides, victim } = this;
		const mask = isLeak(kind) ? leakOf(this).mask : maskByNames(raw.record, maskRulesOf(kind, overrides));
		return (this.maskedFields = new Fields(victim ? withLinksDefanged(mask.apply(), victim) : mask.apply()));
	}

	/** Safe to show. */
	get details(): Details {
		return (this.ownDetails ??= this.leak?.details ?? detailsOf(this.kind, this.masked, this.overrides));
	}

	/** The account, masked card, host, document, CVE or victim, as the record writes it. It may be a placeholder. */
	get subjectName(): string | undefined {
		const { kind, details } = this;
		if (kind === 'ransomware') return details.victim ?? details.site ?? undefined;
		const leak = kind === 'card' ? this.leak : undefined;
		const isNamed = kind === 'document' || kind === 'cve';
		const number = leak?.contents.card.number;
		const name = isNamed ? details.name : (details.account ?? details.host ?? brief(leak?.show(number)));
		return name ?? brief(subjectFieldOf(kind, this.masked, this.overrides.subject)?.text) ?? undefined;
	}

	/** The first instant after a card's last month. */
	get expiresAt(): number | undefined {
		const expiry = this.kind === 'card' ? this.leak?.finds.expiresOn : undefined;
		return expiry && endOfMonth(expiry.text);
	}

	/** When the service found it, or else a time that goes by one of the usual names. */
	get foundField(): Field | undefined {
		const { raw, overrides, victim } = this;
		if (victim?.time && isTime(victim.time.text)) return victim.time;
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

	/** The same, or else the one time at a leak's top level. */
	get timeField(): Field | undefined {
		const { foundField, kind, overrides } = this;
		if (foundField || overrides.time || !isLeak(kind)) return foundField;
		const isOwnTime = ({ leaf, text }: Find) => leaf.place.steps.length === 1 && isTime(text);
		return fieldOf(leakOf(this).contents.reading.best('leakedAt', isOwnTime));
	}
}
