import { LIMITS } from '../../core/limits';
import { partition } from '../../findings/group';
import { checkResultSize } from '../listFields';
import { Shortlist, type Ranked } from './shortlist';

export interface FindingSelection {
	/** Reads the lists, and hands over each find. */
	scan(take: (find: Ranked) => void): Promise<void>;
	passes(find: Ranked): boolean;
	limit: number;
}

export async function firstFindings({ scan, passes, limit }: FindingSelection): Promise<Ranked[]> {
	const findings = Shortlist.ofFindings(limit);
	await scan((find) => {
		if (passes(find)) findings.add(find);
		checkResultSize(findings.size);
	});
	return findings.sorted();
}

/**
 * All finds of the most urgent groups, which may lie anywhere in the lists. Some finds are held on the chance that
 * their group is among them. Where that would be too many, the lists are read again.
 */
async function membersOfFirstGroups({ scan, passes, limit }: FindingSelection): Promise<Ranked[]> {
	const groups = Shortlist.ofGroups(limit);
	let all: Ranked[] | undefined = [];
	let sure = 0;
	let spare = 0;
	await scan((find) => {
		const isPassing = passes(find);
		if (isPassing) groups.add(find);
		if (isPassing && limit === Infinity) sure++;
		else if (++spare > LIMITS.spareFinds) all = undefined;
		all?.push(find);
		checkResultSize(Math.max(sure, groups.size));
	});

	const wanted = new Set(groups.sorted().map(({ group }) => group.id));
	const members = Shortlist.ofFindings(Infinity);
	const take = (find: Ranked) => {
		if (wanted.has(find.group.id)) members.add(find);
		checkResultSize(members.size);
	};
	if (all) all.forEach(take);
	else if (wanted.size > 0) await scan(take);
	return members.sorted();
}

/** The limit counts groups, so that none is split. */
export async function firstGroups(selection: FindingSelection): Promise<Ranked[]> {
	const { passes } = selection;
	const members = await membersOfFirstGroups(selection);
	const isKept = (find: Ranked) => passes(find) || find.group.by === 'device';
	const leftOut = new Map<string, number>();
	for (const find of members) {
		if (!isKept(find) && find.record.kindName === 'credential')
			leftOut.set(find.group.id, (leftOut.get(find.group.id) ?? 0) + 1);
	}
	return partition(members.filter(isKept), ({ group }) => group.id).flatMap(([first, ...rest]) => [
		{ ...first, context: { ...first.context, leftOut: leftOut.get(first.group.id) } },
		...rest,
	]);
}
