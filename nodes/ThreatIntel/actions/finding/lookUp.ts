import type { INodeProperties } from 'n8n-workflow';
import { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { oneLine } from '../../core/text';
import { describe, targetOf } from '../../findings/finding';
import { holding, MAX_CONCURRENCY, OPTIONS, readSites, SITE_OPTIONS } from '../../n8n/output';
import { datasetsOf, openTarget } from '../../n8n/scope';
import { watchesOnLists } from '../../n8n/scope/watches';
import type { ItemOperation, Run } from '../operation';
import { scan, type Search } from './collect';
import { parseQuery } from './query';
import { planSearch, type SearchedList, type SearchPlan, type Catalogue } from './searchPlan';
import { Shortlist, type Ranked } from './shortlist';

const QUERY: INodeProperties = {
	displayName: 'Query',
	name: 'query',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. name@example.com',
	description: "One email address, login, device's name, domain, host name, IP address or BIN",
};

/** Of the item as JSON. It leaves room for the brackets that n8n puts around a tool's answer. */
const MAX_ANSWER_LENGTH = 3980;
/** More than fit into an answer. */
const MAX_FINDINGS = 50;
const MAX_WARNINGS = 3;
/** Someone is waiting for the answer, so the search of long lists ends at either. */
const MAX_FURTHER_PAGES = 1000;
const MAX_SEARCH_MS = 30_000;

const COVERAGE_WARNINGS: Record<SearchPlan['watched'], string[]> = {
	wholly: [],
	partly: ['Only a part of it is on your watchlists, and nothing is known of the rest.'],
	not: ['It is on none of your watchlists, so only the lists of what you do watch were searched.'],
};
const IN_DOUBT = 'The watched executives could not be read, so roles and priorities may be too low.';

/** Counts all that is found, and holds only what the answer can show. */
class Matches {
	readonly counts: Record<string, Record<string, number>> = {};
	readonly mostUrgent = Shortlist.ofFindings(MAX_FINDINGS);
	readonly keys = new Set<string>();
	isCertain = true;

	/** `asked` is the query as the answer repeats it. A long BIN is cut if it would give away too much of a short card. */
	constructor(public asked: string) {}

	readonly add = (find: Ranked): void => {
		const { record, context, priority, key } = find;
		this.mostUrgent.add(find);
		if (this.keys.has(key)) return;
		this.keys.add(key);
		const ofKind = (this.counts[record.kindName] ??= {});
		ofKind[priority] = (ofKind[priority] ?? 0) + 1;
		this.isCertain &&= find.isCertain;
		this.asked = targetOf({ record, context: { ...context, target: this.asked } });
	};
}

function briefOf(find: Ranked, { keyedHash }: Run): JsonRecord {
	const { finding } = describe(find, { revealSecrets: false, textFormat: 'plain', keyedHash });
	const { id, kind, priority, severity, title, signals, observedAt, details } = finding;
	const known = Object.entries(details).filter(([name, value]) => value !== null && name !== 'logins');
	return {
		id,
		kind,
		priority,
		reason: find.reason,
		severity,
		title,
		signals,
		details: Object.fromEntries(known),
		observedAt,
	};
}

function warningsOf(faults: Fault[]): string[] {
	const shown = faults.slice(0, MAX_WARNINGS).map(({ message }) => oneLine(message, 200));
	const others = faults.length - shown.length;
	return others > 0 ? [...shown, `${others} more lists were not read whole`] : shown;
}

/** Adds the most urgent findings for as long as they fit. */
function withFindings(
	answer: JsonRecord & { complete: boolean; total: number },
	finds: Ranked[],
	run: Run,
): JsonRecord {
	const findings: JsonRecord[] = [];
	let room = MAX_ANSWER_LENGTH - JSON.stringify({ ...answer, truncated: false, findings }).length;
	for (const find of finds) {
		const brief = briefOf(find, run);
		if ((room -= JSON.stringify(brief).length + 1) < 0) break;
		findings.push(brief);
	}
	return { ...answer, truncated: !answer.complete || findings.length < answer.total, findings };
}

const notWatched = () =>
	new Fault(
		'scope',
		"'Query' is on none of your watchlists, and none of their records names it",
		'That does not mean that it is safe: the service reports only on what you watch. Check its spelling, or add it to a watchlist.',
	);

export const lookUp: ItemOperation = {
	choice: {
		name: 'Look Up',
		action: 'Look up an address, domain, host or BIN',
		description:
			'Get one short answer on what is known about an email address, login, device, domain, host or BIN: the counts by kind and priority, and the most urgent findings',
	},
	fields: [QUERY, holding(OPTIONS, MAX_CONCURRENCY, ...SITE_OPTIONS)],

	async run(parameters, run) {
		const { workspace, client } = run;
		const query = parameters.required(QUERY, parseQuery);
		const sites = readSites(parameters.within(OPTIONS));
		const datasets = datasetsOf(run);
		const gaps = new Map<string, Fault>();
		const watchesOf: Catalogue['watchesOf'] = async (source) => {
			const { watches, failures, isWhole } = await watchesOnLists(workspace, source);
			const fault = isWhole ? undefined : failures[0]?.fault;
			// Without the other watchlists most of the answer can still be given.
			if (fault && ['domain', 'domainId', 'bin'].includes(source)) throw fault;
			if (fault) gaps.set(source, fault);
			return watches;
		};
		const { meanings, ownLists, otherLists, watched } = await planSearch(query, { datasets, watchesOf });

		const endsAt = performance.now() + MAX_SEARCH_MS;
		const hasTime = () => performance.now() < endsAt;
		let furtherPages = 0;
		const search: Search = {
			organisation: await workspace.organisation(sites, [], {
				hasVictims: datasets.some(({ kind }) => kind === 'ransomware'),
			}),
			concurrency: client.concurrency,
			matches: (record) => meanings.some(({ matches }) => matches(record)),
			mayBegin: hasTime,
			mayGoOn: () => ++furtherPages <= MAX_FURTHER_PAGES && hasTime(),
		};
		const found = new Matches(query.value);
		const read = async (lists: SearchedList[]) => {
			const targets = lists.map(({ dataset, watch }) => openTarget(dataset, watch, run));
			return await scan(
				targets.map((target) => ({ ...target, watchlists: [] })),
				search,
				found.add,
			);
		};
		const ownFaults = await read(ownLists);
		const faults = [...ownFaults, ...gaps.values(), ...(await read(otherLists))];
		const total = found.keys.size;
		// "Nothing found" is an answer only if one of the query's own lists could be read.
		if (total === 0 && ownFaults.length === ownLists.length) throw faults[0] ?? notWatched();

		const finds = found.mostUrgent.sorted();
		const { type } =
			meanings.find(({ matches }) => finds.some(({ record }) => matches(record))) ?? meanings[0];
		const answer = {
			query: found.asked,
			type,
			total,
			counts: found.counts,
			complete: faults.length === 0 && watched !== 'partly',
			warnings: [
				...COVERAGE_WARNINGS[watched],
				...(found.isCertain ? [] : [IN_DOUBT]),
				...warningsOf(faults),
			],
		};
		return [withFindings(answer, finds, run)];
	},
};
