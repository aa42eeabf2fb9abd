import { cached, rememberingLast } from '../core/remember';
import { inert } from '../core/text';
import { render, type TextFormat } from './formats';
import { OUR_WORDS, type Fact, type List, type Text } from './kinds/kind';
import { domainOfAddress, isUnder } from '../core/hosts';
import type { Organisation } from './organisation';
import type { Assessment } from './priority';
import type { Severity } from '../records/severity';
import { STATUS_TEXTS, type Status } from './status';

/** What the title and description of a finding or a group depend on, besides what its kind has to say. */
export interface Frame extends Pick<Assessment, 'priority' | 'reason' | 'isCertain'> {
	status: Status;
	severity: Severity;
	target: string;
	organisation: Pick<Organisation, 'domains'>;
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

const isBare = (value: string) => value.length <= 80 && value.includes('.') && BARE_NAME.test(value);

/** A value stands in several texts, and its neighbours repeat it. */
const quoterOf = rememberingLast(({ domains }: Frame['organisation']) =>
	cached((value) =>
		isBare(value) && isUnder(domains, domainOfAddress(value)) ? value : inert(value, Infinity),
	),
);

/** Your own addresses and host names stay as they are, so that tickets can be searched for them. */
function quote(value: string, maxLength: number, { organisation, target }: Frame): string {
	if (value.length > maxLength) return inert(value, maxLength);
	const whole = quoterOf(organisation)(value);
	if (whole === value || (value === target && isBare(value))) return value;
	return whole.length <= maxLength ? whole : inert(value, maxLength);
}

export function titleOf({ headline, titleParts }: Text, frame: Frame): string {
	const parts = [STATUS_TEXTS[frame.status].prefix + headline];
	let left = MAX_TITLE_LENGTH - (parts[0]?.length ?? 0);
	for (const [joint, value] of titleParts) {
		// Each part is cut before it is judged, since half of a harmless name can be someone else's.
		const room = Math.min(MAX_TITLE_PART_LENGTH, left - joint.length);
		const part = value && room >= 10 ? quote(value, room, frame) : '';
		if (!part) continue;
		parts.push(joint, part);
		left -= joint.length + part.length;
	}
	return parts.join('');
}

function quoteList([label, all]: List, frame: Frame) {
	const distinct = all.length > 1 ? new Set(all) : all;
	const list = { label, values: [] as string[], total: 0 };
	for (const value of distinct) {
		const quoted = value && list.total++ < MAX_LISTED_VALUES && quote(value, MAX_LISTED_LENGTH, frame);
		if (quoted) list.values.push(quoted);
	}
	return list;
}

export function descriptionOf(text: Text, frame: Frame, textFormat: TextFormat): string {
	const { priority, reason, isCertain, severity, status } = frame;
	const facts = [{ label: 'Priority', value: `${priority}, for ${reason}${isCertain ? '' : IN_DOUBT}` }];
	if (severity !== 'unknown') facts.push({ label: 'Severity', value: severity });
	const add = ([label, raw, maxLength = MAX_FACT_LENGTH]: Fact) => {
		const value = raw && (maxLength === OUR_WORDS ? raw : quote(raw, maxLength, frame));
		if (value) facts.push({ label, value });
	};
	text.facts.forEach(add);
	frame.moreFacts.forEach(add);
	const lists = text.lists?.map((list) => quoteList(list, frame)).filter(({ total }) => total > 0) ?? [];
	const { summary, nextSteps } = STATUS_TEXTS[status].advise(text, frame.open);
	return render({ summary, facts, lists, nextSteps }, textFormat);
}
