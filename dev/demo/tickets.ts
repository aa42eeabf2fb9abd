import type { Ticket } from '../stand-ins/ticket-system';
import type { Jira } from '../stand-ins/jira';

export interface Change extends Ticket {
	number: number;
	change: 'opened' | 'closed' | 'reopened';
}

/** A new ticket in full, and of an old one its latest comment. */
function format({ number, change, priority, title, description, comments }: Change): string {
	const text = change === 'closed' ? (comments.at(-1) ?? '') : change === 'opened' ? description : '';
	const lines = `${title}\n\n${text}`.trim().split('\n');
	return [
		'',
		`┌ Ticket ${number} ${change}: ${priority}`,
		...lines.map((line) => `│ ${line}`.trimEnd()),
		'└',
	].join('\n');
}

/** Prints what happens in the Jira stand-in from now on, and adds it to the list that it returns. */
export function follow(jira: Jira): Change[] {
	const changes: Change[] = [];
	const wasOpen: boolean[] = [];
	setInterval(() => {
		for (const [index, ticket] of jira.tickets().entries()) {
			if (wasOpen[index] === ticket.isOpen) continue;
			const change = index >= wasOpen.length ? 'opened' : ticket.isOpen ? 'reopened' : 'closed';
			const latest: Change = { ...ticket, number: index + 1, change };
			wasOpen[index] = ticket.isOpen;
			changes.push(latest);
			console.log(format(latest));
		}
	}, 100);
	return changes;
}
