import { inert } from '../core/text';
import { render, type TextFormat } from './formats';
import { OUR_WORDS, type Fact, type List, type Text } from './kinds/kind';
import { isUnder } from '../core/hosts';
import type { Organisation } from './organisation';
import type { Assessment } from './priority';
import type { Severity } from '../records/severity';
import { STATUS_TEXTS, type Status } from './status';

/** What the title and description of a finding or a group depend on, besides what its kind has to say. */
export interface Frame extends Pick<Assessment, 'priority' | 'reason' | 'isCertain'> {
	status: Status;
	severity: Severity;
	target: string;
	organisation: Organisation;
	open?: number | null;
	/** Shown after the kind's own. */
	moreFacts: Fact[];
}

const MAX_TITLE_LENGTH = 160;
const MAX_TITLE_PART_LENGTH = 90;
const MAX_FACT_LENGTH = 250;
const MAX_LISTED_LENGTH = 100;
/** More than can fit into a description. */
const MAX_LISTED_VALUES = 500;
const BARE_NAME = /^(?:[a-z\d]+(?:[._+-][a-z\d]+)*@)?(?!www\.)[a-z\d]+(?:(?:\.|-+)[a-z\d]+)+$/i;

const IN_DOUBT = '. It may be higher, as the watchlists could not be read';

/** Your own addresses and host names stay as they are, so that tickets can be searched for them. */
function quote(value: string, maxLength: number, frame: Frame): string {
	const isBare = value.length <= Math.min(maxLength, 80) && value.includes('.') && BARE_NAME.test(value);
	const host = value.slice(value.indexOf('@') + 1);
	const isOwn = isBare && (value === frame.target || isUnder(frame.organisation.domains, host));
	return isOwn ? value : inert(value, maxLength);
}

export function titleOf({ headline, titleParts }: Text, frame: Frame): string {
	let title = STATUS_TEXTS[frame.status].prefix + headline;
	for (const [joint, value] of titleParts) {
		// Each part is cut before it is judged, since half of a harmless name can be someone else's.
		const room = Math.min(MAX_TITLE_PART_LENGTH, MAX_TITLE_LENGTH - title.length - joint.length);
		const part = value && room >= 10 ? quote(value, room, frame) : '';
		if (part) title += joint + part;
	}
	return title;
}

function quoteList([label, all]: List, frame: Frame) {
	const distinct = [...new Set(all)].filter((value): value is string => !!value);
	const values = distinct.slice(0, MAX_LISTED_VALUES).map((value) => quote(value, MAX_LISTED_LENGTH, frame));
	return { label, values: values.filter(Boolean), total: distinct.length };
}

export function descriptionOf(text: Text, frame: Frame, textFormat: TextFormat): string {
	const { priority, reason, isCertain, severity, status } = frame;
	const facts: Array<[string, string]> = [
		['Priority', `${priority}, for ${reason}${isCertain ? '' : IN_DOUBT}`],
	];
	if (severity !== 'unknown') facts.push(['Severity', severity]);
	for (const [label, value, maxLength = MAX_FACT_LENGTH] of [...text.facts, ...frame.moreFacts]) {
		const quoted = value && (maxLength === OUR_WORDS ? value : quote(value, maxLength, frame));
		if (quoted) facts.push([label, quoted]);
	}
	const lists = (text.lists ?? []).map((list) => quoteList(list, frame)).filter(({ total }) => total > 0);
	const { summary, nextSteps } = STATUS_TEXTS[status].advise(text, frame.open);
	return render({ summary, facts, lists, nextSteps }, textFormat);
}
