import { foundIn } from '../../nodes/ThreatIntel/cases/found';
import { outputOf, RECORDS } from '../support/findings';

/** The trigger's item for a complete record of that kind, with these fields changed. */
export const groupOf = (kind, fields = {}, { status = 'new', ...context } = {}) =>
	outputOf(
		kind,
		{ ...RECORDS[kind], ...fields },
		{ output: 'group', version: 2.1, status, context: { now: Date.now(), ...context } },
	);

/** Its entry in the log. `context` may have `status`, `open`, `target` and `watchlists`. */
export const found = (kind, fields = {}, context = {}) =>
	foundIn(groupOf(kind, fields, context), 'trigger')[0];

/** A P2 leak of one person, in a row without an ID. */
export const password = (name, secret = 'Marked-Secret') => ({
	id: undefined,
	email: `${name}@example.com`,
	password: secret,
	source: 'Combo list',
	computer_name: undefined,
});

export const flawOn = (host, severity = 'High', name = 'Default login') => ({
	host: `${host}.example.com`,
	severity,
	name,
});
