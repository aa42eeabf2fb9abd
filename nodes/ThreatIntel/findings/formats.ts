import { formatCount } from '../core/limits';

const MAX_DESCRIPTION_LENGTH = 2900;

/** What a description says. The values are already inert, and the rest is our own words. */
export interface Description {
	summary: string;
	facts: Array<{ label: string; value: string }>;
	/** Each has its first values, and the number of all. */
	lists: Array<{ label: string; values: string[]; total: number }>;
	nextSteps: string[];
}

interface Format {
	fact(label: string, value: string): string;
	heading(text: string): string;
	step(text: string, number: number): string;
}

/** The brackets of a defanged address are the only markup that an inert value can hold. */
const escapeBrackets = (value: string) => value.replace(/[[\]]/g, '\\$&');
const numbered = (text: string, number: number) => `${number}. ${text}`;

const FORMATS = {
	plain: { fact: (label, value) => `${label}: ${value}`, heading: (text) => `${text}:`, step: numbered },
	markdown: {
		fact: (label, value) => `- **${label}:** ${escapeBrackets(value)}`,
		heading: (text) => `**${text}**\n`,
		step: numbered,
	},
	jira: {
		fact: (label, value) => `* *${label}:* ${escapeBrackets(value)}`,
		heading: (text) => `h3. ${text}`,
		step: (text) => `# ${text}`,
	},
	slack: { fact: (label, value) => `*${label}:* ${value}`, heading: (text) => `*${text}*`, step: numbered },
} satisfies Record<string, Format>;

export type TextFormat = keyof typeof FORMATS;

export const TEXT_FORMATS = Object.keys(FORMATS) as TextFormat[];

/** As many whole values as fit, and the number of the others. */
function listLine(
	{ label, values, total }: Description['lists'][number],
	room: number,
	format: Format,
): string {
	const lineOf = (shown: number) => {
		const leftOut = formatCount(total - shown);
		const rest = shown > 0 ? `and ${leftOut} more` : `${leftOut}, not shown`;
		return format.fact(label, (shown === total ? values : [...values.slice(0, shown), rest]).join(', '));
	};
	const whole = lineOf(values.length);
	if (whole.length < room) return whole;
	let fits = 0;
	let tooMany = values.length;
	for (let shown; (shown = (fits + tooMany) >> 1) > fits;) {
		if (lineOf(shown).length < room) fits = shown;
		else tooMany = shown;
	}
	return lineOf(fits);
}

/** The lists share the room, and a short one leaves what it does not need to the longer ones. */
function listLines(lists: Description['lists'], room: number, format: Format): string[] {
	const lines: string[] = [];
	lists
		.toSorted((a, b) => a.total - b.total)
		.forEach((list, done) => {
			const line = listLine(list, room / (lists.length - done), format);
			lines[lists.indexOf(list)] = line;
			room -= line.length + 1;
		});
	return lines;
}

/** Enough for a label and a count. */
const MIN_ROOM_OF_LIST = 60;

/** Most findings end in one of a few lists of steps, and can share its text. */
const endings = new Map(TEXT_FORMATS.map((name) => [name, new WeakMap<string[], string>()]));

function endingOf(nextSteps: string[], textFormat: TextFormat): string {
	let ending = endings.get(textFormat)?.get(nextSteps);
	if (ending) return ending;
	const { heading, step }: Format = FORMATS[textFormat];
	ending = ['', '', heading('Next steps'), ...nextSteps.map((text, index) => step(text, index + 1))].join(
		'\n',
	);
	endings.get(textFormat)?.set(nextSteps, ending);
	return ending;
}

/** Leaves out whole facts that do not fit, since a cut could fall inside markup or take the next steps. */
export function render({ summary, facts, lists, nextSteps }: Description, textFormat: TextFormat): string {
	const format: Format = FORMATS[textFormat];
	const ending = endingOf(nextSteps, textFormat);
	const reserved = lists.length * MIN_ROOM_OF_LIST;
	let room = MAX_DESCRIPTION_LENGTH - summary.length - ending.length - '\n'.length - reserved;
	const lines = [summary, ''];
	for (const { label, value } of facts) {
		const line = format.fact(label, value);
		if (line.length >= room) continue;
		lines.push(line);
		room -= line.length + 1;
	}
	if (lists.length > 0) lines.push(...listLines(lists, room + reserved, format));
	return lines.join('\n') + ending;
}
