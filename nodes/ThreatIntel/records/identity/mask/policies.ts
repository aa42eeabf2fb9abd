import type { JsonRecord } from '../../../core/json';
import type { Contents } from '../reader/contents';
import { isPlaceholder, mayBePassword } from '../reader/forms';
import { leavesOf, type Leaf, type Place } from '../reader/leaves';
import { isNamedSecret } from '../reader/vocabulary';
import { releasedMeanings } from '../v1/secrets';
import { Mask, type MaskPlan } from './mask';
import { isMarkedSecret, isMarkedShown, MEANINGS, type MaskRules, type Meaning } from './meanings';

/** Shorter cookies are settings such as "en" or "mail", and would blank out the record's own words. */
const MIN_REPEATED_LENGTH = 8;

/** Stricter than `mayBePassword`, since whatever repeats such a value is masked too. */
function looksLikePassword(text: string, hasKnownPassword: boolean): boolean {
	const isMixed = !hasKnownPassword && /^(?=.*[a-z])(?=.*[A-Z])[a-zA-Z\d]+$/.test(text);
	return text.length >= MIN_REPEATED_LENGTH && (isMixed || /[!#$%&*?^~]/.test(text)) && mayBePassword(text);
}

/** Secrets that are only a part of their field, or that a card's other fields give away. */
function hiddenParts(contents: Contents, isCard: boolean): MaskPlan['parts'] {
	if (isCard) return { cardNumber: contents.card.wholeNumber };
	return { passwords: contents.credential.passwords.map(({ text }) => text) };
}

/** Shows only what is known to be harmless. */
function allowList(contents: Contents, rules: MaskRules): MaskPlan {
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
function widenedDenyList(contents: Contents, rules: MaskRules): MaskPlan {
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
function denyList(widened: MaskPlan, { reading: { leaves, facts } }: Contents, rules: MaskRules): MaskPlan {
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

/** By the first release's lists alone, which is all that a scan's record or a watchlist entry needs. */
export const firstReleaseMask = (record: JsonRecord, rules: MaskRules): Mask =>
	new Mask(record, leavesOf(record), { meanings: releasedMeanings(record, rules), isLeak: rules.isLeak });

export interface Masks {
	shown: Mask;
	/** It hides all that `shown` does, and for version 1 all that the first release did. */
	forIds: Mask;
}

export function allowListMasks(contents: Contents, rules: MaskRules): Masks {
	const mask = new Mask(contents.record, contents.reading.leaves, allowList(contents, rules));
	return { shown: mask, forIds: mask };
}

export function denyListMasks(contents: Contents, rules: MaskRules): Masks {
	const { record, reading } = contents;
	const widened = widenedDenyList(contents, rules);
	const forIds = new Mask(record, reading.leaves, widened);
	// A document's ID is made from what is shown of it, so what was once hidden stays so.
	const plan = rules.hashesAreFiles ? widened : denyList(widened, contents, rules);
	return { forIds, shown: plan === widened ? forIds : new Mask(record, reading.leaves, plan) };
}
