import { Fault } from '../../core/fault';
import { createGate } from '../../core/gate';
import { checkEnds } from './ends';
import { advanceScan, isScanDue } from './fullScan';
import { Harvest } from './harvest';
import type { State } from './state';
import {
	failureOf,
	SCAN_AGAIN,
	silentBaseline,
	type Failure,
	type Find,
	type Plan,
	type Progress,
	type Target,
} from './types';
import { Visit } from './visit';

/** By target key: how many polls in a row it was left waiting, or -1 after a fault. The highest goes first. */
export type Priorities = Map<string, number>;

export interface Round {
	finds: Find[];
	failures: Failure[];
	/** The keys of the targets that were read without a fault. */
	healthy: string[];
	hasReadAnything: boolean;
	hasMovedBaseline: boolean;
}

const notReached = () =>
	new Fault(
		'stopped',
		"The poll's time ran out before the service answered",
		"It goes first in the next poll. If this lasts, raise 'Max Concurrency' or split the trigger by watchlist or event.",
	);

/** The `firstRun` that applies to a target that is met now. */
function firstRunOf({ source }: Target, { start }: State, { policy }: Plan): Plan['policy']['firstRun'] {
	if (!start?.sources.includes(source))
		return policy.emitsExistingForNewTargets ? 'emitExisting' : policy.firstRun;
	return start.isSilent ? 'skipExisting' : policy.firstRun;
}

function meet(firstRun: Plan['policy']['firstRun'], now: number): Progress {
	if (firstRun === 'emitExisting') return { scannedAt: SCAN_AGAIN };
	return firstRun === 'skipExisting'
		? silentBaseline(now)
		: { scannedAt: SCAN_AGAIN, baselineFrom: firstRun.since };
}

const needsScan = (visit: Visit) => visit.progress.scan !== undefined || isScanDue(visit);

/** Ends and scans have gates of their own, so that long scans cannot keep any list's ends from being read. */
async function visitAll(visits: Visit[], concurrency: number, starving: Visit | undefined): Promise<void> {
	const [endsGate, scanGate] = [createGate(concurrency), createGate(concurrency)];
	let scansUnderWay = 0;
	const pagesAhead = () => Math.ceil((2 * concurrency) / scansUnderWay);

	const visitOne = async (visit: Visit) => {
		const isUnread = visit.progress.lastPage === undefined && !visit.progress.scan;
		// On a service so slow that the ends take the whole poll, the longest-waiting scan goes in their place.
		const skipsEnds = isUnread || visit === starving;
		if (!skipsEnds) {
			await endsGate(async () => await visit.try(checkEnds));
			if (visit.pagesRead === 0 || (visit.room === 0 && !visit.isInBaseline)) return;
		}
		if (!needsScan(visit)) return;
		await scanGate(async () => {
			scansUnderWay++;
			await visit.try(async () => await advanceScan(visit, pagesAhead));
			scansUnderWay--;
		});
	};
	await Promise.all(visits.map(visitOne));
}

/** Reads every target as far as the poll's time and `maxPerPoll` allow, and records that in `state`. */
export async function playRound(
	state: State,
	plan: Plan,
	priorities: Priorities,
	now: number,
): Promise<Round> {
	const priorityOf = ({ key }: Target) => priorities.get(key) ?? 0;
	const targets = plan.targets.toSorted((a, b) => priorityOf(b) - priorityOf(a));
	const around = { plan, memory: state.memory, harvest: new Harvest(plan.policy.maxPerPoll), now };

	let hasBegunBaseline = state.hasRestartedBaselines;
	const visits = targets.map((target) => {
		const known = state.progressOf(target);
		const progress = known ?? state.add(target, meet(firstRunOf(target, state, plan), now));
		hasBegunBaseline ||= !known && progress.baselineFrom !== undefined;
		return new Visit(target, progress, around);
	});
	state.finishStart(plan.unknownSources);

	const baselines = visits.filter(({ isInBaseline }) => isInBaseline);
	const starving = visits.find((visit) => priorityOf(visit.target) > 0 && needsScan(visit));
	await visitAll(visits, plan.policy.concurrency, starving);
	const { taken, passedOver } = around.harvest.settle(targets);
	for (const { digest, rank } of taken) state.memory.remember(digest, rank);

	const waiting = new Set(passedOver);
	for (const { target, fault, ranOutOfTime, hasAdvancedScan } of visits) {
		const isWaiting = waiting.has(target) || (ranOutOfTime && !hasAdvancedScan);
		if (isWaiting) priorities.set(target.key, Math.max(0, priorityOf(target)) + 1);
		else if (fault) priorities.set(target.key, -1);
		else priorities.delete(target.key);
	}

	const failures = visits.flatMap(({ target, fault, ranOutOfTime, pagesRead }) => {
		const trouble = fault ?? (ranOutOfTime && pagesRead === 0 ? notReached() : undefined);
		return trouble ? failureOf(target, trouble) : [];
	});
	const isHealthy = (visit: Visit) => !visit.fault && (!visit.ranOutOfTime || visit.hasAdvancedScan);
	return {
		finds: taken,
		failures: [...plan.failures, ...failures],
		healthy: visits.filter(isHealthy).map(({ target }) => target.key),
		hasReadAnything: visits.some(({ pagesRead }) => pagesRead > 0),
		hasMovedBaseline: hasBegunBaseline || baselines.some(({ hasAdvancedScan }) => hasAdvancedScan),
	};
}
