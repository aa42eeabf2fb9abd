const login = (email, password) => ({
	email,
	password,
	victim_type: email.endsWith('@example.com') ? 'employee' : 'customer',
});

const LOGINS = {
	id: (serial) => ({ id: serial, ...login(`user${serial}@example.com`, 'Common-1') }),
	fields: (serial) => login(`user${serial}@mail.example`, 'Common-1'),
	secondSecret: (serial) => login('shared@example.com', `Password-${serial}`),
	nothingKnown: (serial) => ({ odd: `row ${serial}` }),
};

const hostOf = (serial) => `s${serial}s.example.com`;

/** Those of exposure hold their serial number where a resolved finding still shows it. `id` is the row's ID, which for exposure starts at 1 for each domain. */
const MAKERS = {
	credential: (serial, identity) => LOGINS[identity](serial),
	card: (serial, identity) => ({
		cardid: identity === 'id' ? `card-${serial}` : undefined,
		cardnumber: `411111${String(serial).padStart(10, '0')}`,
		expirydate: '05/39',
	}),
	document: (serial, identity) => ({
		id: identity === 'id' ? serial : undefined,
		filename: `plan-${serial}.pdf`,
	}),
	cve: (serial) => ({ cveid: `CVE-2099-${serial}`, description: 'Path traversal' }),
	vulnerability: (serial, _, id) => ({ id, host: hostOf(serial), name: `Flaw ${serial % 3}`, type: 'http' }),
	host: (serial, _, id) => ({ id, host: hostOf(serial), port: 443 }),
	port: (serial, _, id) => ({
		id,
		host: hostOf(serial),
		port: serial % 2 ? 3389 : 443,
		protocol: 'tcp',
		status: 'open',
	}),
	subdomain: (serial, _, id) => ({ id, subdomain: hostOf(serial) }),
};

export const makeFields = (kind, serial, identity, id) => MAKERS[kind](serial, identity, id);

export const serialOf = (record) =>
	record.serial ?? Number(/(?:"s|CVE-2099-)(\d+)/.exec(JSON.stringify(record))[1]);

export const isExposure = (kind) => !['credential', 'card', 'document'].includes(kind);

/** Whether one record can stand in the lists of two targets. A scanner's finding belongs to its domain. */
export const isShareable = (kind) => kind === 'cve' || !isExposure(kind);
