import { isRecord, type JsonRecord } from '../core/json';
import type { KindName } from '../core/kinds';
import { Fields } from '../records/identity/reader/fields';
import type { Finding } from '../findings/finding';
import type { Priority } from '../findings/priorityTable';
import { entryType, type Entry } from './entry';

/** `dayOne` and `backfill` come from Finding > Get Many. */
export type Origin = 'trigger' | 'dayOne' | 'backfill';

/** A finding as the log keeps it. */
export type Found = Omit<Finding, 'description' | 'record' | 'emissionId'> & {
	origin: Origin;
	/** The few fields of the record that a ticket's text shows. */
	facts: JsonRecord;
	/** How many findings of its group the trigger counted as open, also those that it never emitted. */
	open?: number | null;
};

export const FOUND = entryType<Found>('found');

/** Makes a case more urgent than its findings say, as a KEV listing does. It is news, and breaks an exception. */
export const ESCALATED = entryType<{ priority: Priority; dueAt?: number; note: string }>('escalated');

const FACTS: Partial<Record<KindName, string[]>> = {
	card: ['bankname'],
	vulnerability: ['type', 'description'],
	cve: ['score', 'weaknessid', 'description'],
	port: ['protocol', 'service', 'ip'],
};
const MAX_FACT_LENGTH = 600;

function factsOf({ kind, record }: Finding): JsonRecord {
	const fields = new Fields(record ?? {});
	return Object.fromEntries(
		(FACTS[kind] ?? []).flatMap((name) => {
			const text = fields.text(name);
			return text ? [[name, text.slice(0, MAX_FACT_LENGTH)]] : [];
		}),
	);
}

export const isFindingOrGroup = (item: JsonRecord): boolean =>
	Array.isArray(item.findings) || (typeof item.emissionId === 'string' && isRecord(item.group));

/** The entries for an item of the output Finding or Group. Fields are picked by name, so that no secret can follow. */
export function foundIn(item: JsonRecord, origin: Origin): Array<Entry<Found>> {
	const findings = (Array.isArray(item.findings) ? item.findings : [item]) as Array<
		Finding & { reason?: string }
	>;
	return findings.map((finding) => {
		const { id, kind, status, priority, reason, severity, title, target, watchlists } = finding;
		const { subject, group, signals, details, observedAt } = finding;
		const data: Found = {
			...{ id, kind, status, priority, reason, severity, title, target, watchlists },
			...{ subject, group, signals, details, observedAt, origin },
			facts: factsOf(finding),
			open: item.open as Found['open'],
		};
		return FOUND.make(group.id, 'watch', data, { key: finding.emissionId });
	});
}

/** What stays when a provider edits a leak's row, or a new API key changes the key of its emission. */
export const likenessOf = ({ subject, details }: Found): string =>
	JSON.stringify([subject.id, details.site, details.expiresOn]);
