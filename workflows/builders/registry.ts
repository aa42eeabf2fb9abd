import { join } from 'node:path';
import type { Blueprint } from './canvas';
import { CASES } from './cases';
import { FEEDS } from './feeds';

export const FOLDER = join(__dirname, '..');

export const BLUEPRINTS: Blueprint[] = [...CASES, ...FEEDS];
