import type { Content } from '../../../../nodes/ThreatIntel/core/html';
import { readCoverage, type Blindness, type Coverage } from '../../report/coverage';
import type { Period } from '../../report/period';
import type { Call, Page, Site } from '../call';
import { readPaging, readPeriod } from '../query';
import { strip, type Gap } from './charts';
import { bad, legend, pager, section, soft, table, time } from './parts';
import { daysOf, duration, longDay, moment } from './words';

const PAGE_SIZE = 100;

export const COVERAGE_HEADING = 'When the watch was blind';

/** The period as a bar, and some of its blind stretches. */
export function coverageOf(
	site: Site,
	coverage: Coverage | null,
	period: Omit<Period, 'weeks'>,
	shown: (latestFirst: Blindness[]) => Blindness[],
): Content {
	if (!coverage) return soft('It sent no Status in this period.');
	const { since, blind } = coverage;
	const share = (at: number) => Math.min(1, Math.max(0, (at - period.from) / (period.to - period.from)));
	const gaps = blind.map(({ from, to }): Gap => ({ from: share(from), to: share(to), colour: 'red' }));
	const startedLate = since > period.from;
	if (startedLate) gaps.unshift({ from: 0, to: share(since), colour: 'grey' });
	const rows = shown(blind.toReversed()).map(({ cause, from, to, lasts }) => [
		cause,
		time(moment(from, site)),
		lasts ? bad(`${duration(to - from)} so far`) : duration(to - from),
	]);
	return [
		startedLate && legend(`Nothing was watched before ${moment(since, site)}.`),
		strip(gaps, longDay(period.firstDay), longDay(period.lastDay)),
		blind.length > 0
			? table('list', ['Cause', 'From', 'For'], rows)
			: soft(startedLate ? 'Not since it began.' : 'Never in this period.'),
	];
}

export async function coveragePage(call: Call): Promise<Page> {
	const period = readPeriod(call.query, call.zone, call.now);
	const paging = readPaging(call.query, PAGE_SIZE);
	const coverage = await readCoverage(call.store.db, period, call.now);
	const end = paging.offset + paging.size;
	return {
		title: 'Watch coverage',
		subheading: daysOf(period),
		body: section(
			COVERAGE_HEADING,
			coverageOf(call, coverage, period, (all) => all.slice(paging.offset, end)),
			pager(call, paging, (coverage?.blind.length ?? 0) > end),
		),
	};
}
