import { join } from 'node:path';
import type { Blueprint } from './canvas';
import { CASES } from './cases';
import { RESPONSE } from './response';
import { TICKETS } from './tickets';

export const FOLDER = join(__dirname, '..');

export const BLUEPRINTS: Blueprint[] = [...CASES, ...TICKETS, ...RESPONSE];
