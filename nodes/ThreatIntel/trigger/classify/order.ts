import { partition } from '../../findings/group';
import { byPriority, byUrgency } from '../../findings/priority';
import type { Candidate } from './candidate';

/** The most urgent first. Within a priority the targets take turns, the one that was served longest ago first. */
export function rank(candidates: Candidate[], servedAt: (targetKey: string) => number): Candidate[] {
	const turns = new Map<string, number>();
	return candidates
		.toSorted((a, b) => Number(a.isLikelyRepeat ?? 0) - Number(b.isLikelyRepeat ?? 0) || byUrgency(a, b))
		.map((candidate) => {
			const line = candidate.priority + candidate.targetKey;
			const turn = turns.get(line) ?? 0;
			turns.set(line, turn + 1);
			return { candidate, turn, served: servedAt(candidate.targetKey) };
		})
		.sort((a, b) => byPriority(a.candidate, b.candidate) || a.turn - b.turn || a.served - b.served)
		.map(({ candidate }) => candidate);
}

/** Whole groups in the order of their most urgent finding. One that fits into no poll is split. */
export function firstGroups(ranked: Candidate[], maxPerPoll: number): Candidate[] {
	const taken: Candidate[] = [];
	for (const group of partition(ranked, ({ groupId, status }) => groupId + status)) {
		const room = maxPerPoll - taken.length;
		if (group.length > room && group.length <= maxPerPoll) break;
		for (const candidate of group.slice(0, room)) taken.push(candidate);
	}
	return taken;
}
