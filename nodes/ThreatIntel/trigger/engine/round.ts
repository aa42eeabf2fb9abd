import type { JsonRecord } from '../../core/json';
import type { KindName } from '../../core/kinds';
import { groupOf } from '../state/entries';
import { isInBaseline } from '../state/schema';
import type { Alarm, Report } from './alarm';
import { brake, roomOf } from './brake';
import type { Surroundings } from './classify';
import { commit, type Changes } from './commit';
import { enrol, type Member } from './enrol';
import { failuresOf, warningsOf } from './failures';
import { beat, type Pulse } from './heartbeat';
import { inventoriesOf } from './inventory';
import { Layer } from './memory';
import { cap, Outbox, rank } from './outbox';
import { readAll } from './read';
import type { TargetReader } from './reader';
import type { Scheduler } from './schedule';
import { takeStock } from './stocktake';
import type { Failure, Find, Plan, Snapshot } from './types';

export interface Round extends Report {
	snapshot: Snapshot;
	items: JsonRecord[];
	statusItem?: JsonRecord;
	warnings: string[];
	/** The state holds something that a restart must not lose, though there may be nothing to emit. */
	mustSave: boolean;
}

/** The service refuses a target that was taken off its watchlist since the last look-up, and that is no fault. */
async function excuseRemoved(readers: TargetReader[], plan: Plan, scheduler: Scheduler): Promise<void> {
	for (const reader of readers) {
		const { target } = reader.member;
		const isNewlyRefused =
			reader.fault?.code === 'scope' && scheduler.standingOf(target.key).failedWith !== 'scope';
		if (isNewlyRefused && !target.isTyped && !(await plan.isStillWatched(target))) reader.fault = undefined;
	}
}

function toFinds({ taken }: Changes, members: Member[], { state }: Snapshot): Find[] {
	const byKey = new Map(members.map((member) => [member.target.key, member]));
	const counts = new Map<string, number>();
	// A host, and so its group, can lie under several watched domains.
	const countOpen = (kind: KindName, entry: string) =>
		new Set(inventoriesOf(state.targets, kind).flatMap(([, { open }]) => groupOf(open, entry))).size;
	return taken.map(({ record, status, entry, targetKey, groupId }) => {
		const { target, name } = byKey.get(targetKey) as Member;
		if (!entry) return { record, status, target };
		const group = target.kind + groupId;
		if (!counts.has(group)) counts.set(group, countOpen(target.kind, entry));
		return {
			record,
			status,
			target,
			open: state.targets[name]?.inventory?.isCounted ? counts.get(group) : null,
		};
	});
}

/** Whether a target has changed in a way that a restart must not undo, though nothing may be emitted. */
function mustBeSaved({ member: { stored }, hasAdvancedScan, classifier }: TargetReader): boolean {
	const movesBaseline = hasAdvancedScan && isInBaseline(stored.progress);
	const skipsWaiting = stored.hasWaiting === true && classifier.filtered > 0;
	return movesBaseline || skipsWaiting || classifier.returned.length > 0;
}

function reportOf(readers: TargetReader[], failures: Failure[]): Report {
	const isUntried = ({ requests, ranOutOfTime, hasAdvancedScan }: TargetReader) =>
		requests === 0 || (ranOutOfTime && !hasAdvancedScan);
	const untried = new Set(readers.filter(isUntried).map(({ member }) => member.target.key));
	return {
		failures,
		hasReadAnything: readers.some(({ pagesRead }) => pagesRead > 0),
		isUntried: (key) => untried.has(key),
	};
}

function pulseOf(
	{ readers, taken }: Changes,
	{ carried }: Snapshot,
	failures: Failure[],
	around: Surroundings,
	scheduler: Scheduler,
): Pulse {
	const { plan, state, now } = around;
	const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
	const lastReadAt = readers.map(({ member }) => scheduler.standingOf(member.target.key).readAt);
	const failing = new Set(failures.map(({ key }) => key.split(': ')[0]));
	return {
		requests: plan.lookUpRequests + sum(readers.map(({ requests }) => requests)),
		emitted: taken.length,
		filtered: sum(readers.map(({ classifier }) => classifier.filtered)),
		waiting: carried.waiting.length + sum([...carried.held.values()].map(({ size }) => size)),
		readAt: readers.map(({ pagesRead }, index) => (pagesRead > 0 ? now : lastReadAt[index])),
		// After a restart, a target was last read when the state was last saved, or later.
		longestWaitMs: Math.max(
			0,
			...readers.map(
				({ progress }, index) =>
					now - (lastReadAt[index] ?? Math.max(state.revision || now, Math.min(progress.since, now))),
			),
		),
		failing: readers.filter(({ member }) => failing.has(member.target.key)).length,
		failures,
	};
}

/** One poll: schedule, read and classify, rank, cap, commit, present. `opened` is left as it is. */
export async function playRound(
	opened: Snapshot,
	plan: Plan,
	{ scheduler, alarm }: { scheduler: Scheduler; alarm: Alarm },
	now: number,
): Promise<Round> {
	const { policy } = plan;
	const {
		state,
		carried,
		members,
		mustSave,
		failures: leftOut,
	} = enrol(opened.state, opened.carried, plan, now);
	const around = { state, carried, plan, now, shared: new Layer(state), outbox: new Outbox(carried.waiting) };

	const jobs = scheduler.schedule(members, plan, now);
	const readers = await readAll(jobs, around);
	await excuseRemoved(readers, plan, scheduler);
	const stock = takeStock(readers, around);

	const candidates = [
		...around.outbox.candidates,
		...[...stock.values()].flatMap((stocktake) => stocktake.candidates),
	];
	const ranked = rank(candidates, (key) => scheduler.standingOf(key).served);
	const { passed, held } = brake(
		ranked,
		new Map(members.map(({ target, stored }) => [target.key, roomOf(stored, policy, now)])),
	);
	const changes = { readers, stock, held, ...cap(passed, policy.maxPerPoll, plan.isGrouped) };

	const committed = commit(changes, around);
	const report = reportOf(readers, [
		...plan.failures,
		...leftOut,
		...failuresOf(readers, committed, policy, scheduler, now),
	]);
	const { tally, item } = beat(
		state.tally,
		pulseOf(changes, committed, alarm.standingAfter(report), around, scheduler),
		policy.heartbeatMs,
		now,
	);
	scheduler.settle(
		readers,
		changes.taken.map(({ targetKey }) => targetKey),
		plan,
		now,
	);

	return {
		...report,
		snapshot: { ...committed, state: { ...committed.state, tally } },
		items: await plan.present(toFinds(changes, members, committed)),
		statusItem: item,
		warnings: readers.flatMap(warningsOf),
		mustSave: mustSave || readers.some((reader) => mustBeSaved(reader) || stock.get(reader)?.mustSave),
	};
}
