import { addressKey, hostKey } from '../core/hosts';
import { isLeak } from '../core/kinds';
import * as released from './read/forms';
import { byPlace, type Place } from './read/leaves';
import type { FoundLogin } from './read/logins';
import { createReader, type Reader } from './read/reader';
import type { Terms } from './read/vocabulary';
import { RELEASED_READER, type RecordFacts } from './recordFacts';
import { holdsNewLine, loginsIn } from './lines';
import { CARD_TERMS, TERMS } from './terms';

/* The released reader with today's corrections. What it makes of a record is what is shown and ranked. */

const NO_VALUE =
	'n/?a|none|null|nil|unknown|undefined|(?:not|no)[ _-](?:saved|stored|found|available|set|provided|captured|data|value|password|login|user(?:name)?)';
/** Without brackets or stars around them, these could be someone's password. */
const NO_VALUE_IF_MARKED = 'empty|blank|missing|unavailable|notsaved|nopassword|unk';
const PLACEHOLDER = new RegExp(
	String.raw`^(?:${NO_VALUE}|[[({<*_-]+ ?(?:${NO_VALUE}|${NO_VALUE_IF_MARKED}) ?[\])}>*_-]+)$`,
	'i',
);

const isNewPlaceholder = (text: string) => text.length <= 30 && PLACEHOLDER.test(text);

export const isPlaceholder = (text: string): boolean =>
	released.isPlaceholder(text) || isNewPlaceholder(text);

const IPV6_SITE =
	/^(?:\[([\da-f:.]{2,45})\](?::\d{1,5})?(?:\/|$)|([\da-f]{0,4}:[\da-f]{0,4}:[\da-f:.]{1,35})$)/i;

/** In brackets, as that of a URL is. */
function ipv6In(text: string): string | undefined {
	const [, bracketed, bare] = IPV6_SITE.exec(text) ?? [];
	const host = (bracketed ?? bare) && `[${bracketed ?? bare}]`.toLowerCase();
	return host && URL.canParse(`http://${host}`) ? host : undefined;
}

const hostOf = (text: string) => released.hostOf(text) ?? ipv6In(text);
const unlessPlaceholder = (text?: string) => (text && isPlaceholder(text) ? undefined : text);

/** Undefined for a login that holds no address. */
export const addressOf = (login: string): string | undefined =>
	addressKey(login) ?? addressKey(released.addressIn(login) ?? '');

const readerOf = (terms: Terms): Reader => ({
	...createReader(terms),
	forms: { ...released.FORMS, site: (text) => hostOf(text) !== undefined },
	isPlaceholder,
	loginsIn: (text, isLine) =>
		loginsIn(text, isLine).map(({ site, account, password }) => ({
			site,
			account: unlessPlaceholder(account),
			password: unlessPlaceholder(password),
		})),
	hostOf,
	addressKey: addressOf,
	hostKey,
});

const READER = readerOf(TERMS);
export const CARD_READER = readerOf(CARD_TERMS);

const factsAt = ({ vocabulary }: Reader, place: Place) =>
	vocabulary(place)
		.senses.map(({ fact }) => fact)
		.join();
const hasNewName = byPlace((place) => factsAt(CARD_READER, place) !== factsAt(RELEASED_READER, place));

/** Which of a log's logins is the main one depends on how they are spelled. */
const isRespelled = ({ account, site }: FoundLogin) =>
	addressOf(account?.text ?? '') !== RELEASED_READER.addressKey(account?.text ?? '') ||
	/[^ -~]/.test(site?.text ?? '');

const MAY_HOLD_HOST = [undefined, 'site', 'app', 'account', 'password', 'withinSecret', 'other'];

/** Whether any correction above could apply. Most records need none, and are then read once for IDs and display. */
function needsCorrection(facts: RecordFacts): boolean {
	const { contents } = facts.leakOf();
	const { leaves, facts: named } = contents.reading;
	const hasNewValue = leaves.some(({ place, text }, index) => {
		if (hasNewName(place) || isNewPlaceholder(text)) return true;
		return MAY_HOLD_HOST.includes(named[index]) && (IPV6_SITE.test(text) || holdsNewLine(text));
	});
	if (hasNewValue || facts.kind === 'card') return hasNewValue;
	const { lines, logins } = contents.credential;
	return lines.size > 0 || (logins.length > 1 && logins.some(isRespelled));
}

export const corrected = (facts: RecordFacts): RecordFacts =>
	isLeak(facts.kind) && needsCorrection(facts)
		? facts.readBy(facts.kind === 'card' ? CARD_READER : READER)
		: facts;
