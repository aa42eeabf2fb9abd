export const STATUSES = ['new', 'escalated', 'relisted', 'resolved', 'reopened'] as const;

export type Status = (typeof STATUSES)[number];

interface Advice {
	summary: string;
	nextSteps: string[];
}

const CONFIRM_FIX = 'Confirm the fix, since a host that is down or blocks the scan looks the same.';

function closingStep(open: number | null | undefined): string {
	if (open === 0) return 'Close the ticket: nothing of this group is open.';
	return open
		? 'Keep the ticket open for the rest.'
		: 'Close the ticket, unless it covers other findings that are still open.';
}

/** How a status opens the title, and what it makes of the advice for a new finding. */
export const STATUS_TEXTS: Record<
	Status,
	{ prefix: string; advise(asNew: Advice, open?: number | null): Advice }
> = {
	new: { prefix: '', advise: (asNew) => asNew },
	escalated: {
		prefix: 'Escalated: ',
		advise: ({ summary, nextSteps }) => ({
			summary: `${summary} Its severity has risen, or new facts make it more urgent.`,
			nextSteps,
		}),
	},
	relisted: {
		prefix: 'Relisted: ',
		advise: ({ nextSteps }) => ({
			summary: 'Old news in a new list: all of this was seen in an earlier leak.',
			nextSteps: ['Check that it was dealt with then. If it was, stop here.', ...nextSteps],
		}),
	},
	resolved: {
		prefix: 'Resolved: ',
		advise: (_, open) => ({
			summary: 'The service no longer lists what is named below.',
			nextSteps: [CONFIRM_FIX, closingStep(open)],
		}),
	},
	reopened: {
		prefix: 'Reopened: ',
		advise: ({ summary, nextSteps }) => ({
			summary: `${summary} This had been resolved, and is back.`,
			nextSteps: [
				'Reopen its ticket, and find what undid the fix, such as a rollback or an old image.',
				...nextSteps,
			],
		}),
	},
};
