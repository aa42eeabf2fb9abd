import type { Blueprint } from '../canvas';
import { dashboard } from './dashboard';
import { knownExploited } from './known-exploited';
import { watch } from './watch';

export const CASES: Blueprint[] = [watch, dashboard, knownExploited];
