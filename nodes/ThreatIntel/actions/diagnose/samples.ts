import type { Client } from '../../api/client';
import type { Source } from '../../api/datasets';
import { ENTRY_ROUTES, idOf, readEntries, type EntryRoute } from '../../api/watchlists';
import { attempt, Fault } from '../../core/fault';
import { tryParse } from '../../core/input';
import type { JsonRecord } from '../../core/json';
import { WATCHED_DOMAIN } from '../../n8n/locators';
import { VALUES } from '../values';

export interface Samples {
	values: Partial<Record<Source, string>>;
	/** The look-ups that failed. */
	failures: Array<{ route: string; fault: Fault }>;
}

/** The values that the user gave, and otherwise the first that are watched. */
export async function chooseSamples(given: JsonRecord, client: Client): Promise<Samples> {
	const failures: Samples['failures'] = [];
	const watched = async (route: EntryRoute) => {
		const entries = await attempt(async () => await readEntries(client, route));
		if (!(entries instanceof Fault)) return entries;
		failures.push({ route: `GET ${route.path}`, fault: entries });
		return [];
	};
	const [domains, bins, executives] = await Promise.all([
		watched(ENTRY_ROUTES.domain),
		watched(ENTRY_ROUTES.bin),
		watched(ENTRY_ROUTES.executive),
	]);
	const choose = (name: 'domain' | 'bin' | 'email', entries: JsonRecord[]) =>
		[given, ...entries].map((entry) => tryParse(VALUES[name].parse, entry[name])).find(Boolean);
	const domain = choose('domain', domains);
	const entry = domains.find((candidate) => domain && WATCHED_DOMAIN.nameOf(candidate) === domain);
	const values = {
		domain,
		domainId: entry && idOf(entry),
		bin: choose('bin', bins),
		email: choose('email', executives),
	};
	return { values, failures };
}
