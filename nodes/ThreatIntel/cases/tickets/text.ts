import { domainOfAddress, isUnder } from '../../core/hosts';
import { isLeak } from '../../core/kinds';
import { formatCount } from '../../core/limits';
import { inert } from '../../core/text';
import { describeAge } from '../../core/time';
import { localDay } from '../../core/zone';
import { byPriority } from '../../findings/priority';
import type { TextFormat } from '../../findings/formats';
import { KINDS } from '../../findings/kinds';
import type { View } from '../../findings/kinds/kind';
import type { Status } from '../../findings/status';
import { highestRole } from '../../findings/role';
import { descriptionOf, titleOf, type Frame } from '../../findings/text';
import { SIGNALS } from '../../records/facts';
import { Fields } from '../../records/identity/reader/fields';
import { SEVERITIES } from '../../records/severity';
import type { CaseFinding } from '../case';
import { EXCEPTION_LABELS, lastDayOf, type Exception } from '../exceptions';
import { OURS, type Content } from './desk';
import { dueAtOf, hasUnloggedHosts, priorityOf, type Job, type Policy } from './needs';

/** With its last lines, a text fits ServiceNow's 4,000 characters. */
const MAX_BODY_LENGTH = 3600;
const MAX_NOTE_LENGTH = 2000;
const MAX_NAMES = 10;
const BARE_NAME = /^(?:[a-z\d]+(?:[._+-][a-z\d]+)*@)?(?!www\.)[a-z\d]+(?:[.-][a-z\d]+)+(?=[.,:]?$)/i;

const domainsOf = (findings: CaseFinding[]) => new Set(findings.map(({ target }) => domainOfAddress(target)));

interface TextStyle extends Pick<View, 'now'> {
	format: TextFormat;
	timeZone: string;
}

function viewOf(
	{ facts, id, subject, details, signals, target }: CaseFinding,
	{ now, timeZone }: TextStyle,
): View {
	return {
		fields: new Fields(facts),
		findingId: id,
		subject,
		details,
		signals,
		domain: target,
		now,
		timeZone,
	};
}

/** The title and description of some findings of one case, of which the first speaks for all. */
export function textOf(findings: CaseFinding[], style: TextStyle, status: Status = 'new') {
	const { format, now, timeZone } = style;
	const [lead] = findings;
	if (!lead) return { title: '', description: '' };
	const { kind, group, priority, reason, target } = lead;
	const text = KINDS[kind].describeGroup({
		group,
		lead: viewOf(lead, style),
		members: findings.map((finding) => viewOf(finding, style)),
		role: highestRole(findings.map(({ subject }) => subject.role)),
		signals: SIGNALS.filter((signal) => findings.some(({ signals }) => signals.includes(signal))),
	});
	const observed = findings
		.flatMap(({ observedAt }) => observedAt ?? [])
		.sort()
		.at(-1);
	const frame: Frame = {
		...{ status, priority, reason, target, isCertain: true },
		severity:
			SEVERITIES.findLast((level) => findings.some(({ severity }) => severity === level)) ?? 'unknown',
		organisation: {
			domains: domainsOf(findings),
			executives: new Set(),
			staffSites: new Set(),
			isComplete: true,
		},
		moreFacts: [
			['Observed', observed && describeAge(Date.parse(observed), now, timeZone)],
			['Watched', target],
		],
	};
	return { title: titleOf(text, frame), description: descriptionOf(text, frame, format) };
}

/** A title holds no day and no markup. */
export const titleOfAll = (findings: CaseFinding[]): string =>
	textOf(findings, { format: 'plain', timeZone: 'UTC' }).title;

/** Writes the texts of one job's ticket. */
export class Writer {
	constructor(
		private readonly job: Job,
		private readonly policy: Policy,
		private readonly format: TextFormat,
	) {}

	/** With no `now`, since a description that says "today" is wrong tomorrow. */
	private get style(): TextStyle {
		return { format: this.format, timeZone: this.policy.timeZone };
	}

	content(ref: string): Content {
		const { open, findings, of } = this.job;
		// What a person has dealt with or accepted is still part of the case.
		const isPast = ({ state, exception }: CaseFinding) =>
			state === 'settled' || (state === 'accepted' && exception?.kind !== 'mute');
		const shown = [...open, ...findings.filter(isPast)];
		const { title, description } = textOf(shown, this.style);
		const dueAt = dueAtOf(this.job, this.policy);
		const watchlists = shown.flatMap((one) => one.watchlists.map(({ name }) => `watchlist-${name}`));
		const labels = [...new Set([OURS, of.kind, ...watchlists])].map((label) =>
			label.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 100),
		);
		const due = `Due ${this.day(dueAt)}. This text is rewritten as the case changes, so write in comments.`;
		const text = this.join([...this.returns(open), description], [due, this.link(), `Ref ${ref}`]);
		return { title, description: text, priority: priorityOf(this.job), dueAt, kind: of.kind, labels };
	}

	/** One comment with the untold changes, and as many notes as fit. A closed ticket hears only the notes. */
	comment(ref: string): { text: string; tells: string[] } {
		const { untold, notes, filing } = this.job;
		const changed = filing.ticket?.closed ? [] : untold;
		const parts = this.changes(changed);
		const tells = changed.map(({ revision }) => revision);
		for (const { key, data } of notes) {
			const note = this.disarm(data.note?.slice(0, MAX_NOTE_LENGTH) ?? '');
			if (parts.length > 0 && [...parts, note].join('\n\n').length > MAX_BODY_LENGTH) break;
			parts.push(note);
			tells.push(key);
		}
		return { text: this.join(parts, [`Ref ${ref}`]), tells };
	}

	private changes(changed: CaseFinding[]): string[] {
		const inState = (state: CaseFinding['state']) => changed.filter((one) => one.state === state);
		const [open, accepted] = [inState('open').sort(byPriority), inState('accepted')];
		const { title, description } = textOf(open, { ...this.style, now: Date.now() }, open[0]?.status);
		const stillOpen =
			hasUnloggedHosts(this.job) && this.job.open.length === 0
				? 'other hosts'
				: formatCount(this.job.open.length);
		const exception = accepted[0]?.exception;
		return [
			...this.named('No longer found', inState('resolved'), `Still open: ${stillOpen}.`),
			...this.named('Dealt with', inState('settled')),
			...this.named(
				'Under an exception',
				accepted,
				exception && `Until ${lastDayOf(exception.until, this.policy.timeZone)}. ${this.terms(exception)}`,
			),
			...this.returns(open),
			...(open.length > 0 ? [this.escape(title), description] : []),
		];
	}

	private named(label: string, findings: CaseFinding[], ending = ''): string[] {
		const nameOf = ({ kind, subject, details: { port } }: CaseFinding) =>
			this.disarm(subject.name.slice(0, 80)) + (port && !isLeak(kind) ? ` port ${port}` : '');
		const names = [...new Set(findings.map(nameOf))];
		const rest = names.length > MAX_NAMES ? ` and ${formatCount(names.length - MAX_NAMES)} more` : '';
		return names.length > 0
			? [`${label}: ${names.slice(0, MAX_NAMES).join(', ')}${rest}. ${ending}`.trim()]
			: [];
	}

	/** Says who had accepted what has come back, and why. */
	private returns(open: CaseFinding[]): string[] {
		const exception = open.find((one) => one.exception?.end)?.exception;
		const why = { expired: 'has ended', revoked: 'was ended by a person', broken: 'does not cover the news' };
		return exception?.end
			? [`This is back, as its exception ${why[exception.end.cause]}. ${this.terms(exception)}`]
			: [];
	}

	private terms({ kind, author, from, reason }: Exception): string {
		return this.disarm(
			`${EXCEPTION_LABELS[kind]}, by ${author} on ${this.day(from)}: ${reason.slice(0, 300)}`,
		);
	}

	/** Outside text stays text. Your own addresses and hosts stay as they are, so that they can be searched for. */
	private disarm(text: string): string {
		const domains = domainsOf(this.job.findings);
		const disarmWord = (word: string) => {
			const name = BARE_NAME.exec(word)?.[0];
			return name && isUnder(domains, domainOfAddress(name)) ? word : inert(word, MAX_NOTE_LENGTH);
		};
		const lines = text.split('\n').map((line) => line.split(' ').map(disarmWord).join(' '));
		return this.escape(lines.join('\n'));
	}

	private escape(text: string): string {
		return this.format === 'plain' ? text : text.replace(/[[\]]/g, '\\$&');
	}

	private day(time: number): string {
		return localDay(time, this.policy.timeZone);
	}

	private link(): string | undefined {
		const { dashboardUrl } = this.policy;
		return dashboardUrl && `History: ${dashboardUrl}?case=${this.job.of.id}`;
	}

	private join(parts: string[], lastLines: Array<string | undefined>): string {
		const body = parts.join('\n\n');
		const end = body.length > MAX_BODY_LENGTH ? body.lastIndexOf(' ', MAX_BODY_LENGTH) : undefined;
		return [body.slice(0, end), ...lastLines].filter(Boolean).join('\n\n');
	}
}
