import { isLeak, type KindName } from '../core/kinds';
import type { Organisation } from './organisation';
import { SIGNALS, type Role, type Signal } from '../records/facts';
import { OLD_NEWS, PRIORITIES, PRIORITY_TABLE, TRAITS } from './priorityTable';
import type { Group } from '../records/ids/group';
import type { Priority, Trait } from './priorityTable';
import type { ParsedRecord } from '../records/record';
import { rankOf, SEVERITIES, type Severity } from '../records/severity';
import { roleOf } from './role';
import { victimSignalsOf } from './victimSignals';

export { PRIORITIES, type Group, type Priority };

export interface Assessment {
	role?: Role;
	priority: Priority;
	/** Such as "an employee's login with a stolen session". */
	reason: string;
	group: Group;
	signals: Signal[];
	/** False where a failed look-up could hide a higher role or priority. */
	isCertain: boolean;
	/** Higher is more urgent: by priority, then severity, then signals. */
	urgency: number;
}

export interface Circumstances {
	organisation: Organisation;
	now: number;
	/** The watched domain, address or BIN that the record was listed for. */
	target?: string;
	isRelisted?: boolean;
}

function signalsOf(record: ParsedRecord, { organisation, now, isRelisted }: Circumstances): Signal[] {
	if (record.kindName === 'ransomware') return victimSignalsOf(record, organisation);
	const { summary } = record;
	const isExpired = now >= (summary.expiresAt ?? Infinity);
	if (!isRelisted && !isExpired) return summary.signals;
	const has = (signal: Signal) =>
		signal === 'relisted' ? isRelisted : signal === 'expired' ? isExpired : summary.signals.includes(signal);
	return SIGNALS.filter(has);
}

type Rated = { kindName: KindName; severity: Severity };
type Rank = Pick<Assessment, 'priority' | 'reason' | 'urgency'>;
type Row = keyof typeof PRIORITY_TABLE;

function lookUp({ kindName, severity }: Rated, row: Row, signals: Signal[]): Omit<Rank, 'urgency'> {
	const rule = PRIORITY_TABLE[row];
	const has = (trait: Trait) => trait === severity || signals.includes(trait as Signal);
	const because = (words?: string) => (words ? `${rule.noun} ${words}` : rule.noun);

	const oldNews = OLD_NEWS.find(has);
	if (oldNews) return { priority: 'P4', reason: because(TRAITS[oldNews]) };

	const matched = PRIORITIES.find((priority) => rule[priority]?.some(has));
	const trait = matched && rule[matched]?.find(has);
	const [priority, words] = matched && trait ? [matched, TRAITS[trait]] : rule.rest;
	const higher = PRIORITIES[PRIORITIES.indexOf(priority) - 1];
	// A stranger's ransomware attack is critical for them alone.
	return higher && isLeak(kindName) && kindName !== 'ransomware' && has('critical')
		? { priority: higher, reason: `${because(words)}, one level up as the service rates it critical` }
		: { priority, reason: because(words) };
}

/** Each outweighs all that follow it. */
const URGENT_SIGNALS: Signal[] = ['session', 'securityCode', 'malware', 'plaintext', 'hashed'];

/** One number for a row of a list, a severity and which of some signals there are. It sorts by them in that order. */
const numberOf = (row: number, severity: Severity, signals: Signal[], among: readonly Signal[]): number =>
	among.reduce(
		(sum, signal) => sum * 2 + Number(signals.includes(signal)),
		row * SEVERITIES.length + rankOf(severity),
	);

const ROWS = Object.keys(PRIORITY_TABLE);
/** A dump's records come to the same few. */
const ranks = new Map<number, Rank>();

export function priorityOf(rated: Rated, role: Role | undefined, signals: Signal[]): Rank {
	const { kindName, severity } = rated;
	const row = kindName === 'credential' ? (role ?? 'unknown') : kindName;
	const key = numberOf(ROWS.indexOf(row), severity, signals, SIGNALS);
	let rank = ranks.get(key);
	if (rank) return rank;
	const { priority, reason } = lookUp(rated, row, signals);
	const urgency = numberOf(
		PRIORITIES.length - PRIORITIES.indexOf(priority),
		severity,
		signals,
		URGENT_SIGNALS,
	);
	ranks.set(key, (rank = { priority, reason, urgency }));
	return rank;
}

/** Ranks and groups a record. Both nodes go through here, so that they agree. */
export function assess(record: ParsedRecord, circumstances: Circumstances): Assessment {
	const { organisation, target } = circumstances;
	const role = roleOf(record, organisation);
	const signals = signalsOf(record, circumstances);
	const { priority, reason, urgency } = priorityOf(record, role, signals);
	const isCertain = organisation.isComplete || !role || role === 'executive';
	return { role, priority, reason, group: record.groupFor(target), signals, isCertain, urgency };
}

/** Sorts the most urgent first. */
export const byUrgency = (a: { urgency: number }, b: { urgency: number }): number => b.urgency - a.urgency;

/** Below zero where the first is the more urgent. */
export const byPriority = (a: { priority: Priority }, b: { priority: Priority }): number =>
	PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority);
