// Made-up case logs, for the dashboard's tests, picture and benchmark.
import { createHash } from 'node:crypto';
import { ASKED, CONTAINED, type Matter } from '../nodes/ThreatIntel/cases/containment/entries';
import type { Entry } from '../nodes/ThreatIntel/cases/entry';
import { ACCEPTED, type Terms } from '../nodes/ThreatIntel/cases/exceptions';
import { FOUND, type Found } from '../nodes/ThreatIntel/cases/found';
import { CLOSED, FILED, REFUSED } from '../nodes/ThreatIntel/cases/tickets/entries';
import { STATUS, WATCH, type Status } from '../nodes/ThreatIntel/cases/watch/entries';
import { DAY_MS, HOUR_MS, MINUTE_MS, toIso } from '../nodes/ThreatIntel/core/time';
import type { Priority } from '../nodes/ThreatIntel/findings/priorityTable';
import { Random } from './sandbox/random';

const PLACE = { system: 'Jira', route: '' };
const DUE_DAYS = { P1: 1, P2: 3, P3: 14, P4: 60 };

const idOf = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 32);

/** The entries of one case: the leak of an account, or a flaw on a host. */
export class Story {
	readonly id: string;
	readonly entries: Entry[] = [];
	private readonly finding: Found;

	constructor(name: string, priority: Priority, flaw?: string) {
		this.id = idOf(`${name} ${flaw}`);
		this.finding = {
			...{ id: idOf(this.id), priority, status: 'new', severity: 'high', origin: 'trigger' },
			...{ target: 'example.com', watchlists: [], signals: [], observedAt: null, facts: {} },
			kind: flaw ? 'vulnerability' : 'credential',
			reason: flaw ? 'a vulnerability rated high' : "an employee's password",
			title: flaw ? `Vulnerability: ${flaw} on ${name}` : `Leaked employee credential: ${name}`,
			subject: { name, id: idOf(name) },
			group: { id: this.id, by: flaw ? 'flaw' : 'person', name: flaw ?? name },
			details: flaw ? { host: name, name: flaw } : { account: name },
		};
	}

	private get keys(): string[] {
		return FOUND.in(this.entries).map(({ key }) => key);
	}

	private get matter(): Matter {
		const { name } = this.finding.subject;
		return {
			directory: 'Okta',
			name,
			caseIds: [this.id],
			leaks: this.keys,
			facts: [],
			words: [],
			warnings: [],
		};
	}

	found(at: number, changes: Partial<Found> = {}): this {
		return this.add(FOUND.make(this.id, WATCH, { ...this.finding, ...changes }, { at }));
	}

	filed(at: number, name: string): this {
		const { title, priority } = this.finding;
		const ticket = { id: name, name, url: `https://jira.example.com/browse/${name}` };
		const written = { title, priority, dueAt: at + DUE_DAYS[priority] * DAY_MS, shows: '' };
		return this.add(FILED.make(this.id, 'Jira', { ...PLACE, ...ticket, ...written }, { at }));
	}

	refused(at: number, reason: string): this {
		return this.add(REFUSED.make(this.id, 'Jira', { ...PLACE, reason, retryAt: at + HOUR_MS }, { at }));
	}

	asked(at: number): this {
		const account = { accountId: '1', fingerprint: '', measures: [], infections: [] };
		const data = { ...this.matter, ...account, isPasswordAtRisk: true, hasStolenSessions: false };
		return this.add(ASKED.make(this.id, 'Okta', data, { at }));
	}

	contained(at: number, outcome: 'contained' | 'failed' = 'contained'): this {
		const data = { ...this.matter, outcome, held: [] };
		return this.add(CONTAINED.make(this.id, 'Okta', data, { at }));
	}

	closed(at: number): this {
		const data = { ...PLACE, how: 'done', byPerson: true, settles: this.keys } as const;
		return this.add(CLOSED.make(this.id, 'analyst@example.com', data, { at }));
	}

	accepted(at: number, until: number, reason: string, kind: Terms['kind'] = 'risk'): this {
		return this.add(
			ACCEPTED.make(this.id, 'ciso@example.com', { kind, reason, until, covers: this.keys }, { at }),
		);
	}

	private add(entry: Entry): this {
		this.entries.push(entry);
		return this;
	}
}

export function statusOf(from: number, to: number, incidents: Status['incidents'] = []): Entry {
	const counts = { healthy: true, polls: 12, findings: { emitted: 0 }, problems: [] };
	return STATUS.make(WATCH, WATCH, { ...counts, from: toIso(from), to: toIso(to), incidents }, { at: to });
}

export const inOrder = (entries: Entry[]): Entry[] => entries.toSorted((a, b) => a.at - b.at);

const FLAWS = ['Outdated TLS', 'Exposed admin panel', 'Default login', 'Directory listing', 'Open redirect'];
const HOSTS = ['vpn', 'shop', 'mail', 'portal', 'api'];
const REASONS = [
	'Behind the firewall until it is replaced',
	'The vendor has no fix yet',
	'Goes offline next month',
];
const DAYS = 100;

function randomStory(number: number, random: Random, now: number): Story {
	const priority = random.pick(['P1', 'P2', 'P2', 'P2', 'P3', 'P3', 'P3', 'P4'] as const);
	const isFlaw = random.below(2) === 0;
	const story = isFlaw
		? new Story(`${random.pick(HOSTS)}${number}.example.com`, priority, random.pick(FLAWS))
		: new Story(`user${number}@example.com`, priority);
	const at = now - HOUR_MS - random.below(DAYS * DAY_MS);
	story.found(at).filed(at + (1 + random.below(4)) * MINUTE_MS, `SEC-${100 + number}`);
	if (!isFlaw && priority < 'P3') story.contained(at + (8 + random.below(50)) * MINUTE_MS);
	const end = at + HOUR_MS + random.below(DUE_DAYS[priority] * DAY_MS);
	const fate = random.below(60);
	if (fate < 3 && isFlaw)
		return story.accepted(end, now + (5 + random.below(60)) * DAY_MS, random.pick(REASONS));
	return fate === 59 ? story : story.closed(end);
}

/** A hundred days of work on so many cases, with a Status each day and one outage. */
export function sampleLog(cases: number, now: number): Entry[] {
	const random = new Random(7);
	const stories = Array.from({ length: cases }, (_, number) => randomStory(number, random, now));
	const statuses = Array.from({ length: DAYS }, (_, daysAgo) => {
		const to = now - daysAgo * DAY_MS;
		const outage = {
			cause: 'The service is unavailable',
			from: toIso(to - 9 * HOUR_MS),
			to: toIso(to - 6 * HOUR_MS),
		};
		return statusOf(to - DAY_MS, to, daysAgo === 33 ? [outage] : []);
	});
	return inOrder([...stories.flatMap(({ entries }) => entries), ...statuses]).filter(({ at }) => at <= now);
}
