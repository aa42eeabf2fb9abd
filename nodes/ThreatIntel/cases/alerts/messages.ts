import { formatCount } from '../../core/limits';
import { WATCH } from '../watch/entries';
import type { Alert, AlertPolicy } from './rules';

/** Past this many in a run, one digest stands for all. */
const MAX_MESSAGES = 10;
/** Slack cuts a message at 4,000 characters. */
const MAX_LENGTH = { slack: 3800, plain: 50_000 };
const MAX_TEXT_LENGTH = 3000;

type Format = AlertPolicy['format'];

export interface Message {
	subject: string;
	text: string;
	alerts: Alert[];
}

const escape = (text: string, format: Format) =>
	format === 'slack' ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') : text;

/** A mail has a subject, and a Slack message begins with it. */
function message(subject: string, parts: string[], alerts: Alert[], format: Format): Message {
	const text = [...(format === 'slack' ? [`*${subject}*`] : []), ...parts].join('\n\n');
	return { subject, text: escape(text, format), alerts };
}

export const messageOf = (alert: Alert, format: Format): Message =>
	message(alert.headline, [alert.text.slice(0, MAX_TEXT_LENGTH), ...alert.links], [alert], format);

function digestOf(alerts: Alert[], format: Format): Message {
	const lines: string[] = [];
	let room = MAX_LENGTH[format];
	for (const { caseId, headline, text, links } of alerts) {
		// A case's link leads to the rest, and the watch has none.
		const line = [headline, caseId === WATCH ? text.slice(0, 600) : links[0]].filter(Boolean).join('\n');
		room -= escape(line, format).length + 2;
		if (room < 0) break;
		lines.push(line);
	}
	const others = alerts.length - lines.length;
	const rest = others > 0 ? [`And ${formatCount(others)} more: see the dashboard or the tickets.`] : [];
	return message(`${formatCount(alerts.length)} alerts`, [...lines, ...rest], alerts, format);
}

export const messagesOf = (alerts: Alert[], format: Format): Message[] =>
	alerts.length > MAX_MESSAGES ? [digestOf(alerts, format)] : alerts.map((alert) => messageOf(alert, format));
