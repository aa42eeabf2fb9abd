import type { INodeProperties } from 'n8n-workflow';
import { listOf, numberIn, oneOf, parseBoolean, type Cutoff } from '../core/input';
import { HOUR_MS, MINUTE_MS } from '../core/time';
import { STATUSES, type Status } from '../findings/status';
import { OPTIONS, readConcurrency } from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import * as fields from './parameters';

/** The trigger's parameters, read. */
export interface Policy {
	statuses: readonly Status[];
	firstRun: 'skipExisting' | 'emitExisting' | Cutoff;
	emitsExistingForNewTargets: boolean;
	maxPerPoll: number;
	fullScanMs: number;
	resolveAfterMs: number;
	concurrency: number;
	/** These three are off at Infinity. */
	requestsPerHour: number;
	floodLimit: number;
	statusIntervalMs: number;
}

const AMOUNT = numberIn(0, Infinity, { isWhole: false });

/** Infinity is off. It is read by itself, so that Status goes on when another parameter is wrong. */
export const readStatusInterval = (parameters: Parameters): number =>
	(parameters.within(OPTIONS).optional(fields.HEARTBEAT_HOURS, AMOUNT) || Infinity) * HOUR_MS;

function readFirstRun(parameters: Parameters): Policy['firstRun'] {
	const choice = parameters.required(
		fields.FIRST_RUN,
		oneOf(['skipExisting', 'emitExisting', 'emitSince'] as const),
	);
	return choice === 'emitSince' ? parameters.required(fields.SINCE, parameters.parsers.cutoff) : choice;
}

function readStatuses(parameters: Parameters): Policy['statuses'] {
	const statuses = parameters.required(fields.STATUSES, listOf(oneOf(STATUSES)));
	return statuses.length > 0
		? statuses
		: parameters.refuse(fields.STATUSES, 'is empty', 'Choose at least one status.');
}

export function readPolicy(parameters: Parameters): Policy {
	const options = parameters.within(OPTIONS);
	const limit = (field: INodeProperties) => options.orDefault(field, numberIn(0)) || Infinity;
	return {
		statuses: readStatuses(parameters),
		firstRun: readFirstRun(parameters),
		emitsExistingForNewTargets: options.orDefault(fields.EMIT_EXISTING_FOR_NEW_TARGETS, parseBoolean),
		maxPerPoll: options.orDefault(fields.MAX_PER_POLL, numberIn(1)),
		fullScanMs: options.orDefault(fields.FULL_SCAN_MINUTES, AMOUNT) * MINUTE_MS,
		resolveAfterMs: options.orDefault(fields.RESOLVE_AFTER_HOURS, AMOUNT) * HOUR_MS,
		concurrency: readConcurrency(options),
		// Zero turns each of these off.
		requestsPerHour: limit(fields.REQUESTS_PER_HOUR),
		floodLimit: limit(fields.FLOOD_LIMIT),
		statusIntervalMs: readStatusInterval(parameters),
	};
}
