import { isUnder } from '../core/hosts';
import { rememberingLast } from '../core/remember';
import type { Signal } from '../records/facts';
import type { ParsedRecord } from '../records/record';
import { hostsIn, textsNamingVictim } from '../records/victim';
import type { Organisation } from './organisation';

const MAX_SEARCHED_LENGTH = 2000;
/** These scripts put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

const SITE_ENDING = /\w\.([a-z]{2,24})\/?$/;

/** In lower case and without accents, since leak sites often drop them. */
const wordsIn = (text: string): string[] =>
	text
		.slice(0, MAX_SEARCHED_LENGTH)
		.normalize('NFKD')
		.replace(/\p{M}/gu, '')
		.toLowerCase()
		.match(/[\p{L}\p{N}]+/gu) ?? [];

const keywordsOf = rememberingLast(({ keywords = new Set() }: Organisation) =>
	[...keywords].map((keyword) => wordsIn(keyword).join('')).filter(Boolean),
);

/** Whole words count, however they are spaced: "example corp" names `examplecorp.com`, but no "Counterexample Corp". */
function namesAny(keywords: string[], text: string): boolean {
	const words = wordsIn(text);
	const joined = words.join('');
	const edges = new Set([0]);
	let length = 0;
	for (const word of words) edges.add((length += word.length));
	// A keyword may take in a site's ending, but must begin before it.
	const end = length - (SITE_ENDING.exec(text)?.[1]?.length ?? 0);
	return keywords.some((keyword) => {
		for (let at = joined.indexOf(keyword); at >= 0 && at < end; at = joined.indexOf(keyword, at + 1))
			if ((edges.has(at) && edges.has(at + keyword.length)) || UNSPACED.test(keyword)) return true;
		return false;
	});
}

/** How a ransomware victim is tied to the watchlists, if at all. */
export function victimSignalsOf(
	{ raw, facts: { victim = {} } }: ParsedRecord,
	organisation: Organisation,
): Signal[] {
	const texts = textsNamingVictim(raw, victim);
	if (texts.flatMap(hostsIn).some((host) => isUnder(organisation.domains, host))) return ['watchedDomain'];
	return texts.some((text) => namesAny(keywordsOf(organisation), text)) ? ['watchedKeyword'] : [];
}
