import { toFault } from '../../core/fault';
import type { Html } from '../../core/html';
import { casesOf } from '../case';
import { decide, findCases, mutesFor, type Decision } from '../decision';
import { isCaseId, type Entry } from '../entry';
import { MUTES, mutesOf } from '../exceptions';
import { entriesOf, type Log } from '../log';
import { auditOf } from '../report/events';
import { figuresOf, openAmong } from '../report/figures';
import type { Period } from '../report/period';
import type { Task } from '../task';
import { auditPage, casePage, exceptionSection, listPage } from './casePages';
import { overviewPage } from './overview';
import { counted, type PAGES, type Site } from './parts';

export type Request =
	{ page: keyof typeof PAGES; period: Period } | { search: string } | { decision: Decision };

/** A case's ID spares the reading of the whole log. */
function* read(log: Log, search = ''): Task<Entry[]> {
	const id = search.toLowerCase();
	return entriesOf(
		isCaseId(id) ? [...(yield* log.readCase(id)), ...(yield* log.readCase(MUTES))] : yield* log.read(),
	);
}

function searchPage(entries: Entry[], search: string, site: Site): Html {
	const cases = findCases(casesOf(entries, site.now), search);
	const mutes = mutesFor(search, mutesOf(entries, site.now));
	const [one, other] = cases;
	if (one && !other)
		return casePage(
			one,
			entries.filter(({ caseId }) => caseId === MUTES),
			site,
		);
	return listPage(`Cases of ${search}`, cases, site, exceptionSection(mutes, site));
}

function* record(
	log: Log,
	entries: Entry[],
	decision: Decision,
	now: number,
): Task<{ made: Entry[]; notice: string }> {
	try {
		const made = decide(decision, findCases(casesOf(entries, now), decision.subject), mutesOf(entries, now));
		yield* log.append(made);
		return {
			made,
			notice: `Recorded as decided by ${decision.author}. Tickets follow at their workflow's next run.`,
		};
	} catch (error) {
		return { made: [], notice: `Nothing was recorded. ${toFault(error).withCure}` };
	}
}

/** The page for someone who may see it, or decide. */
export function* serve(log: Log, request: Request, given: Site): Task<Html> {
	const search = 'decision' in request ? request.decision.subject : 'search' in request ? request.search : '';
	const entries = yield* read(log, search);
	const damage = `${counted(log.damaged.size, 'damaged or foreign row')} of the log had to be skipped, so this page may be incomplete.`;
	const site = { ...given, now: Date.now(), notices: log.damaged.size > 0 ? [damage] : [] };

	if ('decision' in request) {
		const { made, notice } = yield* record(log, entries, request.decision, site.now);
		return searchPage(entries.concat(made), search, { ...site, notices: [notice, ...site.notices] });
	}
	if ('search' in request) return searchPage(entries, search, site);
	const { page, period } = request;
	if (page === 'open') return listPage('Open cases', openAmong(casesOf(entries, site.now)), site);
	if (page === 'audit') return auditPage(auditOf(entries, period, site.zone, site.now), period, site);
	return overviewPage(figuresOf(entries, period, site.now), site);
}
