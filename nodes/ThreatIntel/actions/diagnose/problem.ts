import type { KindName } from '../../core/kinds';
import type { FieldOverrides, Overrides } from '../../records/record';

export type Problem = {
	/** `broken`: findings would be lost or a secret shown. `attention`: something may be wrong. */
	level: 'broken' | 'attention';
	cause: string;
	cure: string;
	routes?: string[];
	/** The whole of the credential's Field Overrides, with the cure in them. */
	fieldOverrides?: string;
};

export const TELL_PROVIDER = 'If it lasts, send the provider this report.';
export const WIDEN_PAGES = `Ask the provider for the parameter that sets a page's size, and put it under "query" in the credential's Field Overrides.`;

export function overridesWith(all: FieldOverrides, kind: KindName, changes: Overrides): string {
	return JSON.stringify({ ...all, [kind]: { ...all[kind], ...changes } });
}

/** One entry for each cause, with all its routes, and the worst first. */
export function merge(problems: Problem[]): Problem[] {
	const byCause = new Map<string, Problem>();
	for (const problem of problems.toSorted(
		(a, b) => Number(a.level !== 'broken') - Number(b.level !== 'broken'),
	)) {
		const first = byCause.get(problem.cause) ?? problem;
		const routes = [...new Set([...(first.routes ?? []), ...(problem.routes ?? [])])];
		byCause.set(problem.cause, routes.length > 0 ? { ...first, routes } : first);
	}
	return [...byCause.values()];
}
