import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import type { KindName } from '../../../nodes/ThreatIntel/core/kinds';
import { formatCount } from '../../../nodes/ThreatIntel/core/limits';
import { clip } from '../../../nodes/ThreatIntel/core/text';
import { byPriority, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { readCase } from '../store/read';
import type { Store } from '../store/store';
import { describeCase } from '../store/text';
import type { Alert, Digest } from './alert';
import { formatOf, type MessageFormat } from './formats';
import type { AlertSettings } from './settings';
import { readTicketLinks, whyNoTicket } from './tickets';

const DEFAULT_TENANT = 'main';
const MAX_TEXT_LENGTH = 3000;
const MAX_TEXT_LENGTH_IN_DIGEST = 600;

/** An alert with all that it says. */
export interface Message {
	type: Alert['type'] | Digest['type'];
	headline: string;
	paragraphs: string[];
	caseId?: string;
	priority?: Priority;
	kind?: KindName;
	url?: string;
	ticketUrls?: string[];
}

export const messageOf = ({ type, headline, text }: Alert, url?: string): Message => ({
	type,
	headline,
	paragraphs: [clip(text, MAX_TEXT_LENGTH)],
	url,
});

/** Reads the alert's case as it is now. Undefined if the alert no longer matters. */
export async function readMessage(
	store: Store,
	alert: Alert,
	{ format, timeZone }: AlertSettings,
): Promise<Message | undefined> {
	const { type, caseId, text } = alert;
	if (!caseId)
		return messageOf(alert, type === 'parked' || type === 'notice' ? store.dashboardUrl : undefined);
	const row = await readCase(store.db, caseId);
	if (!row || (row.state !== 'open' && (type === 'urgent' || type === 'overdue'))) return undefined;

	const { priority, kind } = row;
	const ticketUrls = await readTicketLinks(store.db, caseId);
	const message = { ...messageOf(alert, store.linkTo(caseId)), caseId, priority, kind, ticketUrls };
	if (row.role === 'customer') return message;

	const style = { format: formatOf(format).textFormat, timeZone, now: Date.now() };
	const { title, description } = await describeCase(store.db, row, style);
	if (type === 'urgent') {
		const aboutTicket = ticketUrls.length > 0 ? [] : [await whyNoTicket(store.db, row)];
		return { ...message, headline: `${priority}: ${title}`, paragraphs: [description, ...aboutTicket] };
	}
	if (type === 'stuck' || type === 'overdue')
		return { ...message, headline: `${alert.headline}: ${priority}, ${title}` };
	return { ...message, paragraphs: [clip(text, MAX_TEXT_LENGTH), `The case: ${priority}, ${title}`] };
}

const linksOf = ({ ticketUrls = [], url }: Message) => (url ? [...ticketUrls, url] : ticketUrls);

const fieldsOf = ({ type, caseId, priority, kind, url, ticketUrls }: Message) => ({
	type,
	caseId: caseId ?? null,
	priority: priority ?? null,
	kind: kind ?? null,
	url: url ?? null,
	ticketUrl: ticketUrls?.[0] ?? null,
});

/** `body` is in the format's markup already. */
function itemOf(message: Message, body: string[], tenant: string, formatName: MessageFormat): JsonRecord {
	const format = formatOf(formatName);
	const headline = tenant === DEFAULT_TENANT ? message.headline : `${tenant}: ${message.headline}`;
	const parts = format.heading ? [format.heading(headline), ...body] : body;
	return {
		subject: `Threat Intel: ${headline}`,
		text: parts.join(format.lineBreak.repeat(2)),
		...fieldsOf(message),
		count: 1,
	};
}

export function toAlertItem(message: Message, tenant: string, formatName: MessageFormat): JsonRecord {
	const { text, link } = formatOf(formatName);
	return itemOf(
		message,
		[...message.paragraphs.map(text), ...linksOf(message).map(link)],
		tenant,
		formatName,
	);
}

/** A case's link leads to the rest. An alert without a case has to say it here. */
function digestLineOf(message: Message, formatName: MessageFormat): string {
	const { text, link, lineBreak } = formatOf(formatName);
	const [firstLink] = linksOf(message);
	const detail = message.caseId
		? firstLink && link(firstLink)
		: text(clip(message.paragraphs.join(' '), MAX_TEXT_LENGTH_IN_DIGEST));
	return detail ? text(message.headline) + lineBreak + detail : text(message.headline);
}

/** It has the priority of its most urgent alert, so that it can page. */
export async function toDigestItem(
	store: Store,
	{ count, alerts }: Digest,
	settings: AlertSettings,
): Promise<JsonRecord | undefined> {
	const messages: Message[] = [];
	for (const alert of alerts) {
		const message = await readMessage(store, alert, settings);
		if (message) messages.push(message);
	}
	const total = count - alerts.length + messages.length;
	if (total === 0) return undefined;

	const format = formatOf(settings.format);
	const lines: string[] = [];
	let room = format.maxLength;
	for (const line of messages.map((message) => digestLineOf(message, settings.format))) {
		room -= line.length + 2 * format.lineBreak.length;
		if (room > 0) lines.push(line);
	}
	if (total > lines.length) {
		const rest = `And ${formatCount(total - lines.length)} more: see the dashboard or the tickets.`;
		lines.push(store.dashboardUrl ? rest + format.lineBreak + format.link(store.dashboardUrl) : rest);
	}

	const [mostUrgent] = alerts.flatMap(({ priority }) => (priority ? { priority } : [])).sort(byPriority);
	const priority = mostUrgent?.priority;
	const headline = `${formatCount(total)} alerts${priority ? `, the most urgent a ${priority}` : ''}`;
	const digest: Message = { type: 'digest', headline, paragraphs: [], priority, url: store.dashboardUrl };
	const item = itemOf(digest, lines, store.tenant, settings.format);
	return { ...item, count: total, alerts: messages.map(fieldsOf) };
}
