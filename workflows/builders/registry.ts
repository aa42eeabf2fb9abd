import { join } from 'node:path';
import type { Blueprint } from './canvas';
import { RESPONSE } from './response';
import { TICKETS } from './tickets';

export const FOLDER = join(__dirname, '..');

export const BLUEPRINTS: Blueprint[] = [...TICKETS, ...RESPONSE];
