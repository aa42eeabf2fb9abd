import { assess } from '../../nodes/ThreatIntel/findings/priority';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { NOW, organisationOf, outputOf, RECORDS } from '../support/findings';

const ORGANISATION = {
	executives: new Set(['chief@example.com']),
	staffSites: new Set(['vpn.example.com', 'corp.idp.example']),
};

const assessed = (kind, record, { isRelisted = false, domain = 'example.com', ...changes } = {}) =>
	assess(new ParsedRecord(kind, record, { domain }), {
		organisation: organisationOf({ ...ORGANISATION, ...changes }),
		now: NOW,
		isRelisted,
	});

const ACCOUNTS = {
	executive: { email: 'chief@example.com' },
	employee: { email: 'clerk@example.com' },
	unknown: { username: 'clerk' },
	customer: { email: 'buyer@mail.example' },
};
const LEAKS = [
	{ cookies: [{ name: 'sid', value: 'c00c1e-4f9c2e7a1b6d' }] },
	{ malware_family: 'Lumma' },
	{ password: 'Marked-Secret' },
	{ password_hash: '5f4dcc3b5aa765d61d8327deb882cf99' },
];

test.each([
	['executive', 'P1 P1 P1 P2', 'P1 P1 P1 P1'],
	['employee', 'P1 P1 P2 P3', 'P1 P1 P1 P2'],
	['unknown', 'P2 P2 P2 P3', 'P1 P1 P1 P2'],
	['customer', 'P3 P3 P3 P4', 'P2 P2 P2 P3'],
])('%s: a session, malware, a password and a hash rank %s, and %s if critical', (role, usual, critical) => {
	const priorities = (more, options = {}) =>
		LEAKS.map(
			(leak) => assessed('credential', { ...ACCOUNTS[role], ...leak, ...more }, options).priority,
		).join(' ');
	expect(assessed('credential', ACCOUNTS[role]).role).toBe(role);
	expect([priorities({}), priorities({ severity: 'critical' })]).toEqual([usual, critical]);
	expect(priorities({ severity: 'critical' }, { isRelisted: true })).toBe('P4 P4 P4 P4');
});

const card = { cardnumber: '4111111111111111', expirydate: '06/26' };

test.each([
	['card', { ...card, cvv: '737' }, 'P1'],
	['card', card, 'P2'],
	['card', { ...card, severity: 'critical' }, 'P1'],
	['card', { ...card, expirydate: '05/26', cvv: '737', severity: 'critical' }, 'P4'],
	...Object.entries({ critical: 'P1', high: 'P2', medium: 'P3', odd: 'P3', low: 'P4', info: 'P4' }).flatMap(
		([severity, priority]) => ['vulnerability', 'cve'].map((kind) => [kind, { severity }, priority]),
	),
	...[3389, 445, 5900, 23, 5432].map((port) => ['port', { host: 'a.example.com', port }, 'P2']),
	['port', { host: 'a.example.com', port: 443, severity: 'critical' }, 'P4'],
	['document', RECORDS.document, 'P3'],
	['document', { ...RECORDS.document, severity: 'critical' }, 'P2'],
	['host', RECORDS.host, 'P4'],
	['subdomain', RECORDS.subdomain, 'P4'],
])('the %s %j is %s', (kind, record, priority) => {
	expect(assessed(kind, record).priority).toBe(priority);
});

test('the description says why', () => {
	const { description } = outputOf('credential', {
		...ACCOUNTS.employee,
		password: 'Marked-Secret',
		severity: 'critical',
	});
	expect(description).toContain(
		"Priority: P1, for an employee's login with its password in clear, one level up as the service rates it critical\n",
	);
});

test.each([
	[
		'a watched executive whom the service calls an employee',
		{ email: 'Chief@Example.com', victim_type: 'employee' },
		'executive',
	],
	[
		'a bare user name at a staff site',
		{ username: 'clerk', url: 'https://VPN.example.com:8443/in' },
		'employee',
	],
	[
		'a so-called customer under a staff site',
		{ ...ACCOUNTS.customer, victim_type: 'customer', url: 'https://eu.corp.idp.example' },
		'employee',
	],
	[
		'a customer at a look-alike of a staff site',
		{ ...ACCOUNTS.customer, url: 'https://vpn.example.com.evil.example' },
		'customer',
	],
	['an address under a look-alike domain', { email: 'a@notexample.com' }, 'customer'],
	[
		'a device whose second login is to a staff site',
		{
			logins: ['shop.example.com', 'corp.idp.example'].map((host) => ({
				username: 'a@mail.example',
				url: `https://${host}`,
				password: 'Marked-Secret',
			})),
		},
		'employee',
	],
])('%s', (_, record, role) => {
	expect(assessed('credential', record).role).toBe(role);
});

test('while a look-up fails nobody is taken for a customer, and the description admits the doubt', () => {
	const inDoubt = (record) => assessed('credential', record, { isComplete: false });
	expect(Object.values(ACCOUNTS).map(inDoubt)).toMatchObject([
		{ role: 'executive', isCertain: true },
		{ role: 'employee', isCertain: false },
		{ role: 'unknown', isCertain: false },
		{ role: 'unknown', isCertain: false },
	]);
	const context = { organisation: organisationOf({ isComplete: false }) };
	expect(outputOf('credential', ACCOUNTS.employee, { context }).description).toContain('It may be higher');
});

describe('groups', () => {
	const idOf = (kind, record, options = {}) => assessed(kind, record, options).group.id;

	test.each([
		[
			'credential',
			'device',
			'LAPTOP-7',
			{ email: 'b@mail.example', computer_name: 'laptop-7' },
			{ computer_name: 'LAPTOP-8' },
		],
		['card', 'bin', '411111', { cardnumber: '4111110000091111' }, { cardnumber: '5555555555554444' }],
		['vulnerability', 'flaw', 'Default login', { host: 'b.example.com', severity: 'low' }, { name: 'Other' }],
		['cve', 'flaw', 'CVE-2099-1', { score: 9.9 }, { cveid: 'CVE-2099-2' }],
		['port', 'host', 'vpn.example.com', { port: 22 }, { host: 'b.example.com' }],
	])('a %s goes by its %s', (kind, by, name, same, other) => {
		const { group } = assessed(kind, RECORDS[kind]);
		expect(group).toEqual({ id: idOf(kind, { ...RECORDS[kind], id: 99, ...same }), by, name });
		expect(idOf(kind, { ...RECORDS[kind], ...other })).not.toBe(group.id);
	});

	test('never span two domains or two kinds', () => {
		const ids = ['document', 'host', 'subdomain', 'vulnerability'].flatMap((kind) =>
			['example.com', 'example.org'].map((domain) => idOf(kind, RECORDS[kind], { domain })),
		);
		expect(new Set(ids).size).toBe(8);
	});

	test('a CVE is one finding for all domains, and so one group', () => {
		expect(idOf('cve', RECORDS.cve, { domain: 'example.org' })).toBe(idOf('cve', RECORDS.cve));
	});

	test("a login without a device goes by its person, under the subject's ID", () => {
		const { group, subject } = outputOf('credential', ACCOUNTS.employee);
		expect(group).toEqual({ id: subject.id, by: 'person', name: 'clerk@example.com' });
	});

	test('no ID depends on a login that is also the password', () => {
		const [one, other] = ['Marked-Secret', 'Other-Secret'].map((secret) =>
			outputOf('credential', { id: 1, username: secret, password: secret }),
		);
		expect([one.id, one.subject, one.group]).toEqual([other.id, other.subject, other.group]);
		expect(JSON.stringify(one)).not.toMatch(/marked/i);
	});

	test('have the IDs that tickets hold', () => {
		expect(Object.entries(RECORDS).map(([kind, record]) => idOf(kind, record))).toMatchInlineSnapshot(`
		[
		  "67fd27e238e9905b95175f786e45b71a",
		  "d26243d3853f1d8559c13bc5716a1853",
		  "4e2983126fd8c6ced9003ee6f14a325e",
		  "4c9e693259759b323c148b538fde4930",
		  "4c17052381446cbca7d5930f5456e642",
		  "4b4ed07986a3f632c4128d51368b95a5",
		  "1f41f647dced77f10b5915025cc1a0e0",
		  "8ff3c3d1e2eb75e8d4b5d439e1c52171",
		  "eddce6bbeb0e7c88fa30162773416c84",
		]
	`);
	});
});
