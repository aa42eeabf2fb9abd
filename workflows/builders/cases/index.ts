import type { Blueprint } from '../canvas';
import { ALERTS } from './alerts';
import { CONTAINMENT } from './containment';
import { dashboard } from './dashboard';
import { knownExploited } from './known-exploited';
import { simpleJira } from './simple-jira';
import { jira, serviceNow, theHive } from './tickets';
import { watch } from './watch';

export const CASES: Blueprint[] = [
	watch,
	jira,
	theHive,
	serviceNow,
	simpleJira,
	...ALERTS,
	dashboard,
	knownExploited,
	...CONTAINMENT,
];
