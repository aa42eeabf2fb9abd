import type { Dataset } from '../../api/datasets';
import { Fault } from '../../core/fault';
import { NO_SITES } from '../../findings/organisation';
import { openTarget } from '../../n8n/scope';
import { watchesOnLists, type Watch } from '../../n8n/scope/watches';
import { collect } from '../finding/collect';
import type { Ranked } from '../finding/shortlist';
import type { Run } from '../operation';

/** Every watched BIN or domain. A report on some of them would read as a report on all, so a gap fails it. */
export async function allWatched({ source }: Dataset, { workspace }: Run): Promise<Watch[]> {
	const { watches, failures } = await watchesOnLists(workspace, source);
	if (failures[0]) throw failures[0].fault;
	if (watches.length > 0) return watches;
	const what = source === 'bin' ? 'BIN' : 'domain';
	throw new Fault('noTargets', `The service lists no watched ${what}`, `Add a ${what} to a watchlist.`);
}

export async function findsOf(dataset: Dataset, watches: Watch[], run: Run): Promise<Ranked[]> {
	const { finds, faults } = await collect(
		watches.map((watch) => ({ ...openTarget(dataset, watch, run), watchlists: [] })),
		{
			organisation: await run.workspace.organisation(NO_SITES, [], { hasPeople: false }),
			concurrency: run.client.concurrency,
			matches: () => true,
		},
	);
	if (faults[0]) throw faults[0];
	return finds;
}
