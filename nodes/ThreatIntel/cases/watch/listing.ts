import { Fault } from '../../core/fault';
import { isLeak } from '../../core/kinds';
import { DAY_MS } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { partition } from '../../findings/group';
import { casesOf, type CaseFinding } from '../case';
import { digestOf, entryType, type Entry } from '../entry';
import { FOUND, foundIn, isFindingOrGroup, likenessOf, type Found, type Origin } from '../found';
import { entriesOf, type Log } from '../log';
import { ask, type Task } from '../task';
import { FILLED, WATCH, type Gap } from './entries';

/** The undated findings that were there when the watch began, so that filling a gap does not take them for news. */
const BASELINE = entryType<{ ids: string[] }>('baseline');
/** A service lists a record some time after the date that it gives it. */
const LISTING_DELAY_MS = 7 * DAY_MS;

type Listed = Entry<Found>;

const shortId = ({ data }: Listed) => data.id.slice(0, 12);

function* list(origin: Origin): Task<{ listed: Listed[]; fault?: Fault }> {
	const items = yield* ask('List findings', [{ origin }]);
	const listed = items.filter(isFindingOrGroup).flatMap((item) => foundIn(item, origin));
	const failure = items.find((item) => !isFindingOrGroup(item));
	if (!failure) return { listed };
	const reason = typeof failure.error === 'string' ? failure.error : "Check the node 'List findings'.";
	return { listed, fault: new Fault('unavailable', 'Not all current findings could be listed', reason) };
}

/** Takes one of `listed` away for each of `known` with the same mark, and gives what is left of both. */
function pairOff<Known>(
	[listed, known]: [Listed[], Known[]],
	markOfListed: (one: Listed) => string,
	markOfKnown: (one: Known) => string,
): [Listed[], Known[]] {
	const waiting = new Map(partition(known, markOfKnown).map((part) => [markOfKnown(part[0]), part]));
	return [listed.filter((one) => !waiting.get(markOfListed(one))?.pop()), [...waiting.values()].flat()];
}

/** A leak's key changes with the API key and with a provider's edit, so it is also known by what stays. */
function newLeaks(listed: Listed[], logged: Listed[]): Listed[] {
	const marks: Array<(one: Listed) => string> = [
		({ key }) => key,
		({ data }) => likenessOf(data) + data.observedAt,
		({ data }) => data.id,
	];
	const once = partition(logged, ({ key }) => key).map(([first]) => first);
	return marks.reduce<[Listed[], Listed[]]>((left, mark) => pairOff(left, mark, mark), [listed, once])[0];
}

/** The listed findings that would be news to the log. */
export function notIn(entries: Entry[], listed: Listed[]): Listed[] {
	const standing = new Map(standingExposure(entries).map((one) => [one.id, one]));
	const isNews = ({ data }: Listed) => {
		const known = standing.get(data.id);
		return !known || byPriority(data, known) < 0;
	};
	const isOfLeak = ({ data }: Listed) => isLeak(data.kind);
	// A flaw that is back has the key of its first emission.
	const exposure = listed
		.filter((one) => !isOfLeak(one) && isNews(one))
		.map((one) => ({ ...one, key: digestOf(one.key, one.at) }));
	return newLeaks(listed.filter(isOfLeak), FOUND.in(entries)).concat(exposure);
}

const standingExposure = (entries: Entry[]): CaseFinding[] =>
	casesOf(entries, Date.now()).flatMap(({ kind, findings }) =>
		isLeak(kind) ? [] : findings.filter(({ state }) => state !== 'resolved'),
	);

/** Records what exists already and is not in the log. */
export function* recordDayOne(log: Log, lowest: Pick<Found, 'priority'>): Task<Listed[]> {
	const { listed, fault } = yield* list('dayOne');
	const news = notIn(entriesOf(yield* log.read()), listed);
	const urgent = new Set(
		listed.filter(({ data }) => byPriority(data, lowest) <= 0).map(({ caseId }) => caseId),
	);
	const wanted = news.filter(({ caseId }) => urgent.has(caseId));
	yield* log.append(wanted);
	if (fault) throw fault;
	return wanted;
}

/** If the service fails, the next Status tries again. */
export function* ensureBaseline(log: Log, since: number): Task {
	if ((yield* log.readLatest(BASELINE.type, 1)).length > 0) return;
	const { listed, fault } = yield* list('backfill');
	const ids = listed.filter(({ data }) => !data.observedAt).map(shortId);
	if (!fault) yield* log.append([BASELINE.make(BASELINE.type, WATCH, { ids }, { at: since })]);
}

/** A target that is no longer listed at all may just have left the watch. */
function goneFrom(listed: Listed[], entries: Entry[]): Set<string> {
	const [ids, targets] = [
		new Set(listed.map(({ data }) => data.id)),
		new Set(listed.map(({ data }) => data.target)),
	];
	return new Set(
		standingExposure(entries).flatMap(({ id, target }) => (!ids.has(id) && targets.has(target) ? id : [])),
	);
}

const resolved = ({ caseId, data }: Listed): Listed =>
	FOUND.make(caseId, WATCH, { ...data, status: 'resolved', origin: 'backfill', open: undefined });

/** One listing is no proof of a fix, so a flaw is resolved only if the one before lacked it too: `goneBefore`. */
export function* fill(log: Log, { since, missing }: Gap, goneBefore: string[]): Task<Listed[]> {
	const { listed, fault } = yield* list('backfill');
	const entries = entriesOf(yield* log.read());
	const [baseline] = BASELINE.in(entries);
	const from = Math.max(since - LISTING_DELAY_MS, baseline?.at ?? since);
	const standing = new Set(FOUND.in(entries).map(({ data }) => (isLeak(data.kind) ? '' : data.id)));

	const news = notIn(entries, listed);
	const changed = news.filter(({ data }) => standing.has(data.id));
	const unknown = news.filter(({ data }) => !standing.has(data.id));
	const dated = unknown.filter(({ data }) => data.observedAt && Date.parse(data.observedAt) >= from);
	const undated = unknown.filter(({ data }) => !data.observedAt);
	const found = changed.concat(dated, pairOff([undated, baseline?.data.ids ?? []], shortId, String)[0]);
	if (fault) {
		yield* log.append(found);
		throw fault;
	}

	const gone = goneFrom(listed, entries);
	const unfilled = Math.max(0, (missing ?? 0) - found.length - gone.size);
	const confirmed = new Set(goneBefore.filter((id) => gone.delete(id)));
	const fixes = FOUND.in(entries).filter(({ data }) => confirmed.delete(data.id));
	const lost = found.concat(fixes.map(resolved));
	yield* log.append([
		...lost,
		FILLED.make(WATCH, WATCH, { recorded: lost.length, unfilled, gone: [...gone] }),
	]);
	return lost;
}
