import type { Blueprint } from '../canvas';
import { activeDirectory } from './containment/active-directory';
import { containOne } from './containment/case';
import { entraDirectory } from './containment/entra';
import { containLeaks } from './containment/leaks';
import { oktaDirectory } from './containment/okta';
import { hotlist } from './hotlist';
import { posture } from './posture';
import { siem } from './siem';
import { watchlistFromTable } from './watchlist';

export const RESPONSE: Blueprint[] = [
	siem,
	hotlist,
	watchlistFromTable,
	posture,
	containLeaks,
	containOne,
	activeDirectory,
	oktaDirectory,
	entraDirectory,
];
