import type { Blueprint } from '../canvas';
import { watch } from './watch';

export const CASES: Blueprint[] = [watch];
