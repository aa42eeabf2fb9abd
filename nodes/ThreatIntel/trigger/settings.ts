import { KIND_NAMES, type KindName } from '../core/kinds';
import { ROLES } from '../findings/kinds/kind';
import type { ParsedRecord } from '../findings/record';
import { rankOf, SEVERITIES } from '../findings/severity';
import type { Organisation } from '../findings/organisation';
import { roleOf } from '../findings/subject';
import { listOf, numberIn, oneOf, parseBin, parseBoolean, parseEmail, parseNumericId } from '../core/input';
import { OPTIONS, readConcurrency } from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import type { TypedScope } from '../n8n/scope';
import * as fields from './parameters';
import type { Policy } from './scan/types';

export interface Settings extends Policy {
	events: KindName[];
	/** Undefined where the scope is the watchlists. */
	typed?: TypedScope;
	includesExecutives: boolean;
	passesFilters(reading: ParsedRecord, watched: Organisation): boolean;
}

function readTypedScope(parameters: Parameters): TypedScope | undefined {
	if (parameters.required(fields.SCOPE, oneOf(['watchlists', 'custom'])) === 'watchlists') return undefined;
	return {
		domains: parameters.required(fields.DOMAINS, listOf(parameters.parsers.domain)),
		bins: parameters.required(fields.BINS, listOf(parseBin)),
		emails: parameters.required(fields.EMAILS, listOf(parseEmail)),
		domainIds: parameters.required(fields.DOMAIN_IDS, listOf(parseNumericId)),
	};
}

function readFirstRun(parameters: Parameters): Policy['firstRun'] {
	const choice = parameters.required(
		fields.FIRST_RUN,
		oneOf(['skipExisting', 'emitExisting', 'emitSince'] as const),
	);
	return choice === 'emitSince'
		? { since: parameters.required(fields.SINCE, parameters.parsers.date) }
		: choice;
}

/** Both filters let through what they cannot judge, since a filtered record never comes again. */
function readFilters(options: Parameters): Settings['passesFilters'] {
	const minRank = rankOf(options.optional(fields.MIN_SEVERITY, oneOf(SEVERITIES)) ?? 'unknown');
	const roles = options.required(fields.ROLE_FILTER, listOf(oneOf(ROLES)));
	return (reading, watched) => {
		const { ownSeverity } = reading;
		if (ownSeverity && rankOf(ownSeverity) < minRank) return false;
		const role = (roles.length > 0 && roleOf(reading, watched)) || 'unknown';
		return role === 'unknown' || roles.includes(role);
	};
}

export function readSettings(parameters: Parameters): Settings {
	const options = parameters.within(OPTIONS);
	const events = parameters.required(fields.EVENTS, listOf(oneOf(KIND_NAMES)));
	if (events.length === 0) parameters.refuse(fields.EVENTS, 'is empty', 'Choose at least one event.');
	const minutes = options.optional(fields.FULL_SCAN_MINUTES, numberIn(0, Infinity, { isWhole: false }));
	return {
		events,
		typed: readTypedScope(parameters),
		firstRun: readFirstRun(parameters),
		emitsExistingForNewTargets: options.optional(fields.EMIT_EXISTING_FOR_NEW_TARGETS, parseBoolean) ?? false,
		includesExecutives: options.optional(fields.INCLUDE_EXECUTIVES, parseBoolean) ?? true,
		maxPerPoll: options.optional(fields.MAX_PER_POLL, numberIn(1)) ?? Number(fields.MAX_PER_POLL.default),
		fullScanMs: (minutes ?? Number(fields.FULL_SCAN_MINUTES.default)) * 60_000,
		concurrency: readConcurrency(options),
		passesFilters: readFilters(options),
	};
}
