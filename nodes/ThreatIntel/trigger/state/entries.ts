import { hash } from 'node:crypto';

/** The first characters of a salted digest in Base64. */
export const shortDigest = (salt: string, text: string, length: number): string =>
	hash('sha256', salt + text, 'base64').slice(0, length);

/** Entries of one width as one sorted string, which n8n loads far faster than an array. */
export function sortedList(width: number) {
	const count = (list: string): number => list.length / width;
	const all = (list: string): string[] =>
		Array.from({ length: count(list) }, (_, index) => list.slice(index * width, (index + 1) * width));

	/** Where the first entry stands that does not sort before a text. */
	function offsetOf(list: string, text: string): number {
		let low = 0;
		let high = count(list);
		while (low < high) {
			const middle = (low + high) >>> 1;
			if (list.slice(middle * width, (middle + 1) * width) < text) low = middle + 1;
			else high = middle;
		}
		return low * width;
	}

	const has = (list: string, entry: string): boolean => list.startsWith(entry, offsetOf(list, entry));

	function startingWith(list: string, prefix: string, limit = Infinity): string[] {
		const found: string[] = [];
		for (let at = offsetOf(list, prefix); found.length < limit && list.startsWith(prefix, at); at += width)
			found.push(list.slice(at, at + width));
		return found;
	}

	/** It splices, since splitting a long list for the sake of a few entries would stall. */
	function change(list: string, added: Iterable<string>, removed: Iterable<string> = []): string {
		const removals = new Set(removed);
		const parts: string[] = [];
		let read = 0;
		for (const entry of [...new Set([...added, ...removals])].sort()) {
			const at = offsetOf(list, entry);
			if (list.startsWith(entry, at) !== removals.has(entry)) continue;
			parts.push(list.slice(read, at), removals.has(entry) ? '' : entry);
			read = removals.has(entry) ? at + width : at;
		}
		return parts.length === 0 ? list : [...parts, list.slice(read)].join('');
	}

	return { count, all, has, startingWith, change };
}

const HALF = 6;

/** An entry stands for one exposure finding: its group's digest and then its own, so that a group's lie side by side. */
export const ENTRIES = sortedList(2 * HALF);

export const entryOf = (salt: string, groupId: string, key: string): string =>
	shortDigest(salt, groupId, HALF) + shortDigest(salt, key, HALF);

export const groupHalfOf = (entry: string): string => entry.slice(0, HALF);

export const ownHalfOf = (entry: string): string => entry.slice(HALF);
