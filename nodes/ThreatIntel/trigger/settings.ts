import type { INodeProperties } from 'n8n-workflow';
import { listOf, numberIn, oneOf, parseBoolean } from '../core/input';
import { HOUR_MS, MINUTE_MS } from '../core/time';
import { STATUSES } from '../findings/status';
import { OPTIONS, readConcurrency } from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import type { Version } from '../versions';
import type { Policy } from './engine/types';
import * as fields from './parameters';

function readFirstRun(parameters: Parameters): Policy['firstRun'] {
	const choice = parameters.required(
		fields.FIRST_RUN,
		oneOf(['skipExisting', 'emitExisting', 'emitSince'] as const),
	);
	return choice === 'emitSince'
		? { since: parameters.required(fields.SINCE, parameters.parsers.date) }
		: choice;
}

function readStatuses(parameters: Parameters, { hasStatuses }: Version): Policy['statuses'] {
	if (!hasStatuses) return ['new', 'escalated'];
	const statuses = parameters.required(fields.STATUSES, listOf(oneOf(STATUSES)));
	return statuses.length > 0
		? statuses
		: parameters.refuse(fields.STATUSES, 'is empty', 'Choose at least one status.');
}

export function readPolicy(parameters: Parameters, version: Version): Policy {
	const options = parameters.within(OPTIONS);
	const count = (field: INodeProperties, least = 0) => options.optional(field, numberIn(least));
	const amount = (field: INodeProperties) =>
		options.optional(field, numberIn(0, Infinity, { isWhole: false }));
	return {
		identity: version.identity.name,
		hasStatuses: version.hasStatuses,
		statuses: readStatuses(parameters, version),
		firstRun: readFirstRun(parameters),
		emitsExistingForNewTargets: options.optional(fields.EMIT_EXISTING_FOR_NEW_TARGETS, parseBoolean) ?? false,
		maxPerPoll: count(fields.MAX_PER_POLL, 1) ?? Number(fields.MAX_PER_POLL.default),
		fullScanMs: (amount(fields.FULL_SCAN_MINUTES) ?? Number(fields.FULL_SCAN_MINUTES.default)) * MINUTE_MS,
		resolveAfterMs:
			(amount(fields.RESOLVE_AFTER_HOURS) ?? Number(fields.RESOLVE_AFTER_HOURS.default)) * HOUR_MS,
		concurrency: readConcurrency(options),
		// Zero turns each of these off.
		requestsPerHour: (count(fields.REQUESTS_PER_HOUR) ?? version.requestsPerHour) || Infinity,
		floodLimit: (count(fields.FLOOD_LIMIT) ?? version.floodLimit) || Infinity,
		heartbeatMs: (amount(fields.HEARTBEAT_HOURS) || Infinity) * HOUR_MS,
	};
}
