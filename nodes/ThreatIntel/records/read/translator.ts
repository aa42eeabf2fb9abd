import { cached } from '../../core/remember';
import { names, wordsOf } from './names';
import { WORDS } from './words';

/** The concept of a word that has none. */
export const UNKNOWN = '?';

const MAX_WORD_LENGTH = 40;
/** These are found also inside a longer word. */
const SECRET_STEM = /passw|cookie|token|secret(?!ar)/;

const lexicon = new Map(
	Object.entries(WORDS).flatMap(([concept, others]) =>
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

/** Reads a name as concepts, however its words are joined. */
export const translate = cached((name) => {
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
