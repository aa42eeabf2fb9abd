import type { Field } from './fields';
import type { Leaf, Row } from './leaves';
import type { Fact } from './rule';
import { RANKS } from './vocabulary';

/** A value, and the fact that it states. */
export interface Find {
	fact: Fact;
	/** Without spaces or quotes around it. It is a part of the leaf's value where that is a whole line. */
	text: string;
	leaf: Leaf;
	row?: Row;
	rank: number;
	/** The quotes around it are known to be the dump's own. */
	isUnquoted?: boolean;
}

export function best(finds: Find[], counts?: (find: Find) => boolean): Find | undefined {
	let winner: Find | undefined;
	for (const find of finds)
		if ((!winner || find.rank < winner.rank) && (!counts || counts(find))) winner = find;
	return winner;
}

/** For a fact that is known by its form alone. */
export const findAt = (leaf: Leaf, fact: Fact, text = leaf.text, row = leaf.row): Find => ({
	fact,
	text,
	leaf,
	row,
	rank: RANKS.byForm,
});

/** As it was sent, since a password may begin or end with a space or a quote. */
export const exactTextOf = ({ text, leaf, isUnquoted }: Find): string =>
	leaf.text === text && !isUnquoted ? String(leaf.value) : text;

export const fieldOf = (find: Find | undefined): Field | undefined =>
	find && { path: find.leaf.place.path, text: find.text, raw: find.text };
