import { cached } from '../../core/remember';
import { names } from './names';
import type { Form } from './forms';
import { byPlace, type Place } from './leaves';
import { createTranslator, UNKNOWN } from './translator';

const SECRET_FACTS = ['password', 'hash', 'session', 'securityCode', 'track', 'secret'] as const;

export type Fact =
	| (typeof SECRET_FACTS)[number]
	/** Whatever else stands under a secret's name. */
	| 'withinSecret'
	| 'id'
	| 'account'
	| 'site'
	| 'app'
	| 'device'
	| 'deviceId'
	| 'ip'
	| 'malware'
	| 'source'
	| 'sourceId'
	| 'leakedAt'
	| 'foundAt'
	| 'victimId'
	| 'role'
	| 'passwordType'
	| 'cookieName'
	| 'hasCookies'
	| 'hasCode'
	| 'category'
	| 'cardNumber'
	| 'bin'
	| 'last4'
	| 'expiresOn'
	| 'month'
	| 'year'
	| 'holder'
	/** Harmless, and of no further use to us. */
	| 'otherId'
	| 'figure'
	| 'other';

/**
 * A field states a fact if its path, read as concepts, has one of the endings and its value has the form.
 * So `victim.computerName` and `pc_name` both end in "device name".
 */
export interface Rule {
	fact: Fact;
	form: Form | ((text: string, value: unknown) => boolean);
	/** Best first, with commas between them. After `^` comes a whole path. */
	endings: string;
	/** Concepts that must not be in the field's name, and with `notUnder` not in its parent's either. */
	notNamed?: string;
	notUnder?: string;
	/** Whether it holds also within a secret, as a cookie's domain does. */
	inSecrets?: true;
}

export interface Terms {
	/** Each concept, and the other words for it. Those for `filler` are skipped, and see `unwrap`. */
	words: Record<string, string>;
	/** The first that fits a field counts. For a fact, the field that fits an earlier rule is the better. */
	rules: Rule[];
}

export interface Sense {
	fact: Fact;
	form: Rule['form'];
	/** Lower is better. */
	rank: number;
}

interface Judgement {
	senses: Sense[];
	/** Of the whole path. */
	concepts: string[];
}

type Vocabulary = (place: Place) => Judgement;

/** A rule's own ranks lie between the first two. */
export const RANKS = { override: -1, byForm: 1e5, sideNote: 1e6, lastResort: 1e7 };

const SECRET_CONCEPTS = names('password plain hash salt cookie session token secret cvv track pin');
/** What these hold is about someone else, and never the victim's. */
const STRANGERS = 'c2 actor';
/** What these hold counts only where the record has nothing better. */
const SIDE_NOTES = 'cookie session autofill';
/** Values of these forms give no secret away, whatever else their name says. */
const STRICT_FORMS: Array<Rule['form']> = ['time', 'writtenTime', 'count', 'few', 'flag'];

export const isNamedSecret = (fact?: Fact): boolean => (SECRET_FACTS as readonly unknown[]).includes(fact);
const isSecretConcept = (concept: string) => SECRET_CONCEPTS.includes(concept);

/**
 * `details.email` is an email, but `email.details` is not. The `data` of a password is the password,
 * while a leak's is more than its name.
 */
function unwrap(named: string[][]): string[][] {
	const all = named.flat();
	const isWrapping = (concept = '') => concept === 'wrapper' || concept === 'body';
	const levels = named
		.map((level) => level.filter((concept) => !isWrapping(concept)))
		.filter(({ length }) => length > 0);
	const inner = levels.at(-1)?.at(-1) ?? '';
	const isItsBody =
		inner === 'line' || (all.at(-1) === 'body' && (isSecretConcept(inner) || inner === 'credential'));
	return isWrapping(all.at(-1)) && !isItsBody ? [...levels, [UNKNOWN]] : levels;
}

interface Pattern extends Rule {
	position: number;
	/** What the path's concepts must end in. */
	suffix: string;
	length: number;
}

const patternsOf = (rules: Rule[]): Pattern[] =>
	rules
		.flatMap((rule) => rule.endings.split(', ').map((ending) => ({ rule, ending })))
		.map(({ rule, ending }, position) => ({
			...rule,
			position,
			suffix: ending.startsWith('^') ? `^ ${ending.slice(1)}` : ` ${ending}`,
			length: names(ending).length,
		}));

const hasAny = (concepts: string[], list = '') => names(list).some((concept) => concepts.includes(concept));

/** A cookie may be called anything, so within a secret it takes more for a field to be harmless. */
function holdsInSecret({ fact, form, inSecrets, length }: Pattern, own: string[], above: string[]): boolean {
	if (isNamedSecret(fact)) return true;
	if (!inSecrets || (form === 'login' && above.includes('cookie'))) return false;
	const isWholeName = own.filter((concept) => !isSecretConcept(concept)).length <= length;
	const isOfLogin = (form === 'site' || form === 'address') && above.includes('password');
	return isWholeName || isOfLogin || STRICT_FORMS.includes(form);
}

function judge(patterns: Pattern[], levels: string[][]): Judgement {
	const concepts = levels.flat();
	// `occurred_at` says "time" twice.
	const phrase = `^ ${concepts.filter((concept, index) => concept !== concepts[index - 1]).join(' ')}`;
	const [own = [], parent = []] = levels.toReversed();
	const above = levels.slice(0, -1).flat();
	const isInSecret = concepts.some(isSecretConcept);
	const penalty = hasAny(concepts, SIDE_NOTES) ? RANKS.sideNote : 0;

	const senses = patterns
		.filter(({ suffix }) => phrase.endsWith(suffix))
		.filter(({ notNamed, notUnder }) => !hasAny(own, notNamed) && !hasAny([...own, ...parent], notUnder))
		.filter((pattern) => !isInSecret || holdsInSecret(pattern, own, above))
		.map(({ fact, form, position }): Sense => {
			const isVictims = !hasAny(concepts, STRANGERS) || isNamedSecret(fact) || fact === 'malware';
			return { fact: isVictims ? fact : 'other', form, rank: penalty + position * 100 + concepts.length };
		});
	if (isInSecret) {
		senses.push({
			fact: above.includes('cookie') ? 'session' : 'withinSecret',
			form: 'any',
			rank: RANKS.lastResort,
		});
	}
	return { senses, concepts };
}

export function createVocabulary({ words, rules }: Terms): Vocabulary {
	const translate = createTranslator(words);
	const patterns = patternsOf(rules);
	// The thousands of names in a map of cookies come to the same few concepts.
	const judgeOnce = cached((levels) => judge(patterns, levels.split('/').map(names)));
	return byPlace((place) =>
		judgeOnce(
			unwrap(place.steps.map(translate))
				.map((level) => level.join(' '))
				.join('/'),
		),
	);
}
