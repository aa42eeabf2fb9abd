import { readList } from '../../api/paging';
import { Fault } from '../../core/fault';
import { createGate } from '../../core/gate';
import { formatCount } from '../../core/limits';
import { mapInSteps } from '../../core/steps';
import type { FindingContext } from '../../findings/finding';
import type { Organisation } from '../../findings/organisation';
import { assess } from '../../findings/priority';
import type { ParsedRecord } from '../../records/record';
import type { Target } from '../../n8n/scope';
import { labelOfEvent } from '../../n8n/scope/parameters';
import { inTurns } from '../../n8n/turns';
import { TooManyResults } from '../listFields';
import { Shortlist, type Ranked } from './shortlist';

export type Listed = Pick<Target, 'kind' | 'name' | 'watchlists' | 'list' | 'parse'>;

export interface Search {
	organisation: Organisation;
	concurrency: number;
	/** Whether a record is wanted. It is asked before the record is ranked, which costs more. */
	matches(record: ParsedRecord): boolean;
	/** Asked before each list. */
	mayBegin?(): boolean;
	/** Asked after each page that may not be the last. */
	mayGoOn?(): boolean;
}

const READ_ALL = 'Get Many reads all records.';

const cutByUs = (read: number) =>
	new Fault('limit', `Only the first ${formatCount(read)} records were searched`, READ_ALL);

/** Each list sees its own login in a log, and strangers without a name look alike. */
function keyAmongLists({ key, subject, details }: ParsedRecord): string {
	const isSubjectInKey = !details.logins && subject.name;
	return isSubjectInKey ? key : `${key} ${subject.id}`;
}

/** Gives a fault unless it read the whole list. */
async function readRecords(
	target: Listed,
	search: Search,
	take: (record: ParsedRecord) => void,
): Promise<Fault | undefined> {
	if (search.mayBegin?.() === false) return new Fault('limit', 'It was not searched in time', READ_ALL);
	let read = 0;
	let fullSize = 0;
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

/** Hands over each current finding of some lists, and gives a fault for each list that was not read whole. */
export async function scan(
	targets: Listed[],
	search: Search,
	take: (find: Ranked) => void,
): Promise<Fault[]> {
	const { organisation, matches } = search;
	const now = Date.now();
	const scanTarget = async (target: Listed, list: number) => {
		const { name, watchlists } = target;
		const context: FindingContext = { status: 'new', target: name, watchlists, organisation, now };
		let row = 0;
		const rank = (record: ParsedRecord) => {
			if (!record.isFinding || !matches(record)) return;
			const key = keyAmongLists(record);
			take({ record, context, ...assess(record, context), key, time: record.time ?? 0, list, row: row++ });
			record.prepare();
		};
		const fault = await readRecords(target, search, rank);
		if (fault instanceof TooManyResults) throw fault;
		// A BIN is cut to six digits, since a longer one beside a short card's last four would give away too much.
		const shown = target.kind === 'card' ? `BIN ${name.slice(0, 6)}` : name;
		return fault?.about(`${labelOfEvent(target.kind)} of ${shown}`) ?? [];
	};
	const gate = createGate(search.concurrency);
	const scans = targets.map(async (target, list) => await gate(async () => await scanTarget(target, list)));
	const faults = (await Promise.all(scans)).flat();
	const ofAccount = faults.find(({ isAccountWide }) => isAccountWide);
	if (ofAccount) throw ofAccount;
	return faults;
}

/** All of them at once, the most urgent first. */
export async function collect(
	targets: Listed[],
	search: Search,
): Promise<{ finds: Ranked[]; faults: Fault[] }> {
	const findings = Shortlist.ofFindings(Infinity);
	const faults = await scan(targets, search, (find) => findings.add(find));
	return { finds: findings.sorted(), faults };
}
