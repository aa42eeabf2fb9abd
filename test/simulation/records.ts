export const MASKED_PASSWORD = '********';

const login = (email, password) => ({
	email,
	password,
	url: 'https://www.example.com/login',
	victim_type: email.endsWith('@example.com') ? 'employee' : 'customer',
});

const LOGINS = {
	id: (serial) => ({ id: serial, ...login(`user${serial}@example.com`, 'Common-1') }),
	fields: (serial) => login(`user${serial}@mail.example`, 'Common-1'),
	secondSecret: (serial) => login('shared@example.com', `Password-${serial}`),
};

const ORIGINS = {
	comboList: () => ({ source: 'Combo list' }),
	stealer: () => ({ source: 'Stealer log', computer_name: null }),
	device: (serial) => ({ source: 'Stealer log', computer_name: `LT-${serial}` }),
	// Only beside another time, or the day of infection would date the row.
	infection: (serial, date) => ({
		...ORIGINS.device(serial),
		infected_at: date === 'none' ? undefined : '2029-11-01',
	}),
	cookies: (serial) => ({ source: 'Stealer log', cookies: [{ name: 'session', value: `cookie-${serial}` }] }),
};

const hostOf = (serial) => `s${serial}s.example.com`;

export const cardNumberOf = (serial) => `411111${String(serial).padStart(10, '0')}`;

export const fileOf = (serial) => ({
	filename: `plan-${serial}.pdf`,
	url: `https://www.files.example/plan-${serial}.pdf?sig=v0`,
	sha256: null,
});

/** Those of exposure hold their serial number where a resolved finding still shows it. Their `id` starts at 1 for each domain. */
const MAKERS = {
	credential: (serial, { identity, origin = 'comboList', date }) =>
		identity === 'nothingKnown'
			? { odd: `row ${serial}` }
			: { ...LOGINS[identity](serial), ...ORIGINS[origin](serial, date) },
	card: (serial, { identity }) => ({
		cardid: identity === 'id' ? `card-${serial}` : undefined,
		cardnumber: cardNumberOf(serial),
		expirydate: '05/39',
		source: 'Forum',
	}),
	document: (serial, { identity }) => ({
		id: identity === 'id' ? serial : undefined,
		...fileOf(serial),
		source: 'Forum',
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

export const makeFields = (kind, serial, batch, id) => MAKERS[kind](serial, batch, id);

export const serialOf = (record) =>
	record.serial ?? Number(/(?:"s|CVE-2099-)(\d+)/.exec(JSON.stringify(record))[1]);

export const idFieldOf = (kind) => (kind === 'card' ? 'cardid' : 'id');

export const secretOf = ({ password, cardnumber }) => password ?? cardnumber;

export const hasClearSecret = (record) => secretOf(record)?.includes('*') === false;

export const isExposure = (kind) => !['credential', 'card', 'document'].includes(kind);

/** Whether one record can stand in the lists of two targets. A scanner's finding belongs to its domain. */
export const isShareable = (kind) => kind === 'cve' || !isExposure(kind);
