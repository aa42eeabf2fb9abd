import { hash } from 'node:crypto';
import type { Json } from './json';

export const hexId = (...parts: Json[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 32);
