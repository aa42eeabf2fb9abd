import { hash } from 'node:crypto';

/**
 * An inventory's entry stands for one exposure finding: six characters of its group's digest, and six of its
 * own. A list of them is one sorted string, so that a group's entries lie side by side.
 */
const HALF = 6;
const WIDTH = 2 * HALF;

const half = (salt: string, text: string) => hash('sha256', salt + text, 'base64').slice(0, HALF);

export const entryOf = (salt: string, groupId: string, key: string): string =>
	half(salt, groupId) + half(salt, key);

export const countEntries = (list: string): number => list.length / WIDTH;

export const entriesIn = (list: string): string[] =>
	Array.from({ length: countEntries(list) }, (_, index) => list.slice(index * WIDTH, (index + 1) * WIDTH));

/** How many entries sort before a text. */
function positionOf(list: string, text: string): number {
	let [low, high] = [0, countEntries(list)];
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (list.slice(middle * WIDTH, (middle + 1) * WIDTH) < text) low = middle + 1;
		else high = middle;
	}
	return low;
}

export const hasEntry = (list: string, entry: string): boolean =>
	list.startsWith(entry, positionOf(list, entry) * WIDTH);

/** The entries of a list that belong to the same group as this one. */
export function groupOf(list: string, entry: string): string[] {
	const group = entry.slice(0, HALF);
	return entriesIn(list.slice(positionOf(list, group) * WIDTH, positionOf(list, `${group}~`) * WIDTH));
}

/** What stands for the finding itself, whatever its group. */
export const ownHalfOf = (entry: string): string => entry.slice(HALF);

/** It splices, since splitting a long list for the sake of a few entries would stall. */
export function changeEntries(list: string, added: Iterable<string>, removed: Iterable<string> = []): string {
	const removals = new Set(removed);
	const changes = [...new Set([...added, ...removals])].filter(
		(entry) => hasEntry(list, entry) === removals.has(entry),
	);
	if (changes.length === 0) return list;
	let read = 0;
	const parts = changes.sort().map((entry) => {
		const [from, to] = [read, positionOf(list, entry) * WIDTH];
		read = removals.has(entry) ? to + WIDTH : to;
		return list.slice(from, to) + (removals.has(entry) ? '' : entry);
	});
	return parts.join('') + list.slice(read);
}
