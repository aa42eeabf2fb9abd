import { releasedMeanings } from '../identity/v1/secrets';
import { compact, lastNameOf } from '../identity/reader/names';
import type { Contents } from '../identity/reader/contents';
import { isPlaceholder, mayBePassword } from '../identity/reader/forms';
import type { Leaf, Place } from '../identity/reader/leaves';
import { addressesOf, addressOfPath, isNamedSecret } from '../identity/reader/reading';
import type { Fact } from '../identity/reader/vocabulary';
import type { Verdicts } from './mask';
import type { MaskRules, Meaning } from './rules';

/** Facts that are not here are shown as any other text. */
export const MEANINGS: Partial<Record<Fact, Meaning>> = {
	cardNumber: 'card',
	bin: 'bin',
	id: 'id',
	sourceId: 'id',
	victimId: 'id',
	otherId: 'id',
	figure: 'descriptive',
	hasCookies: 'descriptive',
	foundAt: 'descriptive',
	leakedAt: 'descriptive',
	last4: 'descriptive',
	month: 'descriptive',
	year: 'descriptive',
};

/** Shorter cookies are settings such as "en" or "mail", and would blank out the record's own words. */
const MIN_REPEATED_LENGTH = 8;

export const isMarkedSecret = ({ place }: Leaf, secretFields?: string[]): boolean =>
	secretFields !== undefined &&
	secretFields.some((path) =>
		[place.name, ...place.steps].some((name) => compact(name) === lastNameOf(path)),
	);

/** A name counts at any depth, and a dotted path with all that lies under it. */
const isMarkedShown = ({ place }: Leaf, shownFields: string[]): boolean =>
	shownFields
		.map(addressOfPath)
		.some((shown) =>
			addressesOf(place).some(
				(address) => `${address}.`.startsWith(`${shown}.`) || address.endsWith(`.${shown}`),
			),
		);

/** Stricter than `mayBePassword`, since whatever repeats such a value is masked too. */
function looksLikePassword(text: string, hasKnownPassword: boolean): boolean {
	const isMixed = !hasKnownPassword && /^(?=.*[a-z])(?=.*[A-Z])[a-zA-Z\d]+$/.test(text);
	return text.length >= MIN_REPEATED_LENGTH && (isMixed || /[!#$%&*?^~]/.test(text)) && mayBePassword(text);
}

/** Secrets that are only a part of their field, or that a card's other fields give away. */
function hiddenParts(contents: Contents, isCard: boolean): Verdicts['parts'] {
	if (isCard) return { cardNumber: contents.card.wholeNumber };
	return { passwords: contents.credential.passwords.map(({ text }) => text) };
}

export interface LeakRules extends MaskRules {
	isCard?: boolean;
	shownFields?: string[];
}

/** What the allow list hides for no other reason than that its field is unknown. */
export function unknownLeaves(
	contents: Contents,
	{ secretFields, shownFields = [], isCard }: LeakRules,
): Leaf[] {
	const understood = new Set(isCard ? contents.card.unnamedSecrets : contents.credential.lines);
	return contents.reading.unknown.filter(
		(leaf) =>
			!understood.has(leaf) && !isMarkedSecret(leaf, secretFields) && !isMarkedShown(leaf, shownFields),
	);
}

/** Shows only what is known to be harmless. */
export function allowList(contents: Contents, rules: LeakRules): Verdicts {
	const { leaves, facts } = contents.reading;
	const { secretFields, shownFields, isCard = false } = rules;
	const parts = hiddenParts(contents, isCard);
	let accounts: Set<string> | undefined;
	const meanings = leaves.map((leaf, index): Meaning => {
		const fact = facts[index];
		if (secretFields && isMarkedSecret(leaf, secretFields)) return 'secret';
		if (fact && fact !== 'withinSecret' && !isNamedSecret(fact)) return MEANINGS[fact] ?? 'other';
		if (!isNamedSecret(fact) && shownFields && isMarkedShown(leaf, shownFields)) return 'other';
		const text = String(leaf.value);
		if (!fact) return looksLikePassword(text, !!parts?.passwords?.length) ? 'secret' : 'unknown';
		if (fact !== 'session' && fact !== 'withinSecret') return isPlaceholder(text) ? 'unknown' : 'secret';
		// A cookie may hold the account, which the ticket must still name.
		accounts ??= new Set(contents.reading.all('account').map((account) => account.text));
		return text.length < MIN_REPEATED_LENGTH || (fact === 'session' && accounts.has(text))
			? 'unknown'
			: 'secret';
	});
	return { meanings, isLeak: true, isWary: true, parts };
}

const isWithinCookie = ({ steps }: Place) => steps.slice(0, -1).some((name) => /cookie/i.test(name));

/** Hides what the first release hid, and what its lists missed. Version 1's IDs are made from this. */
export function widenedDenyList(contents: Contents, rules: LeakRules): Verdicts {
	const { leaves, facts } = contents.reading;
	const { isCard = false, hashesAreFiles } = rules;
	const parts = hiddenParts(contents, isCard);
	// A line keeps its account: only its password is hidden.
	const lines = isCard ? undefined : contents.credential.lines;
	const codes = isCard ? new Set(contents.card.bareCodes) : undefined;
	const meanings = releasedMeanings(contents.record, rules).map((meaning, index): Meaning => {
		const [leaf, fact] = [leaves[index] as Leaf, facts[index]];
		// What the release showed within a cookie tells about it, in whatever form.
		if (
			meaning === 'secret' ||
			(fact === 'session' && isWithinCookie(leaf.place)) ||
			lines?.has(leaf) ||
			(hashesAreFiles && fact !== 'password')
		)
			return meaning;
		if (codes?.has(leaf) || isNamedSecret(fact)) return 'secret';
		return fact === 'cardNumber' || fact === 'bin' ? (MEANINGS[fact] ?? meaning) : meaning;
	});
	return { meanings, isLeak: true, parts };
}

/** The same, but it shows what those lists hid by mistake, such as `passwordless: 0`. */
export function denyList(
	widened: Verdicts,
	{ reading: { leaves, facts } }: Contents,
	rules: LeakRules,
): Verdicts {
	const meanings = widened.meanings.map((meaning, index): Meaning => {
		const [leaf, fact] = [leaves[index] as Leaf, facts[index]];
		const isHarmless = fact && fact !== 'withinSecret' && fact !== 'cardNumber' && !isNamedSecret(fact);
		return meaning === 'secret' && isHarmless && !isMarkedSecret(leaf, rules.secretFields)
			? (MEANINGS[fact] ?? 'other')
			: meaning;
	});
	return meanings.every((meaning, index) => meaning === widened.meanings[index])
		? widened
		: { ...widened, meanings };
}
