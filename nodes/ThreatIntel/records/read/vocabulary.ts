import { cached } from '../../core/remember';
import { names } from './names';
import { ACCOUNT_NUMBER, BANK_DETAILS, FACT_RULES } from './factRules';
import { FORMS } from './forms';
import { HARMLESS_RULES } from './harmlessRules';
import { byPlace, type Place } from './leaves';
import { isNamedSecret, type Fact, type Rule } from './rule';
import { translate, UNKNOWN } from './translator';

export interface Sense {
	fact: Fact;
	fits(text: string, value: unknown): boolean;
	/** Lower is better. */
	rank: number;
	/** Whether it says what the leak is, and not merely how to mask the field. */
	identifies: boolean;
}

interface Judgement {
	senses: Sense[];
	/** Of the whole path. */
	concepts: string[];
}

export type Vocabulary = (place: Place) => Judgement;

/** A rule's own ranks lie between the first two. */
export const RANKS = { override: -1, byForm: 1e5, sideNote: 1e6, lastResort: 1e7 };

const SECRET_CONCEPTS = names('password plain hash salt cookie session token secret cvv track pin');
/** What these hold is about someone else, and never the victim's. */
const STRANGERS = 'c2 actor';
/** What these hold counts only where the record has nothing better. */
const SIDE_NOTES = 'cookie session autofill';
/** Values of these forms give no secret away, whatever else their name says. */
const STRICT_FORMS: Array<Rule['form']> = ['time', 'writtenTime', 'count', 'few', 'flag'];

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
	identifies: boolean;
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
			identifies: FACT_RULES.includes(rule),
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
		.map(({ fact, form, position, identifies }): Sense => {
			const isVictims = !hasAny(concepts, STRANGERS) || isNamedSecret(fact) || fact === 'malware';
			return {
				fact: isVictims ? fact : 'other',
				fits: typeof form === 'string' ? FORMS[form] : form,
				rank: penalty + position * 100 + concepts.length,
				identifies: identifies || isInSecret,
			};
		});
	if (isInSecret) {
		senses.push({
			fact: above.includes('cookie') ? 'session' : 'withinSecret',
			fits: FORMS.any,
			rank: RANKS.lastResort,
			identifies: true,
		});
	}
	return { senses, concepts };
}

/** The first rule that fits a field counts. For a fact, the field that fits an earlier rule is the better. */
function createVocabulary(rules: Rule[]): Vocabulary {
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

export const LOGIN_VOCABULARY = createVocabulary([BANK_DETAILS, ...FACT_RULES, ...HARMLESS_RULES]);
export const CARD_VOCABULARY = createVocabulary([
	BANK_DETAILS,
	ACCOUNT_NUMBER,
	...FACT_RULES,
	...HARMLESS_RULES,
]);
