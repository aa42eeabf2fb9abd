import { FIELD_NAMES } from '../assumed';
import type { Kind, Role } from './kind';

const RESET = 'Reset the password, here and wherever it was reused.';
const REVOKE = "Revoke the account's sessions and tokens, and require multi-factor authentication.";
const STAFF_STEPS = [
	RESET,
	REVOKE,
	"Check the person's device for an infostealer, or the new password will leak too.",
	'Review the sign-ins since the leak.',
];

const NEXT_STEPS: Record<Role, string[]> = {
	executive: [...STAFF_STEPS, 'Warn the executive and their office of targeted phishing.'],
	employee: STAFF_STEPS,
	customer: [
		'Force a password reset.',
		REVOKE,
		'Review the account for fraud since the leak.',
		'Advise the customer to check their device for malware.',
	],
	unknown: STAFF_STEPS,
};

export const credential: Kind = {
	subject: { type: 'person' },
	defaultSeverity: 'high',
	fingerprint: { field: 'passwordFingerprint' },

	describe({ fields, subject: { name, role = 'unknown' } }) {
		const site = fields.text(...FIELD_NAMES.site);
		const knownRole = role === 'unknown' ? undefined : role;
		return {
			headline: knownRole ? `Leaked ${knownRole} credential` : 'Leaked credential',
			titleParts: [
				[': ', name],
				[' on ', site?.replace(/^[a-z]+:\/\/(?:[^/]*@)?([^/?#:|]+).*/is, '$1')],
			],
			summary: 'A login was found in leaked data. Treat it as known to attackers.',
			facts: [
				['Account', name],
				['Role', knownRole],
				['Service', site],
				['Source', fields.text(...FIELD_NAMES.source)],
				['Device', fields.text(...FIELD_NAMES.device)],
			],
			nextSteps: NEXT_STEPS[role],
		};
	},

	ocsf: {
		class: 'detection',
		attributes({ fields, subject: { name, id } }) {
			const site = fields.text(...FIELD_NAMES.site);
			const isAddress = /^[\w.+-]{1,64}@[a-z\d-]{1,63}\.[a-z\d.-]{1,190}$/i.test(name ?? '');
			const user = { name, uid: id, email_addr: isAddress ? name : undefined };
			return { evidences: [{ user, url: site && { url_string: site } }] };
		},
	},
};
