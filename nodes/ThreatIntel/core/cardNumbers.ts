import { hide, type Span } from './span';

const SEPARATOR = /^[\s._\p{Pd}\p{Cf}]{1,3}$/u;
const DIGITS_OF_CARD = /^\d{8,19}$/;
const MAY_HOLD_CARD = /\d(?:[^\da-z:]{0,6}\d){11}/;
/** Long hashes and UUIDs hold a run of digits that passes the check now and then. */
const HASH_OR_UUID = /^(?=.*[a-f])(?:[\da-f]{32,128}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
export const NO_CARDS: ReadonlySet<string> = new Set();

export const digitsOf = (text: string): string => text.replace(/\D/g, '');

/** The digits of a card field, unless the service has already masked some. */
export function wholeCardNumber(text: string): string | undefined {
	if (DIGITS_OF_CARD.test(text)) return text;
	// A spreadsheet may have left it as a number with a decimal place.
	const digits = text.replace(/(?<=^\d{12,19})\.0$|[\s._\p{Pd}\p{Cf}]/gu, '');
	return DIGITS_OF_CARD.test(digits) ? digits : undefined;
}

/** First six and last four, and fewer of a short number, whose middle could otherwise be guessed. */
export function maskDigits(digits: string): string {
	const head = digits.length >= 15 ? 6 : 0;
	const tail = digits.length >= 10 ? 4 : 0;
	return digits.slice(0, head) + '*'.repeat(digits.length - head - tail) + digits.slice(digits.length - tail);
}

function passesLuhn(digits: string): boolean {
	let sum = 0;
	for (let place = 0; place < digits.length; place++) {
		const digit = Number(digits[digits.length - 1 - place]) * (1 + (place % 2));
		sum += digit > 9 ? digit - 9 : digit;
	}
	return sum % 10 === 0;
}

/** The first digit rules out epoch milliseconds and compact timestamps, a tenth of which pass the check. */
const looksLikeCard = (digits: string): boolean =>
	/^(?:[3-9]\d{12,18}|2\d{15}|1\d{14})$/.test(digits) && passesLuhn(digits);

/** Finds the `known` numbers and any other that could be a card's, whole or in groups. */
export function findCardNumbers(text: string, known = NO_CARDS): Span[] {
	if (text.length < 12 || !MAY_HOLD_CARD.test(text)) return [];
	const mayGuess = !HASH_OR_UUID.test(text);
	const groups = [...text.matchAll(/\d+/g)].map(({ 0: digits, index }, place, all) => ({
		digits,
		start: index,
		end: index + digits.length,
		joinsNext: SEPARATOR.test(text.slice(index + digits.length, all[place + 1]?.index ?? 0)),
	}));

	const spans: Span[] = [];
	groups.forEach(({ start }, first) => {
		if (start < (spans.at(-1)?.end ?? 0)) return;
		let digits = '';
		let isGroupedLikeCard = mayGuess;
		for (let group, place = first; (group = groups[place]) && digits.length < 19; place++) {
			digits += group.digits;
			if (digits.length >= 12 && (known.has(digits) || (isGroupedLikeCard && looksLikeCard(digits)))) {
				spans.push({ start, end: group.end, replacement: maskDigits(digits) });
				return;
			}
			// Dates and IP addresses come in shorter groups.
			isGroupedLikeCard &&= group.digits.length >= 4;
			if (!group.joinsNext || (!isGroupedLikeCard && known.size === 0)) return;
		}
	});
	return spans;
}

export const maskCardNumbers = (text: string): string => hide(text, findCardNumbers(text));
