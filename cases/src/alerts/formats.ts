import type { TextFormat } from '../../../nodes/ThreatIntel/findings/formats';

interface Format {
	/** That of a case's description. */
	textFormat: TextFormat;
	/** How long a digest may be. Slack cuts a message at 4,000 characters, and Teams refuses one of 28 KB. */
	maxLength: number;
	/** A mail has a subject, and a chat message begins with it. */
	heading?(headline: string): string;
	text(text: string): string;
	link(url: string): string;
	lineBreak: string;
}

const asItIs = (text: string) => text;

const escapeTags = (text: string) =>
	text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const FORMATS = {
	plain: { textFormat: 'plain', maxLength: 50_000, text: asItIs, link: asItIs, lineBreak: '\n' },
	slack: {
		textFormat: 'slack',
		maxLength: 3700,
		heading: (headline) => `*${escapeTags(headline)}*`,
		text: escapeTags,
		link: escapeTags,
		lineBreak: '\n',
	},
	markdown: {
		textFormat: 'markdown',
		maxLength: 8000,
		heading: (headline) => `**${headline}**`,
		text: asItIs,
		link: (url) => `<${url}>`,
		lineBreak: '  \n',
	},
	html: {
		textFormat: 'plain',
		maxLength: 8000,
		heading: (headline) => `<b>${escapeTags(headline)}</b>`,
		text: (text) => escapeTags(text).replaceAll('\n', '<br>'),
		link: (url) => `<a href="${escapeTags(url)}">${escapeTags(url)}</a>`,
		lineBreak: '<br>',
	},
} satisfies Record<string, Format>;

export type MessageFormat = keyof typeof FORMATS;

export const MESSAGE_FORMATS = Object.keys(FORMATS) as MessageFormat[];

export const formatOf = (name: MessageFormat): Format => FORMATS[name];
