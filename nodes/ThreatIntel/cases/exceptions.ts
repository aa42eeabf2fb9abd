import { addressKey, hostKey } from '../core/hosts';
import { isLeak, type KindName } from '../core/kinds';
import { localDay } from '../core/zone';
import { byPriority } from '../findings/priority';
import type { Priority } from '../findings/priorityTable';
import type { Signal } from '../records/facts';
import { SUBJECT_TYPES } from '../records/identity/subject';
import { entryType, type Entry } from './entry';
import { type Found } from './found';

/** In place of a case's ID, since a mute reaches every case of its subject. */
export const MUTES = 'mutes';

export const EXCEPTION_LABELS = {
	risk: 'Accepted risk',
	falsePositive: 'False positive',
	wontDo: "Won't do",
	mute: 'Muted',
};

export interface Terms {
	kind: keyof typeof EXCEPTION_LABELS;
	reason: string;
	until: number;
	/** The keys of the findings that its author was shown. */
	covers?: string[];
	/** The highest priority that its author was shown, where that is more than `covers` tells. */
	priority?: Priority;
	/** The account or host of a mute. */
	subject?: string;
}

/** An end is the first instant at which it no longer holds. */
export const lastDayOf = (until: number, zone: string): string => localDay(until - 1, zone);

export const ACCEPTED = entryType<Terms>('accepted');

/** Ends the exception with that key before its time. */
export const REVOKED = entryType<{ exception: string; note?: string }>('revoked');

export interface Exception extends Terms {
	key: string;
	caseId: string;
	author: string;
	from: number;
	/** The IDs and the highest priority of the findings that it covered at first. */
	shown: { ids: Set<string>; priority: Priority };
	end?: { at: number; cause: 'expired' | 'revoked' | 'broken' };
}

export const toException = ({ key, caseId, actor, at, data }: Entry<Terms>): Exception => ({
	...data,
	key,
	caseId,
	author: actor,
	from: at,
	shown: { ids: new Set(), priority: 'P4' },
});

/** All mutes, with the end of those that are over. */
export function mutesOf(entries: Entry[], now: number): Exception[] {
	const mutes = entries.filter(({ caseId }) => caseId === MUTES);
	return ACCEPTED.in(mutes).map((entry): Exception => {
		const revoked = REVOKED.in(mutes).find(({ data }) => data.exception === entry.key);
		const { until } = entry.data;
		if (revoked) return { ...toException(entry), end: { at: revoked.at, cause: 'revoked' } };
		return { ...toException(entry), ...(until <= now && { end: { at: until, cause: 'expired' } }) };
	});
}

/** One spelling for an account, or for the host of a finding of that kind. */
export function nameKey(name: string, kind: KindName): string {
	const isHost = SUBJECT_TYPES[kind] === 'host' && !/[@\\]/.test(name);
	return isHost ? hostKey(name) : (addressKey(name) ?? name.toLowerCase());
}

/** A record with several logins is muted only if all are that account's. */
export function isAbout({ subject = '' }: Terms, { kind, subject: { name }, details }: Found): boolean {
	const names = details.logins?.map(({ account }) => account) ?? [details.account ?? name];
	// To mute a test account such as boss+test@ must not mute the boss.
	const keyOf = (one: string) => (subject.includes('+') ? one.toLowerCase() : nameKey(one, kind));
	return names.every((one) => one && keyOf(one) === keyOf(subject));
}

const GRAVE_SIGNALS: Signal[] = ['session', 'malware', 'securityCode'];

export const breaksMute = ({ signals }: Found): boolean =>
	signals.includes('malware') || signals.includes('session');

/** What news does to a live exception. `before` is that finding as it was known. */
export function judge(exception: Exception, news: Found, before?: Found): 'covered' | 'breaks' | 'apart' {
	if (exception.kind === 'mute') {
		if (!isAbout(exception, news)) return 'apart';
		return breaksMute(news) ? 'breaks' : 'covered';
	}
	if (news.status === 'relisted') return 'covered';
	const isGained = (signal: Signal) => news.signals.includes(signal) && !before?.signals.includes(signal);
	const isNewLeak = isLeak(news.kind) && (news.status === 'new' || !before || GRAVE_SIGNALS.some(isGained));
	if (isNewLeak || byPriority(news, exception.shown) < 0) return 'breaks';
	return news.group.by === 'flaw' || exception.shown.ids.has(news.id) ? 'covered' : 'apart';
}
