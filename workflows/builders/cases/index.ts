import type { Blueprint } from '../canvas';
import { CONTAINMENT } from './containment';
import { dashboard } from './dashboard';
import { knownExploited } from './known-exploited';
import { jira, serviceNow, theHive } from './tickets';
import { watch } from './watch';

export const CASES: Blueprint[] = [
	watch,
	jira,
	theHive,
	serviceNow,
	dashboard,
	knownExploited,
	...CONTAINMENT,
];
