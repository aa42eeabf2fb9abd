// The workflows of release 0.1.0 marked a ticket with its group's ID, and ended each text in "Ref <time>-<digest>".
import { createHash } from 'node:crypto';
import { HOUR_MS } from '../../core/time';
import type { CaseFinding } from '../case';
import type { Job } from './needs';

/** The findings of one poll reach the log within this time. */
const POLL_MS = 1000;

export const formerMarksOf = ({ findings }: Job): string[] =>
	[...new Set(findings.flatMap(({ group }) => [group.formerId ?? group.id, group.id]))].slice(0, 20);

function formerDigestOf(findings: CaseFinding[]): string {
	const members = findings.map(({ id, severity }) => id + severity).sort();
	return createHash('sha256').update(`${findings[0]?.status}${members.join()}`).digest('hex').slice(0, 12);
}

/** The findings that those workflows have put on a ticket already. When in doubt, one is told again. */
export function shownIn(texts: string, findings: CaseFinding[], closedAt?: number): CaseFinding[] {
	const refs = [...texts.matchAll(/^Ref (\d{13})-([0-9a-f]{12})$/gm)].map(([, time, digest]) => ({
		time: Number(time),
		digest,
	}));
	// A ticket from simple-jira.json has no such line.
	if (refs.length === 0 && closedAt) refs.push({ time: closedAt, digest: '' });
	if (refs.length === 0) return [];
	const words = new Set(texts.replace(/[\\[\]]/g, '').split(/[\s,]+/));

	return findings.filter((finding) => {
		const { origin, observedAt, subject, status, changedAt } = finding;
		const later = refs.filter(({ time }) => !observedAt || time >= Date.parse(observedAt));
		if (origin === 'dayOne') return observedAt ? later.length > 0 : words.has(subject.name);
		// Both triggers may have emitted it, while both were published.
		const digests = later.filter(({ time }) => time > changedAt - HOUR_MS).map(({ digest }) => digest);
		const isOfPoll = (one: CaseFinding) =>
			one.status === status && Math.abs(one.changedAt - changedAt) < POLL_MS;
		return digests.some((digest) =>
			[[finding], findings.filter(isOfPoll)].map(formerDigestOf).includes(digest ?? ''),
		);
	});
}
