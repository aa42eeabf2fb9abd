import type { Span } from '../../core/span';

/** A shorter secret turns up inside other words by chance, so it counts only where it stands alone. */
const DISTINCTIVE_LENGTH = 6;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

type Finder = (text: string) => Span[];

/** Aho-Corasick, so that thousands of cookies in thousands of fields still take linear time. */
function createLongFinder(secrets: string[]): Finder {
	const edges = new Map<number, number>();
	const edge = (node: number, code: number) => node * 0x10000 + code;
	const fallback = [0];
	const matchedLength = [0];
	const step = (from: number, code: number): number => {
		for (let node = from; ; node = fallback[node] ?? 0) {
			const next = edges.get(edge(node, code));
			if (next !== undefined || node === 0) return next ?? 0;
		}
	};

	// One character of every secret at a time, since a node's fallback is always a shallower one.
	let growing = secrets.map((secret) => ({ secret, node: 0 }));
	for (let depth = 0; growing.length > 0; depth++) {
		for (const branch of growing) {
			const code = branch.secret.charCodeAt(depth);
			let child = edges.get(edge(branch.node, code));
			if (child === undefined) {
				const suffix = depth === 0 ? 0 : step(fallback[branch.node] ?? 0, code);
				child = fallback.push(suffix) - 1;
				matchedLength.push(matchedLength[suffix] ?? 0);
				edges.set(edge(branch.node, code), child);
			}
			branch.node = child;
			if (branch.secret.length === depth + 1) matchedLength[child] = depth + 1;
		}
		growing = growing.filter(({ secret }) => secret.length > depth + 1);
	}

	return (text) => {
		const spans: Span[] = [];
		for (let end = 1, node = 0; end <= text.length; end++) {
			node = step(node, text.charCodeAt(end - 1));
			const length = matchedLength[node];
			if (length) spans.push({ start: end - length, end });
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

/** A secret also counts trimmed, and as a URL, a form or JSON would spell it. */
function spellingsOf(secret: string): string[] {
	const wellFormed = secret.replace(/\p{Cs}/gu, '\uFFFD');
	const inForm = new URLSearchParams({ s: wellFormed }).toString().slice(2);
	return [secret, secret.trim(), encodeURIComponent(wellFormed), inForm, JSON.stringify(secret).slice(1, -1)];
}

/** Finds a record's secrets where its other fields repeat them. None of those is longer than `maxLength`. */
export function createRepeatFinder(secrets: string[], maxLength: number): Finder {
	const spellings = [...new Set(secrets.filter(({ length }) => length <= maxLength).flatMap(spellingsOf))];
	if (spellings.length === 0) return () => [];
	const findLong = createLongFinder(spellings.filter(({ length }) => length >= DISTINCTIVE_LENGTH));
	const findShort = createShortFinder(
		spellings.filter(({ length }) => length > 0 && length < DISTINCTIVE_LENGTH),
	);
	return (text) => [...findLong(text), ...findShort(text)];
}
