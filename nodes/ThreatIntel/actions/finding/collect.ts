import { readList } from '../../api/paging';
import { Fault } from '../../core/fault';
import { createGate } from '../../core/gate';
import { formatCount } from '../../core/limits';
import { mapInSteps } from '../../core/steps';
import type { Find, FindingContext } from '../../findings/finding';
import type { Organisation } from '../../findings/organisation';
import { assess, byPriority, type Assessment } from '../../findings/priority';
import type { ParsedRecord } from '../../records/record';
import { rankOf } from '../../records/severity';
import type { Target } from '../../n8n/scope';
import { labelOfEvent } from '../../n8n/scope/parameters';
import { inTurns } from '../../n8n/turns';

export interface Ranked extends Find, Assessment {
	/** Worked out page by page, so that sorting many does not hold up the process. */
	order: { key: string; severity: number; time: number };
}

export type Listed = Pick<Target, 'kind' | 'name' | 'watchlists' | 'list' | 'parse'>;

export interface Search {
	organisation: Organisation;
	concurrency: number;
	/** Asked first, since it spares the ranking. */
	matches(record: ParsedRecord): boolean;
	passes?(record: ParsedRecord, assessment: Assessment): boolean;
	/** Asked after each page that may not be the last. */
	mayGoOn?(): boolean;
}

const cutByUs = (read: number) =>
	new Fault(
		'limit',
		`Only the first ${formatCount(read)} records were searched`,
		'Get Many reads all of them.',
	);

/** Gives a fault unless it read the whole list. */
async function readRecords(
	target: Listed,
	search: Search,
	take: (record: ParsedRecord) => void,
): Promise<Fault | undefined> {
	let [read, fullSize] = [0, 0];
	const { type, fault } = await readList(
		target.list,
		{ ahead: () => 2 * search.concurrency },
		async (page) => {
			read += page.records.length;
			fullSize = Math.max(fullSize, page.pageSize ?? page.records.length);
			await inTurns(mapInSteps(page.records, (record) => take(target.parse(record))));
			const mayHaveMore = page.hasMore ?? (page.number > 1 && page.records.length === fullSize);
			return mayHaveMore && search.mayGoOn?.() === false ? 'stop' : 'on';
		},
	);
	return type === 'stopped' ? cutByUs(read) : fault;
}

const orderOf = (record: ParsedRecord): Ranked['order'] => ({
	// Version 1's keys are row IDs, which two domains may both use.
	key: `${record.key} ${record.subjectKey}`,
	severity: rankOf(record.severity),
	time: record.time ?? 0,
});

const mostUrgentFirst = (a: Ranked, b: Ranked) =>
	byPriority(a, b) || b.order.severity - a.order.severity || b.order.time - a.order.time;

/** A record may be on two lists, such as an executive's and their domain's. */
function withoutRepeats(finds: Ranked[]): Ranked[] {
	const distinct = new Map<string, Ranked>();
	for (const find of finds) {
		const { key } = find.order;
		const first = distinct.get(key);
		if (!first) distinct.set(key, find);
		else {
			const lists = [...first.context.watchlists, ...find.context.watchlists];
			const watchlists = [...new Map(lists.map((list) => [list.id, list])).values()];
			first.context = { ...first.context, watchlists };
		}
	}
	return [...distinct.values()];
}

/** The current findings of some lists, the most urgent first, and a fault for each list that was not read whole. */
export async function collect(
	targets: Listed[],
	search: Search,
): Promise<{ finds: Ranked[]; faults: Fault[] }> {
	const { organisation, matches, passes = () => true } = search;
	const now = Date.now();
	const readTarget = async (target: Listed) => {
		const { name, watchlists } = target;
		const context: FindingContext = { status: 'new', target: name, watchlists, organisation, now };
		const finds: Ranked[] = [];
		const take = (record: ParsedRecord) => {
			if (!record.isFinding || !matches(record)) return;
			const assessment = assess(record, context);
			if (passes(record, assessment)) finds.push({ record, context, ...assessment, order: orderOf(record) });
			record.leak?.release();
		};
		const fault = await readRecords(target, search, take);
		// Never a long BIN, which could stand beside a short card's last digits.
		const shown = target.kind === 'card' ? `BIN ${name.slice(0, 6)}` : name;
		return { finds, fault: fault?.about(`${labelOfEvent(target.kind)} of ${shown}`) };
	};
	const gate = createGate(search.concurrency);
	const lists = await Promise.all(
		targets.map(async (target) => await gate(async () => await readTarget(target))),
	);
	const faults = lists.flatMap(({ fault }) => fault ?? []);
	const ofAccount = faults.find(({ isAccountWide }) => isAccountWide);
	if (ofAccount) throw ofAccount;
	return { finds: withoutRepeats(lists.flatMap(({ finds }) => finds)).sort(mostUrgentFirst), faults };
}
