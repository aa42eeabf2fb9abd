import type { Blueprint } from '../canvas';
import { hotlist } from './hotlist';
import { posture } from './posture';
import { siem } from './siem';
import { watchlistFromTable } from './watchlist';

export const FEEDS: Blueprint[] = [siem, hotlist, watchlistFromTable, posture];
