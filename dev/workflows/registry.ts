import { join } from 'node:path';
import type { Blueprint } from './builders';
import { RESPONSE } from './response';
import { TICKETS } from './tickets';

export const FOLDER = join(__dirname, '..', '..', 'workflows');

export const BLUEPRINTS: Blueprint[] = [...TICKETS, ...RESPONSE];
