import { cached, names, wordsOf } from '../names';
import type { Form } from './forms';
import { byPlace, type Place } from './leaves';

/** `withinSecret` is whatever else stands under a secret's name. */
export const SECRET_FACTS = [
	'password',
	'hash',
	'session',
	'securityCode',
	'track',
	'secret',
	'withinSecret',
] as const;

export type Fact =
	| (typeof SECRET_FACTS)[number]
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
	form: Form;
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
	form: Form;
	/** Lower is better. */
	rank: number;
}

export interface Judgement {
	senses: Sense[];
	/** Of the whole path. */
	concepts: string[];
}

export type Vocabulary = (place: Place) => Judgement;

/** A rule's own ranks lie between the first two. */
export const RANKS = { override: -1, byForm: 1e5, sideNote: 1e6, lastResort: 1e7 };

const UNKNOWN = '?';

const SECRET_CONCEPTS = names('password plain hash salt cookie session token secret cvv track pin');
/** These are found also inside a longer word. */
const SECRET_STEM = /passw|cookie|token|secret(?!ar)/;
/** What these hold is about someone else, and never the victim's. */
const STRANGERS = names('c2 actor');
/** What these hold counts only where the record has nothing better. */
const SIDE_NOTES = names('cookie session autofill');
/** Values of these forms give no secret away, whatever else their name says. */
const STRICT_FORMS: Form[] = ['time', 'writtenTime', 'count', 'few', 'flag'];
const MAX_WORD_LENGTH = 40;

const isSecretFact = (fact: Fact) => (SECRET_FACTS as readonly Fact[]).includes(fact);
const isSecretConcept = (concept: string) => SECRET_CONCEPTS.includes(concept);

/** Reads a name as concepts, however its words are joined. */
function createTranslator(words: Terms['words']): (name: string) => string[] {
	const lexicon = new Map(
		Object.entries(words).flatMap(([concept, others]) =>
			[concept, ...names(others)].filter(Boolean).map((word) => [word, concept] as const),
		),
	);
	const lookUp = (word: string) =>
		lexicon.get(word) ??
		lexicon.get(word.replace(/\d+$|(?<=..)s$/, '')) ??
		lexicon.get(word.replace(/ies$/, 'y').replace(/(?<=[hs])es$/, ''));

	/** `nameoncard` is three known words. The longest last word wins. */
	const split = (word: string): string[] | undefined => {
		const upTo: Array<string[] | undefined> = [[]];
		for (let end = 2; end <= word.length; end++) {
			for (let start = 0; start <= end - 2 && !upTo[end]; start++) {
				const before = upTo[start];
				const concept = before && lexicon.get(word.slice(start, end));
				if (concept) upTo[end] = [...before, concept];
			}
		}
		return upTo[word.length] ?? (word.endsWith('s') ? upTo[word.length - 1] : undefined);
	};

	const conceptsOf = (word: string): string[] => {
		const whole = lookUp(word);
		if (whole) return [whole];
		const parts = word.length <= MAX_WORD_LENGTH ? split(word) : undefined;
		return parts ?? [lexicon.get(SECRET_STEM.exec(word)?.[0] ?? '') ?? UNKNOWN];
	};

	return cached((name) => {
		const concepts: string[] = [];
		// Search engines wrap each record in `_source`.
		const rest = name === '_source' ? [] : wordsOf(name.slice(0, 200));
		for (let word; (word = rest.shift());) {
			// `user_name` is `username`.
			const joined = rest[0] && lookUp(word + rest[0]);
			if (joined) rest.shift();
			concepts.push(...(joined ? [joined] : conceptsOf(word)));
		}
		return concepts.filter((concept) => concept !== 'filler');
	});
}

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

export function createVocabulary({ words, rules }: Terms): Vocabulary {
	const translate = createTranslator(words);
	const patterns = rules
		.flatMap((rule) => rule.endings.split(', ').map((ending) => ({ rule, ending })))
		.map(({ rule, ending }, position) => ({
			...rule,
			position,
			suffix: ending.startsWith('^') ? `^ ${ending.slice(1)}` : ` ${ending}`,
			length: names(ending).length,
			last: names(ending.replace('^', '')).at(-1),
		}));

	return byPlace((place) => {
		const levels = unwrap(place.steps.map(translate));
		const concepts = levels.flat();
		// `occurred_at` says "time" twice.
		const phrase = `^ ${concepts.filter((concept, index) => concept !== concepts[index - 1]).join(' ')}`;
		const [own = [], parent = []] = levels.toReversed();
		const above = levels.slice(0, -1).flat();
		const isInSecret = concepts.some(isSecretConcept);
		const isStrangers = concepts.some((concept) => STRANGERS.includes(concept));
		const penalty = concepts.some((concept) => SIDE_NOTES.includes(concept)) ? RANKS.sideNote : 0;
		const has = (level: string[], list = '') => names(list).some((concept) => level.includes(concept));

		const senses = patterns
			.filter(({ last, suffix }) => last === own.at(-1) && phrase.endsWith(suffix))
			.filter(({ notNamed, notUnder }) => !has(own, notNamed) && !has([...own, ...parent], notUnder))
			.filter(({ fact, form, inSecrets, length }) => {
				if (!isInSecret || isSecretFact(fact)) return true;
				// A cookie may be called anything, so here the ending must be the whole name.
				const isWholeName = own.filter((concept) => !isSecretConcept(concept)).length <= length;
				const isPlace = (form === 'site' || form === 'address') && above.includes('password');
				return inSecrets && (isWholeName || isPlace || STRICT_FORMS.includes(form));
			})
			.map(({ fact, form, position }): Sense => {
				const isOwn = !isStrangers || isSecretFact(fact) || fact === 'malware';
				return { fact: isOwn ? fact : 'other', form, rank: penalty + position * 100 + concepts.length };
			});
		if (isInSecret) {
			const fact = above.includes('cookie') ? 'session' : 'withinSecret';
			senses.push({ fact, form: 'any', rank: RANKS.lastResort });
		}
		return { senses, concepts };
	});
}
