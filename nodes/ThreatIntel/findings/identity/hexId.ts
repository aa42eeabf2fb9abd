import { createHash } from 'node:crypto';
import type { Json } from '../../core/json';

export const hexId = (...parts: Json[]): string =>
	createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
