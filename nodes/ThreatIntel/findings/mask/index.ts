import type { Json, JsonRecord } from '../../core/json';
import { FIELD_NAMES } from '../assumed';
import { compact, type Meaning } from '../names';
import { INVISIBLE_MARKS } from '../../core/text';
import { parseIso } from '../../core/time';
import { digitsOf, findCardNumbers, maskDigits, wholeCardNumber } from '../../core/cardNumbers';
import { findInlineSecrets, textKindOf } from './inline';
import { mapLeaves, type MaskRules, type VisitLeaf } from './leaves';
import { createRepeatFinder } from './repeats';
import { hide, MASK, type Span } from '../../core/span';

export type { MaskRules };

/** An address is left whole when a password such as "john1985" merely occurs in it: a gap would give it away. */
const EMAIL_ADDRESS = /^[\w.%+'-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,9}$/i;
const ADDRESS_OR_SITE =
	/^(?:[\w.%+'-]{1,64}@|https?:\/\/|\.)?[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,8}\.[a-z]{2,24}\/?$/i;
/** Left alone, or the password "email" would rename a field. */
const PLAIN_NAME = /^[a-z_$][a-z_ .$-]{0,60}$/i;

const PLAIN_VALUES: Partial<Record<Meaning, RegExp>> = {
	id: /^[\w-]+$/,
	descriptive: /^(\d{1,12}|1\d{12})(\.\d+)?$/,
};

interface Secrets {
	values: string[];
	cardNumbers: Set<string>;
	/** The length of the longest text that could repeat one. */
	longestText: number;
}

function secretsOf(record: JsonRecord, rules: MaskRules): Secrets {
	const secrets: Secrets = { values: [], cardNumbers: new Set(), longestText: 0 };
	mapLeaves(record, rules, (leaf, meaning, name) => {
		const text = String(leaf);
		const cardNumber = meaning === 'card' && wholeCardNumber(text);
		if (cardNumber) secrets.cardNumbers.add(cardNumber);
		// A cookie may hold the account or the site, which the ticket must still name.
		const isPublic = () => ADDRESS_OR_SITE.test(text) && !FIELD_NAMES.password.includes(compact(name));
		if (meaning === 'secret' && text.trim() && !isPublic()) secrets.values.push(text);
		secrets.longestText = Math.max(secrets.longestText, name.length, meaning === 'secret' ? 0 : text.length);
		return null;
	});
	return secrets;
}

/** Hides every secret of a record, at any depth, in time linear in its size. */
export function maskRecord(record: JsonRecord, rules: MaskRules): JsonRecord {
	const { values, cardNumbers, longestText } = secretsOf(record, rules);
	const findRepeats = createRepeatFinder(values, longestText);
	const findGluedCards = createRepeatFinder([...cardNumbers], longestText);

	const findOwnCards = (text: string): Span[] =>
		findGluedCards(text).map((span) => ({
			...span,
			replacement: maskDigits(text.slice(span.start, span.end)),
		}));

	const findSecrets = (text: string, name: string): Span[] => {
		// Text output drops invisible marks, which would join a secret that they split.
		const visible = values.length > 0 ? text.replace(INVISIBLE_MARKS, '') : text;
		if (visible !== text && findRepeats(visible).length > 0) return [{ start: 0, end: text.length }];
		const repeats = findRepeats(text);
		const isWhole = ({ start, end }: Span) => end - start === text.length;
		return [
			...findCardNumbers(text, cardNumbers),
			...findOwnCards(text),
			...findInlineSecrets(text, rules.isLeak ? textKindOf(name) : 'any'),
			...(repeats.length > 0 && EMAIL_ADDRESS.test(text) ? repeats.filter(isWhole) : repeats),
		];
	};

	/** An ID or a count may match a short secret, or pass a card's check, by chance. */
	const findCertainSecrets = (text: string): Span[] => [
		...findOwnCards(text),
		...findRepeats(text).filter(
			({ start, end }) => end - start >= 8 || /^(?=.*[a-z]).{4}/i.test(text.slice(start, end)),
		),
	];

	const maskLeaf: VisitLeaf = (leaf, meaning, name) => {
		const text = String(leaf);
		if (meaning === 'secret') return text && MASK;
		const cardNumber = meaning === 'card' && wholeCardNumber(text);
		if (cardNumber) return maskDigits(cardNumber);
		if (parseIso(text) !== undefined) return leaf;
		const isPlainValue = PLAIN_VALUES[meaning]?.test(text);
		const masked = hide(text, isPlainValue ? findCertainSecrets(text) : findSecrets(text, name));
		// A card field in a form that no finder knows still must not show a number's worth of digits.
		if (meaning === 'card' && masked === text && digitsOf(text).length > 12) return MASK;
		return masked === text ? leaf : masked;
	};

	const maskName = (name: string) => (PLAIN_NAME.test(name) ? name : hide(name, findSecrets(name, '')));
	return mapLeaves(record, rules, maskLeaf, maskName);
}

/** The original values that masking changed. */
export function hiddenValues(original: Json, masked: Json | undefined): Json[] {
	if (typeof original !== 'object' || original === null) return original === masked ? [] : [original];
	return Object.entries(original).flatMap(([name, inner]) =>
		hiddenValues(inner, (masked as JsonRecord | undefined)?.[name]),
	);
}
