// What the three sub-workflows that file one group have in common.
import { branch, expr, jsonOf, note, route, set, whenCalled, type Fields, type Step } from '../canvas';

export const start = whenCalled('Group');

export const GROUP = jsonOf(start);
export const SETTINGS = jsonOf({ name: 'Settings' });
export const TICKET = jsonOf({ name: 'Compare' });

/** 0 for P1, and 3 for P4. */
export const RANK = `${GROUP}.priority.slice(1) - 1`;

export const settings = (fields: Fields) => set('Settings', fields);

/** The reference stands last and on a line of its own, where outside text can't. */
export const DESCRIPTION = `{{ ${GROUP}.description }}\n\n{{ ${GROUP}.reference }}`;

export const COMMENT = `{{ ${GROUP}.title }}\n\n${DESCRIPTION}`;

/** Code that reads a system's own ticket. */
interface TicketFacts {
	id: string;
	/** `none`, `open`, `closed`, or `final` where it can't be reopened. */
	state: string;
	/** The description and the comments, as a list of texts. */
	texts: string;
	/** Whether it ranks lower than the group. */
	isLower: string;
}

export function describeTicket({ id, state, texts, isLower }: TicketFacts, more: Fields = {}): Step {
	const references = `(${texts}.join('\\n').match(/^Ref \\d{13}-[0-9a-f]{12}$/gm) ?? []).sort()`;
	const fields: Fields = {
		id: expr(id),
		state: expr(state),
		references: ['array', expr(references)],
		isLower: ['boolean', expr(isLower)],
	};
	return set('Ticket', { ...fields, ...more }, { executeOnce: true });
}

/** A retry has the same reference. A second test or day-one run has the same digest, at a later time. */
const IS_FILED = `$json.references?.includes(${GROUP}.reference) || (${GROUP}.status === 'new' && $json.references?.last()?.endsWith(${GROUP}.reference.slice(-12)))`;

/** A late retry must not close a ticket whose findings have come back since. */
const CAN_RESOLVE = `$json.state === 'open' && !$json.references.some(other => other > ${GROUP}.reference)`;

export const compare = set(
	'Compare',
	{ isFiled: ['boolean', expr(`Boolean(${IS_FILED})`)], canResolve: ['boolean', expr(CAN_RESOLVE)] },
	{ keep: true },
);

export const decide = route('What is needed?', {
	Nothing: `$json.isFiled || (${GROUP}.status === 'resolved' && !$json.canResolve)`,
	Comment: `$json.state === 'open'`,
	Reopen: `$json.state === 'closed'`,
	Create: `!['open', 'closed'].includes($json.state)`,
});

export const IS_URGENT_ENOUGH = `!${TICKET}.isLower || ${GROUP}.status === 'resolved'`;

export const isUrgentEnough = branch('Urgent enough?', IS_URGENT_ENOUGH);

export const IS_ALL_RESOLVED = `${GROUP}.open === 0 && ${GROUP}.status === 'resolved' && ${TICKET}.canResolve`;

export function result(create: Step, idField: string): Step {
	const ticket = `$('${create.name}').isExecuted ? ${jsonOf(create)}.${idField} : ${TICKET}.id ?? ''`;
	return set('Result', { group: expr(`${GROUP}.id`), ticket: expr(ticket) });
}

export const referenceNote = (tie: string) =>
	note(
		`### No duplicates\n${tie} ties a ticket to its group. The line "Ref …" that ends each text says what has been filed. Leave both in place, and leave **Retry On Fail** off in the nodes that write.`,
		2,
	);

export function setupNote(system: string, steps: string[]): string {
	return [
		`## File one group in ${system}`,
		'Makes one ticket for a group, comments on it as findings come and go, closes it when none is open, and reopens it when one is back. Other workflows call this one.',
		'',
		'**Fill in**',
		...[...steps, 'In n8n 2, publish it, and again after each change.'].map(
			(step, index) => `${index + 1}. ${step}`,
		),
		'',
		'After a failure, retry the execution of the **calling** workflow, not this one.',
	].join('\n');
}
