import { isLeak, type KindName } from '../core/kinds';
import type { Organisation } from './organisation';
import { SIGNALS, type Role, type Signal } from '../records/facts';
import { OLD_NEWS, PRIORITIES, PRIORITY_TABLE, TRAITS } from './priorityTable';
import type { GroupBy } from '../records/identity/group';
import type { Priority, Trait } from './priorityTable';
import type { ParsedRecord } from '../records/record';
import { rankOf, SEVERITIES, type Severity } from '../records/severity';
import { meantGroupOf } from '../records/spelling';
import { roleOf } from './role';

export { PRIORITIES, type Priority };

/** What one ticket should cover. */
export type Group = {
	id: string;
	by: GroupBy;
	name: string;
	/** The ID that goes by the record's own spelling, under which an older ticket may stand. */
	formerId?: string;
};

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

function signalsOf({ summary }: ParsedRecord, { now, isRelisted }: Circumstances): Signal[] {
	const isExpired = now >= (summary.expiresAt ?? Infinity);
	if (!isRelisted && !isExpired) return summary.signals;
	const has = (signal: Signal) =>
		signal === 'relisted' ? isRelisted : signal === 'expired' ? isExpired : summary.signals.includes(signal);
	return SIGNALS.filter(has);
}

/** The look-up in the table. */
export function priorityOf(
	{ kindName, severity }: { kindName: KindName; severity: Severity },
	role: Role | undefined,
	signals: Signal[],
): Pick<Assessment, 'priority' | 'reason'> {
	const rule = PRIORITY_TABLE[kindName === 'credential' ? (role ?? 'unknown') : kindName];
	const has = (trait: Trait) => trait === severity || signals.includes(trait as Signal);
	const because = (words?: string) => (words ? `${rule.noun} ${words}` : rule.noun);

	const oldNews = OLD_NEWS.find(has);
	if (oldNews) return { priority: 'P4', reason: because(TRAITS[oldNews]) };

	const matched = PRIORITIES.find((priority) => rule[priority]?.some(has));
	const trait = matched && rule[matched]?.find(has);
	const [priority, words] = matched && trait ? [matched, TRAITS[trait]] : rule.rest;
	const higher = PRIORITIES[PRIORITIES.indexOf(priority) - 1];
	return higher && isLeak(kindName) && has('critical')
		? { priority: higher, reason: `${because(words)}, one level up as the service rates it critical` }
		: { priority, reason: because(words) };
}

function groupNameOf({ details, domain, subject }: ParsedRecord, by: GroupBy): string {
	const { device, bin, name } = details;
	return { device, bin, domain, flaw: name, person: subject.name, host: subject.name }[by] ?? 'unknown';
}

function groupOf(record: ParsedRecord, target?: string): Group {
	const former = record.formerGroup;
	if (!record.rules.ignoresSpelling)
		return { id: former.id, by: former.by, name: groupNameOf(record, former.by) };
	const { id, by } = meantGroupOf(record.facts, record.subject, target) ?? former;
	// A short card's mask hides its BIN, which the target still names.
	const watchedBin = by === 'bin' ? /^\d{6}/.exec(target ?? '')?.[0] : undefined;
	return { id, by, name: watchedBin ?? groupNameOf(record, by), formerId: former.id };
}

/** Each outweighs all that follow it. */
const URGENT_SIGNALS: Signal[] = ['session', 'securityCode', 'malware', 'plaintext', 'hashed'];

function urgencyOf(priority: Priority, severity: Severity, signals: Signal[]): number {
	const level = (PRIORITIES.length - PRIORITIES.indexOf(priority)) * SEVERITIES.length + rankOf(severity);
	return URGENT_SIGNALS.reduce((sum, signal) => sum * 2 + Number(signals.includes(signal)), level);
}

/** Ranks and groups a record. Both nodes go through here, so that they agree. */
export function assess(record: ParsedRecord, circumstances: Circumstances): Assessment {
	const { organisation, target } = circumstances;
	const role = roleOf(record, organisation);
	const signals = signalsOf(record, circumstances);
	const { priority, reason } = priorityOf(record, role, signals);
	const isCertain = organisation.isComplete || !role || role === 'executive';
	const urgency = urgencyOf(priority, record.severity, signals);
	return { role, priority, reason, group: groupOf(record, target), signals, isCertain, urgency };
}

/** Sorts the most urgent first. */
export const byUrgency = (a: { urgency: number }, b: { urgency: number }): number => b.urgency - a.urgency;

/** Below zero where the first is the more urgent. */
export const byPriority = (a: { priority: Priority }, b: { priority: Priority }): number =>
	PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority);
