import type { Role, Signal } from '../../records/facts';

const REVOKE = "Revoke the account's sessions and tokens, and require multi-factor authentication.";
const RESET = 'Reset the password, here and wherever it was reused.';
const CHECK_DEVICE = "Check the person's device for an infostealer, or the new password will leak too.";
const REVIEW = 'Review the sign-ins since the leak.';
const END_CUSTOMER_SESSIONS = "End the customer's sessions, and force a password reset.";
const REVIEW_FRAUD = 'Review the account for fraud since the leak.';
const WARN_EXECUTIVE = 'Warn the executive and their office of targeted phishing.';
const IF_CUSTOMER = "If the account turns out to be a customer's, force a reset and review it for fraud.";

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

const byRole = ({ summary, staff, customer }: (typeof ADVICE)['other']) => ({
	executive: { summary, nextSteps: [...staff, WARN_EXECUTIVE] },
	employee: { summary, nextSteps: staff },
	customer: { summary, nextSteps: customer },
	unknown: { summary, nextSteps: [...staff, IF_CUSTOMER] },
});

/** The first that a finding has decides. */
const BY_SIGNAL = [
	{ signal: 'malware', advice: byRole(ADVICE.malware) },
	{ signal: 'session', advice: byRole(ADVICE.session) },
	{ signal: 'plaintext', advice: byRole(ADVICE.other) },
	{ signal: 'hashed', advice: byRole(ADVICE.hashed) },
] as const;

export const adviceOn = (
	signals: Signal[],
	role: Role = 'unknown',
): { summary: string; nextSteps: string[] } =>
	(BY_SIGNAL.find(({ signal }) => signals.includes(signal))?.advice ?? byRole(ADVICE.other))[role];
