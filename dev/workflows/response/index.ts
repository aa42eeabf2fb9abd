import type { Blueprint } from '../builders';

export const RESPONSE: Blueprint[] = [];
