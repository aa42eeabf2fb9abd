import type { Role, Signal } from '../../records/facts';

const REVOKE = "Revoke the account's sessions and tokens, and require multi-factor authentication.";
const RESET = 'Reset the password, here and wherever it was reused.';
const CHECK_DEVICE = "Check the person's device for an infostealer, or the new password will leak too.";
const REVIEW = 'Review the sign-ins since the leak.';
const END_CUSTOMER_SESSIONS = "End the customer's sessions, and force a password reset.";
const REVIEW_FRAUD = 'Review the account for fraud since the leak.';

/** The order of the steps matters: a password set on an infected device leaks again, and a session outlives a reset. */
const ADVICE = {
	malware: {
		summary:
			'Malware stole logins from a device. Treat all that was saved or typed on it as known to attackers.',
		staff: [
			'Isolate the device. If it is a private one, stop its use for work.',
			'Revoke all sessions and tokens of its accounts, since a stolen cookie gets past multi-factor authentication.',
			'Reset their passwords from a clean device, those for single sign-on, mail and VPN first.',
			'Review the sign-ins since the infection, and any sign-in factors or mail rules added since.',
			'Reimage the device before it is used again.',
		],
		customer: [
			END_CUSTOMER_SESSIONS,
			REVIEW_FRAUD,
			'Tell the customer to clean their device first, or the new password will leak too.',
		],
	},
	session: {
		summary:
			'A session was found in leaked data. It lets attackers in without a password or a second factor.',
		staff: [REVOKE, CHECK_DEVICE, RESET, REVIEW],
		customer: [END_CUSTOMER_SESSIONS, REVIEW_FRAUD, 'Advise the customer to check their device for malware.'],
	},
	hashed: {
		summary: "A login was found in leaked data, with its password's hash. A weak password is soon cracked.",
		staff: [RESET, 'Require multi-factor authentication.', REVIEW],
		customer: ['Ask the customer to change the password.', REVIEW_FRAUD],
	},
	other: {
		summary: 'A login was found in leaked data. Treat it as known to attackers.',
		staff: [RESET, REVOKE, CHECK_DEVICE, REVIEW],
		customer: [
			'Force a password reset.',
			REVOKE,
			REVIEW_FRAUD,
			'Advise the customer to check their device for malware.',
		],
	},
};

const LAST_STEPS: Partial<Record<Role, string>> = {
	executive: 'Warn the executive and their office of targeted phishing.',
	unknown: "If the account turns out to be a customer's, force a reset and review it for fraud.",
};

export function adviceOn(
	signals: Signal[],
	role: Role = 'unknown',
): { summary: string; nextSteps: string[] } {
	const worst = (['malware', 'session', 'plaintext', 'hashed'] as const).find((one) => signals.includes(one));
	const { summary, staff, customer } = ADVICE[!worst || worst === 'plaintext' ? 'other' : worst];
	const lastStep = LAST_STEPS[role];
	if (role === 'customer') return { summary, nextSteps: customer };
	return { summary, nextSteps: lastStep ? [...staff, lastStep] : staff };
}
