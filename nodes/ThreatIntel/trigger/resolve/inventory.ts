import { parseJson, type JsonRecord } from '../../core/json';
import type { KindName } from '../../core/kinds';
import { LIMITS } from '../../core/limits';
import { isCollapse } from '../cursor/cursor';
import { ENTRIES } from '../state/entries';
import type { Inventory, State } from '../state/schema';

/** The findings of a list that has collapsed stay open so many times as long. */
const PATIENCE_AFTER_COLLAPSE = 3;
/** Without a total, a deletion during a scan can hide a neighbour unnoticed, so one more read must agree. */
const ABSENT_READS = { withTotal: 2, without: 3 };

export const hasCollapsed = ({ open, absent }: Inventory): boolean =>
	isCollapse(ENTRIES.count(open), Object.keys(absent).length);

/** Those of one kind's targets that have not left the scope, by their names in the state. */
export const inventoriesOf = (targets: State['targets'], kind: KindName): Array<[string, Inventory]> =>
	Object.entries(targets).flatMap(([name, { inventory, leftAt }]): Array<[string, Inventory]> =>
		inventory && !leftAt && name.startsWith(`${kind}:`) ? [[name, inventory]] : [],
	);

/** Targets that have left the scope resolve nothing, so they take no room. */
export const outlineRoomOf = ({ targets }: State): number =>
	Object.values(targets).reduce<number>(
		(room, { inventory, leftAt }) => room - (leftAt ? 0 : (inventory?.outlineCount ?? 0)),
		LIMITS.outlines,
	);

export const outlinesOf = ({ outlines = '{}' }: Inventory) =>
	parseJson(outlines) as Record<string, JsonRecord>;

function withOutlines(inventory: Inventory, outlines: Record<string, JsonRecord>): Inventory {
	return { ...inventory, outlines: JSON.stringify(outlines), outlineCount: Object.keys(outlines).length };
}

export const withoutOutlines = (inventory: Inventory): Inventory => ({
	...inventory,
	outlines: undefined,
	outlineCount: undefined,
});

export function withListed(
	inventory: Inventory,
	listed: Map<string, JsonRecord | undefined>,
	room: number,
): Inventory {
	const absent = Object.entries(inventory.absent).filter(([entry]) => !listed.has(entry));
	const next = {
		...inventory,
		open: ENTRIES.change(inventory.open, listed.keys()),
		absent: Object.fromEntries(absent),
	};
	const outlined = [...listed].filter(([, outline]) => outline);
	if (outlined.length === 0) return next;
	const outlines = outlinesOf(inventory);
	for (const [entry, outline] of outlined)
		if (outline && (entry in outlines || room-- > 0)) outlines[entry] = outline;
	return withOutlines(next, outlines);
}

/** With the open findings of another list of the same domain. */
export function withInherited(inventory: Inventory, other: Inventory): Inventory {
	const merged = { ...inventory, open: ENTRIES.change(inventory.open, ENTRIES.all(other.open)) };
	return other.outlines ? withOutlines(merged, { ...outlinesOf(other), ...outlinesOf(inventory) }) : merged;
}

export function withAbsences(
	inventory: Inventory,
	isListed: (entry: string) => boolean,
	now: number,
): Inventory {
	const absent = ENTRIES.all(inventory.open)
		.filter((entry) => !isListed(entry))
		.map((entry) => {
			const [since, reads] = inventory.absent[entry] ?? [now, 0];
			return [entry, [since, reads + 1]];
		});
	return { ...inventory, isCounted: true, absent: Object.fromEntries(absent) };
}

export function withoutEntries(inventory: Inventory, entries: string[]): Inventory {
	if (entries.length === 0) return inventory;
	const gone = new Set(entries);
	const without = <T>(byEntry: Record<string, T>) =>
		Object.fromEntries(Object.entries(byEntry).filter(([entry]) => !gone.has(entry)));
	const next = {
		...inventory,
		open: ENTRIES.change(inventory.open, [], gone),
		absent: without(inventory.absent),
	};
	return inventory.outlines ? withOutlines(next, without(outlinesOf(inventory))) : next;
}

/** The entries that have been absent for long enough. */
export function dueEntries(
	inventory: Inventory,
	hasTotal: boolean,
	resolveAfterMs: number,
	now: number,
): string[] {
	const patience = resolveAfterMs * (hasCollapsed(inventory) ? PATIENCE_AFTER_COLLAPSE : 1);
	const neededReads = hasTotal ? ABSENT_READS.withTotal : ABSENT_READS.without;
	return Object.entries(inventory.absent)
		.filter(([, [since, reads]]) => reads >= neededReads && now - since >= patience)
		.map(([entry]) => entry);
}
