import type { Blueprint } from '../builders';

export const TICKETS: Blueprint[] = [];
