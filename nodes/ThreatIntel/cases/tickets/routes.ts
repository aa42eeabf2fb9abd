import { domainOfAddress, isUnder } from '../../core/hosts';
import type { Found } from '../found';

/** Each ticket system uses those that it has. */
export interface Destination {
	project?: string;
	issueType?: string;
	group?: string;
	assignee?: string;
}

export const ROUTE_TESTS = {
	kind: ({ kind }, value) => kind === value,
	watchlist: ({ watchlists }, value) =>
		watchlists.some(({ id, name }) => [id, name].some((one) => one.trim().toLowerCase() === value)),
	domain: ({ target }, value) => isUnder(new Set([value]), domainOfAddress(target)),
} satisfies Record<string, (finding: Found, value: string) => boolean>;

export interface Route extends Destination {
	by: keyof typeof ROUTE_TESTS;
	/** In lower case. */
	value: string;
}

/** By what it matches, so that its tickets stay its own when its destination changes. */
export const nameOf = (route?: Route): string => (route ? `${route.by}:${route.value}` : '');

/** The first that fits. */
export const routeOf = (routes: Route[], finding: Found): Route | undefined =>
	routes.find(({ by, value }) => ROUTE_TESTS[by](finding, value));
