import { formatCount } from '../../../nodes/ThreatIntel/core/limits';
import { inert } from '../../../nodes/ThreatIntel/core/text';
import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Summary } from './request';
import { OUTCOMES, type Outcome } from './states';
import { accountIn, safeName } from './texts';

/** Of the requests, and of the reports, so many are given in full and so many by name. The rest are counted. */
const MAX_IN_FULL = 10;
export const MAX_NAMED = 100;
const MAX_FACT_LENGTH = 1000;
const RULE = `\n\n${'-'.repeat(60)}\n\n`;

export interface Listed {
	count: number;
	/** The most urgent ones. A request has no outcome. */
	first: Array<Summary & { outcome?: Outcome }>;
}

export interface MailContent {
	directory: string;
	priority: Priority;
	requests: Listed;
	reports: Listed;
	hoursToAnswer: number;
	dashboardUrl?: string;
}

type Item = Listed['first'][number];

const labelOf = ({ outcome }: Item) => (outcome ? OUTCOMES[outcome] : 'waits for approval');

function subjectOf({ directory, priority, requests, reports }: MailContent): string {
	const only = ({ count, first }: Listed) => (count === 1 ? first[0] : undefined);
	const request = only(requests);
	const report = only(reports);
	if (requests.count > 0) {
		const accounts = request ? safeName(request.account) : counted(requests.count, 'account');
		const more = reports.count > 0 ? `, and ${counted(reports.count, 'report')}` : '';
		return `[${priority}] Approve containment of ${accounts} in ${directory}${more}`;
	}
	if (report)
		return `[${priority}] [${labelOf(report)}] Leaked login of ${accountIn(report.account, directory)}`;
	return `[${priority}] ${counted(reports.count, 'report')} on leaked logins in ${directory}`;
}

function inFull(item: Item, directory: string): string {
	const facts = item.facts.map(([label, value]) => `${label}: ${inert(value, MAX_FACT_LENGTH)}`);
	const heading = `${accountIn(item.account, directory)}: ${labelOf(item)}`;
	return [[heading, ...facts].join('\n'), ...item.warnings, ...item.words].join('\n\n');
}

function sectionsOf({ count, first }: Listed, directory: string): string[] {
	const sections = first.slice(0, MAX_IN_FULL).map((item) => inFull(item, directory));
	const lines = first
		.slice(MAX_IN_FULL)
		.map((item) => `${item.priority} ${safeName(item.account)}: ${labelOf(item)}`);
	if (count > first.length)
		lines.push(`And ${formatCount(count - first.length)} more, which the dashboard has.`);
	return lines.length > 0 ? [...sections, lines.join('\n')] : sections;
}

function howToAnswer({ requests, hoursToAnswer, dashboardUrl }: MailContent): string[] {
	if (requests.count === 0) return [];
	const page = dashboardUrl ? `${dashboardUrl}?page=approvals` : "Open the dashboard's Approvals page.";
	return [
		`Approve or decline, after signing in to n8n:\n${page}\n\nWithout an answer in ${counted(hoursToAnswer, 'hour')}, nothing is changed.`,
	];
}

export function writeMail(content: MailContent): { subject: string; text: string } {
	const { requests, reports, directory } = content;
	const sections = [
		...howToAnswer(content),
		...sectionsOf(requests, directory),
		...sectionsOf(reports, directory),
	];
	return { subject: subjectOf(content), text: sections.join(RULE) };
}

/** The same without a word from any leak, for when a filter has refused the mail. */
export function writeBareMail(content: MailContent): { subject: string; text: string } {
	const { requests, reports } = content;
	return writeMail({ ...content, requests: { ...requests, first: [] }, reports: { ...reports, first: [] } });
}
