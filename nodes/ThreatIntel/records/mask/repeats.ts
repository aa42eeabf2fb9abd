import type { Span } from '../../core/span';
import { percentDecoded } from '../../core/text';

/** A shorter secret turns up inside other words by chance, so it counts only where it stands alone. */
const DISTINCTIVE_LENGTH = 6;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

type Finder = (text: string) => Span[];

/** Secrets are filed by this much of their beginning, so that filing one costs the same however long it is. */
const HEAD_LENGTH = 64;
/** After so many comparisons the record is a hostile one, and a head alone counts as its secret. */
const MAX_COMPARISONS = 1000;

const FEW_SECRETS = 4;

/** Shared by the many values in which nothing is found, so nobody may add to it. */
const NO_SPANS: Span[] = [];
const NOTHING: Finder = () => NO_SPANS;

function anchorAt(text: string, start: number): number {
	let hash = 0;
	for (let at = start; at < start + DISTINCTIVE_LENGTH; at++)
		hash = (hash * 31 + text.charCodeAt(at)) & 0x3ffffff;
	return hash;
}

function push<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
	const list = lists.get(key);
	if (list) list.push(value);
	else lists.set(key, [value]);
}

/** Thousands of cookies in thousands of fields take linear time, and a secret that nothing repeats next to none. */
function createLongFinder(secrets: string[]): Finder {
	const byAnchor = new Map<number, string[]>();
	for (const secret of secrets) push(byAnchor, anchorAt(secret, 0), secret);

	const indexes = new Map<string[], { byHead: Map<string, string[]>; lengths: number[] }>();
	const indexOf = (candidates: string[]) => {
		let index = indexes.get(candidates);
		if (index) return index;
		const byHead = new Map<string, string[]>();
		for (const secret of candidates.toSorted((a, b) => b.length - a.length))
			push(byHead, secret.slice(0, HEAD_LENGTH), secret);
		index = { byHead, lengths: [...new Set([...byHead.keys()].map(({ length }) => length))] };
		indexes.set(candidates, index);
		return index;
	};

	let comparisons = 0;
	const longestAt = (text: string, start: number, candidates: string[]): string | undefined => {
		const { byHead, lengths } = indexOf(candidates);
		const isThere = (secret: string) =>
			secret.length <= HEAD_LENGTH || comparisons++ > MAX_COMPARISONS || text.startsWith(secret, start);
		for (const length of lengths) {
			const secret = byHead.get(text.slice(start, start + length))?.find(isThere);
			if (secret) return secret;
		}
		return undefined;
	};

	return (text) => {
		const spans: Span[] = [];
		for (let start = 0; start + DISTINCTIVE_LENGTH <= text.length; start++) {
			const candidates = byAnchor.get(anchorAt(text, start));
			const secret = candidates && longestAt(text, start, candidates);
			if (secret) spans.push({ start, end: Math.min(text.length, start + secret.length) });
		}
		return spans;
	};
}

function createShortFinder(secrets: string[]): Finder {
	const known = new Set(secrets);
	const lengths = [...new Set(secrets.map(({ length }) => length))];
	return (text) => {
		const isWord = (at: number) => WORD_CHARACTER.test(text[at] ?? '');
		const spans: Span[] = [];
		for (const length of lengths) {
			// A security code such as 123 is no part of 192.0.2.123, nor "com" of example.com.
			const joins = (at: number, beyond: number) =>
				isWord(at) || (length <= 3 && /[./@_-]/.test(text[at] ?? '') && isWord(beyond));
			for (let start = 0, end = length; end <= text.length; start++, end++) {
				if (known.has(text.slice(start, end)) && !joins(start - 1, start - 2) && !joins(end, end + 1)) {
					spans.push({ start, end });
				}
			}
		}
		return spans;
	};
}

/** Most records have one secret, which nothing repeats. */
function createFinder(secrets: string[]): Finder {
	let find: Finder | undefined;
	return (text) => {
		const mayHold = secrets.length > FEW_SECRETS || secrets.some((secret) => text.includes(secret));
		return mayHold ? (find ??= createIndexedFinder(secrets))(text) : NO_SPANS;
	};
}

function createIndexedFinder(secrets: string[]): Finder {
	const long = secrets.filter(({ length }) => length >= DISTINCTIVE_LENGTH);
	const short = secrets.filter(({ length }) => length > 0 && length < DISTINCTIVE_LENGTH);
	const findLong = long.length > 0 ? createLongFinder(long) : NOTHING;
	if (short.length === 0) return findLong;
	const findShort = createShortFinder(short);
	return (text) => [...findLong(text), ...findShort(text)];
}

const inUrl = (secret: string) => encodeURIComponent(secret.replace(/\p{Cs}/gu, '\uFFFD'));
const inForm = (secret: string) => new URLSearchParams({ s: secret }).toString().slice('s='.length);

/** How a URL, a form or JSON would spell a secret, and the sign without which a text cannot hold that spelling. */
const ENCODINGS: Array<{ sign: RegExp; changes: RegExp; encode: (secret: string) => string }> = [
	{ sign: /%[\dA-F]{2}/, changes: /[^\w.!~*'()-]/, encode: inUrl },
	{ sign: /%[\dA-F]{2}|\+/, changes: /[ !~'()]/, encode: inForm },
	{ sign: /\\/, changes: /["\\]|[^ -~]/, encode: (secret) => JSON.stringify(secret).slice(1, -1) },
];

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'" };

const unescaped = (text: string) =>
	percentDecoded(text).replace(/&(amp|lt|gt|quot|#39);/g, (_, name: string) => ENTITIES[name] ?? '');

/** Encoders differ in what they escape, so a word or a step of a path is hidden whole if it decodes to a secret. */
function findEscaped(text: string, finders: Finder[]): Span[] {
	return [...text.matchAll(/[^\s/?=]+/g)].flatMap(({ 0: part, index }) => {
		const readings = [unescaped(part), unescaped(part.replaceAll('+', ' '))].filter((each) => each !== part);
		const holdsSecret = readings.some((reading) => finders.some((find) => find(reading).length > 0));
		return holdsSecret ? [{ start: index, end: index + part.length }] : [];
	});
}

/** Finds a record's secrets where its other fields repeat them, also trimmed or encoded. */
export function createRepeatFinder(secrets: string[], findInOtherCase = NOTHING): Finder {
	if (secrets.length === 0) return NOTHING;
	const padded = secrets.filter((secret) => secret.trim() !== secret);
	// Few secrets are padded, which spares most records a copy of the list.
	const findPlain = createFinder(
		padded.length > 0 ? secrets.concat(padded.map((secret) => secret.trim())) : secrets,
	);
	const finders: Finder[] = [];
	return (text) => {
		if (!/[%+&\\]/.test(text)) return findPlain(text);
		const encoded = ENCODINGS.flatMap(({ sign, changes, encode }, index) => {
			if (!sign.test(text)) return [];
			return (finders[index] ??= createFinder(secrets.filter((secret) => changes.test(secret)).map(encode)))(
				text,
			);
		});
		const spans = findPlain(text).concat(encoded);
		return spans.length > 0 ? spans : findEscaped(text, [findPlain, findInOtherCase]);
	};
}

/** In lower case and of the same length, so that what is found in it can be hidden in the original. */
function foldCase(text: string): string {
	const lower = text.toLowerCase();
	return lower.length === text.length ? lower : text.replaceAll('İ', 'i').toLowerCase();
}

/** A device's name cannot hold the symbol that people put at the end of a password. */
const BEFORE_SYMBOLS = /^([\w-]{8,64})[^\w-]{1,3}$(?<=\d.*)/;

/** Windows cuts a computer's name at 15 characters. */
const CUT_NAME = /^(?=.{0,14}\d)[\w-]{15}(?=.)/;
/** Countless records have these by themselves, as in `DESKTOP-7`, and a gap would give the password away. */
const STOCK_WORD = /^(?:desktop|laptop|windows|android|iphone|macbook|stealer)$/;

/** In capitals ß is SS, an accent may be a character of its own, and a dump may have left the password encoded. */
function otherSpellingsOf(password: string): string[] {
	const spellings = [
		password.toUpperCase(),
		password.normalize('NFC'),
		password.normalize('NFD'),
		percentDecoded(password),
		CUT_NAME.exec(password)?.[0] ?? password,
	];
	return spellings.filter((spelling) => spelling.toLowerCase() !== password.toLowerCase());
}

/** Finds passwords in any case, as Windows writes a computer's name in capitals and a URL its host in lower case. */
export function createCaselessFinder(passwords: string[]): Finder {
	if (passwords.length === 0) return NOTHING;
	const spellings = passwords.map((password) => foldCase(BEFORE_SYMBOLS.exec(password)?.[1] ?? password));
	for (const password of passwords.filter((each) => /[^ -~]|%|^.{16}/.test(each)))
		spellings.push(...otherSpellingsOf(password).map(foldCase));
	const find = createFinder(spellings.filter((spelling) => !STOCK_WORD.test(spelling)));
	return (text) => find(foldCase(text));
}
