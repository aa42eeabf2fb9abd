import { outputOf, RECORDS } from '../../../test/support/findings';
import { digestOf } from '../../src/digest';
import { toFound } from '../../src/store/found';

/** All hashes of one API key begin alike. */
const KEY_TAG = 'abcdef';

/**
 * What the watch records for a complete record of that kind, with these fields changed. `context` may have `status`,
 * `open`, `target`, `watchlists` and `hardwareId`.
 */
export function found(kind, fields = {}, { status = 'new', hardwareId = undefined, ...context } = {}) {
	const record = { ...RECORDS[kind], ...fields };
	const finding = outputOf(kind, record, { version: 2.1, status, context: { now: Date.now(), ...context } });
	const passwordId = record.password && `${KEY_TAG}${digestOf(record.email, record.password)}`;
	return toFound(finding, { open: context.open, passwordId, hardwareId });
}

/** The fields of a P2 leak of one person. */
export const password = (name, secret = 'Marked-Secret') => ({
	id: undefined,
	email: `${name}@example.com`,
	password: secret,
	source: 'Combo list',
	computer_name: undefined,
});

/** The fields of a P1 leak from an infected device. */
export const infection = (name, device = 'LAPTOP-7', site = 'sso') => ({
	id: undefined,
	email: `${name}@example.com`,
	url: `https://${site}.example.com/login`,
	computer_name: device,
});

/** The fields of a P2 card of the BIN 411111. */
export const card = (serial) => ({
	cardid: `c-${serial}`,
	cardnumber: `411111${String(serial).padStart(10, '0')}`,
	expirydate: '05/39',
});

export const flawOn = (host, severity = 'High', name = 'Default login') => ({
	host: `${host}.example.com`,
	severity,
	name,
});
