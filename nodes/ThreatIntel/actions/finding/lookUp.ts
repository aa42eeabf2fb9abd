import type { INodeProperties } from 'n8n-workflow';
import { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { oneLine } from '../../core/text';
import { describe, targetOf } from '../../findings/finding';
import { holding, MAX_CONCURRENCY, OPTIONS, readStaffSites, STAFF_SITES } from '../../n8n/output';
import { openTarget } from '../../n8n/scope';
import { watchesOnLists } from '../../n8n/scope/watches';
import type { ItemOperation, Run } from '../operation';
import { collect } from './collect';
import type { Ranked } from './shortlist';
import { planFor, queryParser, type WatchesOf } from './query';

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
const MAX_WARNINGS = 3;
/** Someone is waiting for the answer, so the search of long lists ends at either. */
const MAX_FURTHER_PAGES = 1000;
const MAX_SEARCH_MS = 30_000;

const NOT_WATCHED =
	'It is on none of your watchlists, so only the lists of your watched domains were searched.';
const IN_DOUBT = 'The watched executives could not be read, so roles and priorities may be too low.';

function countsOf(finds: Ranked[]): JsonRecord {
	const counts: Record<string, Record<string, number>> = {};
	for (const { record, priority } of finds) {
		const ofKind = (counts[record.kindName] ??= {});
		ofKind[priority] = (ofKind[priority] ?? 0) + 1;
	}
	return counts;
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
function withFindings(answer: JsonRecord & { complete: boolean }, finds: Ranked[], run: Run): JsonRecord {
	const findings: JsonRecord[] = [];
	let room = MAX_ANSWER_LENGTH - JSON.stringify({ ...answer, truncated: false, findings }).length;
	for (const find of finds) {
		const brief = briefOf(find, run);
		if ((room -= JSON.stringify(brief).length + 1) < 0) break;
		findings.push(brief);
	}
	return { ...answer, truncated: !answer.complete || findings.length < finds.length, findings };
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
	fields: [QUERY, holding(OPTIONS, MAX_CONCURRENCY, STAFF_SITES)],

	async run(parameters, run) {
		const { workspace, client } = run;
		const query = parameters.required(QUERY, queryParser(parameters.parsers.domain));
		const staffSites = readStaffSites(parameters.within(OPTIONS));
		const watchesOf: WatchesOf = async (source) => {
			const { watches, failures, isWhole } = await watchesOnLists(workspace, source);
			if (!isWhole && failures[0]) throw failures[0].fault;
			return watches;
		};
		const { type, lists, matches, isWatched } = await planFor(query, watchesOf);

		const endsAt = performance.now() + MAX_SEARCH_MS;
		let furtherPages = 0;
		const { finds, faults } = await collect(
			lists.map(({ dataset, watch }) => ({ ...openTarget(dataset, watch, run), watchlists: [] })),
			{
				organisation: await workspace.organisation(staffSites),
				concurrency: client.concurrency,
				matches,
				mayGoOn: () => ++furtherPages <= MAX_FURTHER_PAGES && performance.now() < endsAt,
			},
		);
		// An answer of "nothing" needs something to stand on.
		if (finds.length === 0 && faults[0] && (faults.length === lists.length || !isWatched)) throw faults[0];
		if (finds.length === 0 && !isWatched) throw notWatched();

		const warnings = [
			...(isWatched ? [] : [NOT_WATCHED]),
			...(finds.some(({ isCertain }) => !isCertain) ? [IN_DOUBT] : []),
			...warningsOf(faults),
		];
		const asked = finds.reduce(
			(target, { record, context }) => targetOf({ record, context: { ...context, target } }),
			query.value,
		);
		const answer = {
			query: asked,
			type,
			total: finds.length,
			counts: countsOf(finds),
			complete: faults.length === 0,
			warnings,
		};
		return [withFindings(answer, finds, run)];
	},
};
