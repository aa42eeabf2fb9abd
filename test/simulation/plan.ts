import { createHmac } from 'node:crypto';
import { connectionFault } from '../../nodes/ThreatIntel/api/network';
import { openList } from '../../nodes/ThreatIntel/api/lists';
import { atOnce } from '../../nodes/ThreatIntel/core/steps';
import { assess } from '../../nodes/ThreatIntel/findings/priority';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { STATUSES } from '../../nodes/ThreatIntel/findings/status';
import { readFilters } from '../../nodes/ThreatIntel/n8n/scope/filters';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import { isExposure, serialOf } from './records';

const HOUR_MS = 3_600_000;
export const START = Date.UTC(2030, 0, 1);
export const SINCE = START - 10 * 24 * HOUR_MS;

const organisation = {
	domains: new Set(['example.com']),
	executives: new Set(),
	staffSites: new Set(),
	isComplete: true,
};

export const sourceOf = (kind) => (isExposure(kind) ? 'domainId' : kind === 'card' ? 'bin' : 'domain');

/** What a history's trigger is set to, with the package's own reading, ranking and filters. */
export class Planner {
	private readonly version;
	private readonly isWanted;
	/** Reading the same few records again and again would take most of a history's time. */
	private readonly parsed = new Map();

	constructor(private readonly history) {
		this.version = VERSIONS[history.version];
		const { filters } = history;
		this.isWanted = readFilters({
			optional: ({ name }) => filters[name],
			required: () => filters.roles ?? [],
		});
	}

	kindOf(target) {
		return this.history.kinds[target >> 1];
	}

	passesFilters(target, fields) {
		const record = this.parse(target, fields);
		return this.isWanted(record, this.assess(record, false));
	}

	/** `targets` holds each target's number and the ID that the service has given it. */
	plan(targets, failedKind, client) {
		const { firstRun, maxPerPoll, concurrency, requestsPerHour, floodLimit, isGrouped, kinds } = this.history;
		const { identity, hasStatuses } = this.version;
		return {
			policy: {
				...{ identity: identity.name, hasStatuses, maxPerPoll, concurrency, requestsPerHour, floodLimit },
				statuses: hasStatuses ? STATUSES : ['new', 'escalated'],
				firstRun: firstRun === 'emitSince' ? { since: SINCE } : firstRun,
				emitsExistingForNewTargets: false,
				fullScanMs: HOUR_MS,
				resolveAfterMs: HOUR_MS,
				heartbeatMs: Infinity,
			},
			...{
				baseUrl: 'https://api.example.com',
				signature: '',
				idFields: {},
				lookUpRequests: 0,
				warnings: [],
				isGrouped,
			},
			targets: targets.map(([target, id]) => this.target(target, id, client)),
			datasets: [...new Set(kinds)].map((kind) => ({
				kind,
				source: sourceOf(kind),
				isWhole: kind !== failedKind,
			})),
			failures: failedKind ? [{ key: 'look-up', fault: connectionFault('reset') }] : [],
			keyedHash: (text) => createHmac('sha256', 'key').update(text).digest(),
			assess: this.assess,
			isWanted: this.isWanted,
			isStillWatched: async () => true,
			inTurns: async (steps) => atOnce(steps),
			present: async (finds) =>
				finds.map(({ record, status, target, open }) => ({
					...{ status, open, target: target.number, serial: serialOf(record.raw.record) },
					severity: record.ownSeverity,
					rank: record.severity,
					priority: this.assess(record, status === 'relisted').priority,
					isWanted: this.isWanted(record, this.assess(record, status === 'relisted')),
				})),
		};
	}

	private readonly assess = (record, isRelisted) => assess(record, { organisation, now: START, isRelisted });

	private parse(target, record) {
		const { serial, id, severity, last_seen } = record;
		const name =
			serial === undefined
				? JSON.stringify([target, record])
				: `${target} ${serial} ${id} ${severity} ${last_seen}`;
		const options = { rules: this.version, domain: `d${target}.example.com` };
		if (!this.parsed.has(name)) {
			const parsed = new ParsedRecord(this.kindOf(target), { ...record }, options);
			this.parsed.set(name, Object.defineProperty(parsed, 'key', { value: parsed.key }));
		}
		return this.parsed.get(name);
	}

	private target(number, id, client) {
		const kind = this.kindOf(number);
		const parse = (record) => this.parse(number, record);
		return {
			...{ number, kind, parse, query: '', isTyped: false, isNamed: true, source: sourceOf(kind) },
			key: `${kind} ${id}`,
			name: `d${number}.example.com`,
			list: openList(
				client,
				{ path: '', listKey: 'data' },
				{ target: number },
				(record) => parse(record).key,
			),
		};
	}
}
