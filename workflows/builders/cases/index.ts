import type { Blueprint } from '../canvas';
import { dashboard } from './dashboard';
import { knownExploited } from './known-exploited';
import { jira, serviceNow, theHive } from './tickets';
import { watch } from './watch';

export const CASES: Blueprint[] = [watch, jira, theHive, serviceNow, dashboard, knownExploited];
