import { alerts } from '../alerts/source';
import type { On } from '../database/tables/names';
import { ticketTasks } from '../tickets/taskSource';
import type { Source } from './source';
import { events } from './sources/events';
import { findings } from './sources/findings';
import { containmentWork, knownExploitedWork, ticketWork } from './sources/hints';

/** The values of On, in the order of its list. */
export const SOURCES = {
	events,
	findings,
	alerts,
	ticketTasks,
	ticketWork,
	containmentWork,
	knownExploitedWork,
} satisfies Partial<Record<On, Source>>;
