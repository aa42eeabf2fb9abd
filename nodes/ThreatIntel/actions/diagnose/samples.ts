import type { Client } from '../../api/client';
import type { Source } from '../../api/datasets';
import { ENTRY_ROUTES, idOf, readEntries, type EntryRoute } from '../../api/watchlists';
import { attempt, Fault } from '../../core/fault';
import { tryParse } from '../../core/input';
import { textOf, type JsonRecord } from '../../core/json';
import { WATCHED_DOMAIN } from '../../n8n/locators';
import { SOURCES } from '../../n8n/scope/workspace';
import { VALUES } from '../values';

type SampleName = 'domain' | 'bin' | 'email';

export const NOUNS: Record<Source, string> = {
	domain: 'domain',
	domainId: 'domain',
	bin: 'BIN',
	email: 'email address',
	keyword: 'keyword',
	group: 'ransom group',
	all: 'list',
};

export interface Samples {
	values: Partial<Record<Source, string>>;
	watched: Record<SampleName, string[]>;
	/** The look-ups that failed. */
	failures: Array<{ route: string; fault: Fault }>;
}

/** The values that the user gave, and otherwise the first that are watched. */
export async function chooseSamples(
	given: JsonRecord,
	client: Client,
	ofRansomware?: Source,
): Promise<Samples> {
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
	const valuesOf = (name: SampleName, entries: JsonRecord[]) => [
		...new Set(entries.flatMap((entry) => tryParse(VALUES[name].parse, entry[name]) ?? [])),
	];
	const lists = {
		domain: valuesOf('domain', domains),
		bin: valuesOf('bin', bins),
		email: valuesOf('email', executives),
	};
	const choose = (name: SampleName) => textOf(given[name]) ?? lists[name][0];
	const domain = choose('domain');
	const entry = domains.find((candidate) => domain && WATCHED_DOMAIN.nameOf(candidate) === domain);
	const values: Samples['values'] = {
		domain,
		domainId: entry && idOf(entry),
		bin: choose('bin'),
		email: choose('email'),
		all: 'all',
	};
	if (ofRansomware === 'keyword' || ofRansomware === 'group') {
		const { kind, valueOf } = SOURCES[ofRansomware];
		values[ofRansomware] = (await watched(ENTRY_ROUTES[kind])).map(valueOf).find(Boolean);
	}
	return { values, watched: lists, failures };
}

/** Whether the watchlists were read, and lack the value that a source was asked about. */
export function isKnownUnwatched({ values, watched, failures }: Samples, source: Source): boolean {
	const { domain = '', bin = '', email = '' } = values;
	const isWatched: Partial<Record<Source, boolean>> = {
		domain: watched.domain.includes(domain),
		bin: watched.bin.includes(bin),
		email: watched.email.includes(email) || watched.domain.some((name) => email.endsWith(`@${name}`)),
	};
	return failures.length === 0 && isWatched[source] === false;
}

/** What the verdict rests on, without a watched value. */
export function describeSamples({ values, watched }: Samples, given: JsonRecord): string {
	const parts = (['domain', 'bin', 'email'] as const).map((name) => {
		const { length } = watched[name];
		if (given[name]) return `the ${NOUNS[name]} that you gave`;
		if (!values[name]) return `no ${NOUNS[name]}`;
		return length === 1
			? `the one watched ${NOUNS[name]}`
			: `only the first watched ${NOUNS[name]} of ${length}`;
	});
	return `Tried ${parts.join(', ')}. To try another, enter it in 'Domain', 'BIN' or 'Email'.`;
}
