import { domainOfAddress } from '../../../nodes/ThreatIntel/core/hosts';
import { formatCount } from '../../../nodes/ThreatIntel/core/limits';
import { describeAge } from '../../../nodes/ThreatIntel/core/time';
import type { TextFormat } from '../../../nodes/ThreatIntel/findings/formats';
import { KINDS } from '../../../nodes/ThreatIntel/findings/kinds';
import type { View } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import { highestRole } from '../../../nodes/ThreatIntel/findings/role';
import type { Status } from '../../../nodes/ThreatIntel/findings/status';
import { descriptionOf, titleOf, type Frame } from '../../../nodes/ThreatIntel/findings/text';
import { SIGNALS } from '../../../nodes/ThreatIntel/records/facts';
import { Fields } from '../../../nodes/ThreatIntel/records/read/fields';
import { SEVERITIES } from '../../../nodes/ThreatIntel/records/severity';
import type { Database } from '../database/schema';
import type { CaseRow, FindingState } from '../database/tables/cases';
import type { Found } from './found';
import { readFindings, type CaseFinding } from './read';

/** More findings than fit into a description. The rest are only counted. */
export const FINDINGS_PER_TEXT = 200;

export interface TextStyle {
	format: TextFormat;
	timeZone: string;
	/** With it, days are named with their age. Leave it out of a text that is read for weeks. */
	now?: number;
}

export interface CaseText {
	title: string;
	description: string;
}

const viewOf = (
	{ facts, id, subject, details, signals, target }: Found,
	{ now, timeZone }: TextStyle,
): View => ({
	fields: new Fields(facts),
	findingId: id,
	subject,
	details,
	signals,
	domain: target,
	now,
	timeZone,
});

export const watchedDomainsOf = (findings: CaseFinding[]): Set<string> =>
	new Set(findings.map(({ found }) => domainOfAddress(found.target)));

/** The text of some findings of one case, of which the first speaks for all. `total` counts those not given too. */
export function describeFindings(
	findings: CaseFinding[],
	style: TextStyle,
	{ status = 'new', total = findings.length }: { status?: Status; total?: number } = {},
): CaseText {
	const [lead] = findings;
	if (!lead) return { title: '', description: '' };
	const { kind, group, reason, target } = lead.found;
	const all = findings.map(({ found }) => found);
	const unlisted = total - findings.length;
	const text = KINDS[kind].describeGroup({
		group,
		lead: viewOf(lead.found, style),
		members: all.map((found) => viewOf(found, style)),
		unlisted,
		role: highestRole(all.map(({ subject }) => subject.role)),
		signals: SIGNALS.filter((signal) => all.some(({ signals }) => signals.includes(signal))),
	});
	const lastObserved = all
		.flatMap(({ observedAt }) => observedAt ?? [])
		.sort()
		.at(-1);
	const frame: Frame = {
		status,
		priority: lead.priority,
		reason: lead.priority === lead.found.priority ? reason : 'a flaw that is known to be exploited',
		target,
		isCertain: true,
		severity: SEVERITIES.findLast((level) => all.some(({ severity }) => severity === level)) ?? 'unknown',
		organisation: { domains: watchedDomainsOf(findings) },
		moreFacts: [
			['Observed', lastObserved && describeAge(Date.parse(lastObserved), style.now, style.timeZone)],
			['Watched', target],
			['Beyond the lists below', unlisted > 0 ? `${formatCount(unlisted)} more` : undefined],
		],
	};
	return { title: titleOf(text, frame), description: descriptionOf(text, frame, style.format) };
}

/** The findings that speak for a case: its open ones, or else what it was about. */
export async function readLeadingFindings(
	db: Database,
	row: CaseRow,
	limit = FINDINGS_PER_TEXT,
): Promise<{ findings: CaseFinding[]; total: number }> {
	const states: FindingState[] = row.state === 'open' ? ['open'] : ['accepted', 'settled', 'resolved'];
	const findings: CaseFinding[] = [];
	for (const state of states)
		if (findings.length < limit)
			findings.push(...(await readFindings(db, row.id, state, limit - findings.length)));
	return { findings, total: row.state === 'open' ? row.openCount : row.findingCount };
}

export async function describeCase(db: Database, row: CaseRow, style: TextStyle): Promise<CaseText> {
	const { findings, total } = await readLeadingFindings(db, row);
	return describeFindings(findings, style, { total });
}
