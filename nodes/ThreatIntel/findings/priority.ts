import { isLeak } from '../core/kinds';
import { hexId } from '../records/identity/hexId';
import type { Organisation } from './organisation';
import { SIGNALS, type Role, type Signal } from '../records/facts';
import { OLD_NEWS, PRIORITIES, PRIORITY_TABLE, TRAITS } from './priorityTable';
import type { GroupBy, Priority, Rule, Trait } from './priorityTable';
import type { ParsedRecord } from '../records/record';
import { rankOf, SEVERITIES, type Severity } from '../records/severity';
import { roleOf, subjectIdOf } from './subject';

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

function signalsOf(record: ParsedRecord, { now, isRelisted }: Circumstances): Signal[] {
	const signals = [...record.signals];
	if (isRelisted) signals.push('relisted');
	if (record.kindName === 'card' && now >= (record.expiresAt ?? Infinity)) signals.push('expired');
	return SIGNALS.filter((signal) => signals.includes(signal));
}

function rank(record: ParsedRecord, rule: Rule, signals: Signal[]): Pick<Assessment, 'priority' | 'reason'> {
	const traits: string[] = [...signals, record.severity];
	const has = (trait: Trait) => traits.includes(trait);
	const because = (words?: string) => (words ? `${rule.noun} ${words}` : rule.noun);

	const oldNews = OLD_NEWS.find(has);
	if (oldNews) return { priority: 'P4', reason: because(TRAITS[oldNews]) };

	const matched = PRIORITIES.find((priority) => rule[priority]?.some(has));
	const trait = matched && rule[matched]?.find(has);
	const [priority, words] = matched && trait ? [matched, TRAITS[trait]] : rule.rest;
	const higher = PRIORITIES[PRIORITIES.indexOf(priority) - 1];
	return higher && isLeak(record.kindName) && has('critical')
		? { priority: higher, reason: `${because(words)}, one level up as the service rates it critical` }
		: { priority, reason: because(words) };
}

function groupOf(record: ParsedRecord, by: Rule['by']): Group {
	const { details, kindName } = record;
	const named = (name: string | null | undefined, ...scope: string[]): Group => ({
		id: hexId(by, ...scope, name?.toLowerCase() ?? null),
		by,
		name: name ?? 'unknown',
	});
	// A person's or a host's group has the subject's ID, which tickets made from single findings carry too.
	const ofSubject = (type: GroupBy): Group => ({
		id: subjectIdOf(record),
		by: type,
		name: record.subjectName ?? 'unknown',
	});

	switch (by) {
		case 'device':
			return details.device ? named(details.device) : ofSubject('person');
		case 'host':
			return ofSubject('host');
		case 'bin':
			return named(details.bin);
		case 'domain':
			return named(record.domain, kindName);
		case 'flaw':
			// Two flaws without a name need not be one.
			if (!details.name) return named(null, kindName, record.findingId);
			// A CVE is one finding, however many domains list it.
			return named(details.name, kindName, kindName === 'cve' ? '' : (record.domain ?? ''));
	}
}

/** Each outweighs all that follow it. */
const URGENT_SIGNALS: Signal[] = ['session', 'securityCode', 'malware', 'plaintext', 'hashed'];

function urgencyOf(priority: Priority, severity: Severity, signals: Signal[]): number {
	const level = (PRIORITIES.length - PRIORITIES.indexOf(priority)) * SEVERITIES.length + rankOf(severity);
	return URGENT_SIGNALS.reduce((sum, signal) => sum * 2 + Number(signals.includes(signal)), level);
}

/** Ranks and groups a record. Both nodes go through here, so that they agree. */
export function assess(record: ParsedRecord, circumstances: Circumstances): Assessment {
	const { organisation } = circumstances;
	const role = roleOf(record, organisation);
	const rule = PRIORITY_TABLE[record.kindName === 'credential' ? (role ?? 'unknown') : record.kindName];
	const signals = signalsOf(record, circumstances);
	const { priority, reason } = rank(record, rule, signals);
	const isCertain = organisation.isComplete || !role || role === 'executive';
	const group = groupOf(record, rule.by);
	if (record.rules.ignoresSpelling) group.formerId = group.id;
	const urgency = urgencyOf(priority, record.severity, signals);
	return { role, priority, reason, group, signals, isCertain, urgency };
}

/** Sorts the most urgent first. */
export const byUrgency = (a: { urgency: number }, b: { urgency: number }): number => b.urgency - a.urgency;

export const byPriority = (a: { priority: Priority }, b: { priority: Priority }): number =>
	PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority);
