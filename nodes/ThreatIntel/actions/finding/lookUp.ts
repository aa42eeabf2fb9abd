import type { INodeProperties } from 'n8n-workflow';
import { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { oneLine } from '../../core/text';
import { describe, targetOf } from '../../findings/finding';
import { holding, MAX_CONCURRENCY, OPTIONS, readSites, SITE_OPTIONS } from '../../n8n/output';
import { openTarget } from '../../n8n/scope';
import { watchesOnLists } from '../../n8n/scope/watches';
import type { ItemOperation, Run } from '../operation';
import { scan } from './collect';
import { planFor, type Plan, type WatchesOf } from './plan';
import { parseQuery } from './query';
import { Shortlist, type Ranked } from './shortlist';

const QUERY: INodeProperties = {
	displayName: 'Query',
	name: 'query',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. name@example.com',
	description: 'One email address, domain, host name, IP address or BIN',
};

/** Of the item as JSON. It leaves room for the brackets that n8n puts around a tool's answer. */
const MAX_ANSWER_LENGTH = 3980;
/** More than fit into an answer. */
const MAX_FINDINGS = 50;
const MAX_WARNINGS = 3;
/** Someone is waiting for the answer, so the search of long lists ends at either. */
const MAX_FURTHER_PAGES = 1000;
const MAX_SEARCH_MS = 30_000;

const COVERAGE_WARNINGS: Record<Plan['watched'], string[]> = {
	wholly: [],
	partly: ['Only a part of it is on your watchlists, and nothing is known of the rest.'],
	not: ['It is on none of your watchlists, so only the lists of your watched domains were searched.'],
};
const IN_DOUBT = 'The watched executives could not be read, so roles and priorities may be too low.';

/** Counts all that is found, and holds only what the answer can show. */
class Tally {
	readonly counts: Record<string, Record<string, number>> = {};
	readonly mostUrgent = Shortlist.ofFindings(MAX_FINDINGS);
	readonly keys = new Set<string>();
	isCertain = true;

	/** `asked` is cut where it is a long BIN that may not stand beside one of the cards. */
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
			'Get one short answer on what is known about an email address, domain, host or BIN: the counts by kind and priority, and the most urgent findings',
	},
	fields: [QUERY, holding(OPTIONS, MAX_CONCURRENCY, ...SITE_OPTIONS)],

	async run(parameters, run) {
		const { workspace, client } = run;
		const query = parameters.required(QUERY, parseQuery);
		const sites = readSites(parameters.within(OPTIONS));
		const watchesOf: WatchesOf = async (source) => {
			const { watches, failures, isWhole } = await watchesOnLists(workspace, source);
			if (!isWhole && failures[0]) throw failures[0].fault;
			return watches;
		};
		const { type, lists, matches, watched } = await planFor(query, watchesOf);

		const endsAt = performance.now() + MAX_SEARCH_MS;
		let furtherPages = 0;
		const tally = new Tally(query.value);
		const faults = await scan(
			lists.map(({ dataset, watch }) => ({ ...openTarget(dataset, watch, run), watchlists: [] })),
			{
				organisation: await workspace.organisation(sites),
				concurrency: client.concurrency,
				matches,
				mayGoOn: () => ++furtherPages <= MAX_FURTHER_PAGES && performance.now() < endsAt,
			},
			tally.add,
		);
		const total = tally.keys.size;
		// An answer of "nothing" needs something to stand on.
		if (total === 0 && faults[0] && (faults.length === lists.length || watched === 'not')) throw faults[0];
		if (total === 0 && watched === 'not') throw notWatched();

		const answer = {
			query: tally.asked,
			type,
			total,
			counts: tally.counts,
			complete: faults.length === 0 && watched !== 'partly',
			warnings: [
				...COVERAGE_WARNINGS[watched],
				...(tally.isCertain ? [] : [IN_DOUBT]),
				...warningsOf(faults),
			],
		};
		return [withFindings(answer, tally.mostUrgent.sorted(), run)];
	},
};
