import { markup } from '../../../../nodes/ThreatIntel/core/html';
import { htmlReply, type Reply } from '../reply';
import { brand, documentOf } from './layout';
import { section } from './parts';

/** A page that shows nothing of the tenant. */
export interface Message {
	status: number;
	message: string;
	cure: string;
}

export const MESSAGES = {
	usedCode: {
		status: 401,
		message: 'This sign-in has been used, or is too old',
		cure: 'It works once, and for a minute.',
	},
	endedVisit: {
		status: 401,
		message: 'Your visit has ended, so nothing was recorded',
		cure: 'Sign in again, and you will find the form as you filled it in.',
	},
	noVisit: {
		status: 401,
		message: 'You are not signed in, so nothing was recorded',
		cure: 'Sign in, and fill in the form again.',
	},
	signedOut: {
		status: 200,
		message: 'You have left the dashboard',
		cure: 'On a shared computer, sign out of n8n too.',
	},
	otherSite: {
		status: 403,
		message: 'This form came from another site, so nothing was recorded',
		cure: "Use the dashboard's own pages.",
	},
	unknownForm: {
		status: 400,
		message: 'The dashboard does not know this form, so nothing was recorded',
		cure: 'Go back, reload the page and send it again.',
	},
	largeForm: {
		status: 413,
		message: 'The form is too large, so nothing was recorded',
		cure: 'Go back, and shorten its text.',
	},
	longAddress: { status: 414, message: 'The address is too long', cure: 'Go back, and shorten the search.' },
	noDatabase: {
		status: 503,
		message: 'The dashboard cannot use its database',
		cure: "A new tenant needs its Watch Trigger published first. Otherwise the workflow's owner finds the reason in its latest execution, or in n8n's log. If you sent a form, check whether it was recorded.",
	},
} satisfies Record<string, Message>;

interface Extras {
	signIn?: string;
	back?: string;
	/** Its text is shown, so that it is not lost. */
	form?: URLSearchParams;
}

export function messageReply({ status, message, cure }: Message, { signIn, back, form }: Extras = {}): Reply {
	const typed = form?.get('text');
	const body = markup`<main>${brand()}<h1>${message}</h1><p>${cure}</p>
		<div class="buttons">${signIn && markup`<a href="${signIn}">Sign in</a>`}${back && markup`<a href="${back}">Back to the page</a>`}</div>
		${typed && section('What you typed', markup`<p class="lines">${typed}</p>`)}</main>`;
	return htmlReply(status, documentOf(message, body));
}
