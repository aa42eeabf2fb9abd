import { entryType } from '../store/entry';
import { OUTCOMES, type Outcome } from './states';

interface About {
	directory: string;
	/** The account's name in the directory, or else the login. */
	account: string;
}

export const CONTAINMENT_ASKED = entryType<About & { requestId: string }>(
	'containmentAsked',
	({ account, directory }) => `Asked whether to contain ${account} in ${directory}`,
);

/** Its actor is the approver. */
export const CONTAINMENT_ANSWERED = entryType<About & { requestId: string; isApproved: boolean }>(
	'containmentAnswered',
	({ account, directory, isApproved }) =>
		`${isApproved ? 'Approved' : 'Declined'} containing ${account} in ${directory}`,
);

export const ANSWER_SET_ASIDE = entryType<About & { answeredBy: string }>(
	'containmentAnswerSetAside',
	({ account, directory, answeredBy }) =>
		`The answer about ${account} does not count, as ${answeredBy} is no approver for ${directory}`,
);

/** The intent, which stands before a write to the directory. */
export const CONTAINMENT_STARTED = entryType<About & { step: string }>(
	'containmentStarted',
	({ account, directory, step }) => `${step} of ${account} in ${directory}`,
);

export const CONTAINMENT_ENDED = entryType<About & { outcome: Outcome }>(
	'containmentEnded',
	({ account, directory, outcome }) => `${account} in ${directory}: ${OUTCOMES[outcome]}`,
);
