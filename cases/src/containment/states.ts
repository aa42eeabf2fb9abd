/** Each way in which containment can end for a leaked login, with the words that people read. */
export const OUTCOMES = {
	lesser: 'below the minimum priority',
	notStaff: 'not looked up',
	notFound: 'not found',
	ambiguous: 'ambiguous',
	unreadable: 'unreadable',
	disabled: 'already disabled',
	protected: 'protected',
	passwordNewer: 'password is newer',
	needsPerson: 'needs a person',
	dryRun: 'dry run',
	declined: 'declined',
	declinedBefore: 'declined before',
	unanswered: 'no answer',
	changed: 'changed meanwhile',
	replaced: 'replaced',
	withdrawn: 'withdrawn',
	contained: 'contained',
	sessionsRevoked: 'sessions revoked',
	partly: 'partly contained',
	failed: 'failed',
	undone: 'enabled again',
};

export type Outcome = keyof typeof OUTCOMES;

export const NEED_A_PERSON: Outcome[] = [
	'ambiguous',
	'unreadable',
	'protected',
	'needsPerson',
	'unanswered',
	'partly',
	'failed',
];

/** After these, a login whose finding is still open is looked up again. */
export const JUDGED_AFRESH: Outcome[] = ['changed', 'replaced', 'withdrawn', 'undone'];

/** With other settings, a login that has ended in one of these is looked up again. */
export const DEPEND_ON_SETTINGS: Outcome[] = ['lesser', 'notStaff', 'notFound', 'protected'];

/** The states of a request that has not ended, and those that may follow each. Every other state is an outcome. */
export const TRANSITIONS = {
	waiting: ['answered', 'unanswered', 'replaced', 'withdrawn'],
	// It waits again if its answer is not from one of Contain's current approvers.
	answered: ['waiting', 'declined', 'containing', 'changed', 'unreadable'],
	// The intent to write to the directory is on record, so a run that finds this state reads before it writes.
	containing: ['contained', 'sessionsRevoked', 'partly', 'failed', 'changed', 'unreadable'],
} as const;

export type LiveState = keyof typeof TRANSITIONS;

export type RequestState = (typeof TRANSITIONS)[LiveState][number];

export type RequestEnd = Exclude<RequestState, LiveState>;

export const LIVE_STATES = Object.keys(TRANSITIONS) as LiveState[];

export function mayFollow(from: RequestState, to: RequestState): boolean {
	const table: Partial<Record<RequestState, readonly RequestState[]>> = TRANSITIONS;
	return table[from]?.includes(to) ?? false;
}
