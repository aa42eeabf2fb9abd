import { KIND_NAMES } from '../../nodes/ThreatIntel/core/kinds';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { outputOf, RECORDS } from '../support/findings';

const idOf = (record, kind = 'credential', overrides = {}) => outputOf(kind, record, { overrides }).id;
const keyOf = (record, kind = 'credential') => new ParsedRecord(kind, record).key;

test.each([
	[
		'credential',
		'high',
		'Leaked employee credential: test.user@example.com on sso.example.com',
		'Observed: 2026-06-10 (5 days ago)',
	],
	[
		'card',
		'high',
		'Leaked card (expired): VISA 411111••••••1111 from Example Bank',
		'Expiry: 05/26 (expired)',
	],
	['vulnerability', 'critical', 'Vulnerability: Default login on vpn.example.com', 'Patch or reconfigure'],
	['document', 'medium', 'Leaked document: payroll 2026', 'Observed: 2020-09-13 (5 years ago)'],
	[
		'cve',
		'high',
		'Published vulnerability: CVE-2099-1, Path traversal',
		'Reference: hxxps[:]//advisories[.]example/1',
	],
	['host', 'info', 'Exposed host: vpn.example.com on port 443', 'Web server: nginx'],
	['port', 'low', 'Exposed port: vpn.example.com on port 3389, rdp', 'TLS: no'],
	['subdomain', 'info', 'Discovered subdomain: old.example.com', 'remove its DNS record'],
])('a %s reads well', (kind, severity, title, words) => {
	expect(outputOf(kind, RECORDS[kind])).toMatchObject({
		kind,
		severity,
		title,
		description: expect.stringContaining(words),
	});
});

test.each(KIND_NAMES)('a %s has the same fields however little is known', (kind) => {
	const odd = (value) => Object.fromEntries(Object.keys(RECORDS[kind]).map((name) => [name, value]));
	for (const record of [RECORDS[kind], {}, odd(null), odd({}), odd([]), odd(''), odd(true)]) {
		const finding = outputOf(kind, record);
		expect(Object.keys(finding)).toEqual([
			'id',
			'emissionId',
			'kind',
			'status',
			'priority',
			'reason',
			'severity',
			'title',
			'description',
			'target',
			'watchlists',
			'subject',
			'group',
			'signals',
			'details',
			'observedAt',
			'record',
		]);
		expect(finding.title + finding.description).not.toMatch(/undefined|null|NaN|object|: $/m);
		expect([finding.id, finding.subject.id].join('')).toMatch(/^[\da-f]{64}$/);
	}
});

test.each([
	[
		'markdown',
		'- **Service:** hxxps\\[:\\]//sso\\[.\\]example\\[.\\]com/login',
		'**Next steps**\n\n1. Isolate',
	],
	['jira', '* *Service:* hxxps\\[:\\]//sso\\[.\\]example\\[.\\]com/login', 'h3. Next steps\n# Isolate'],
	['slack', '*Service:* hxxps[:]//sso[.]example[.]com/login', '*Next steps*\n1. Isolate'],
])('the %s format adds its structure', (textFormat, ...parts) => {
	for (const part of parts)
		expect(outputOf('credential', RECORDS.credential, { textFormat }).description).toContain(part);
});

test.each([
	...['05/26', '5/2026', '0526', '2026-05', '2026-05-31'].map((expiry) => [expiry, true]),
	...['06/26', '2026-06-01', '13/20', 'soon'].map((expiry) => [expiry, false]),
])('in mid-June 2026, a card that expires %s is expired: %s', (expirydate, isExpired) => {
	expect(outputOf('card', { expirydate }).title.includes('expired')).toBe(isExpired);
});

test.each([
	['vulnerability', { severity: ' HIGH ' }, 'high'],
	['vulnerability', { severity: 'None' }, 'info'],
	['vulnerability', { severity: 9.8, score: 9.8 }, 'unknown'],
	['vulnerability', { severity: 'constructor' }, 'unknown'],
	['credential', { Risk_Level: 'Low' }, 'low'],
	['credential', { riskScore: 12 }, 'high'],
	['cve', { base_severity: 'LOW', score: 9 }, 'low'],
	['cve', { score: '9.0' }, 'critical'],
	['cve', { score: 0 }, 'unknown'],
	['cve', { score: null }, 'unknown'],
])('the severity of the %s %j is %s', (kind, record, severity) => {
	expect(outputOf(kind, record).severity).toBe(severity);
});

test.each([
	...[
		'2026-03-01T10:00:00',
		'2026-03-01 10:00:00.000000',
		'2026-03-01T12:00+02',
		'2026-03-01 10:00:00 +0000 UTC',
		1_772_359_200,
		'1772359200000',
		'Sun, 01 Mar 2026 10:00:00 GMT',
	].map((time) => [time, '2026-03-01T10:00:00.000Z']),
	...['03/01/2026', '2026-02-30', '0001-01-01T00:00:00Z', 0, 'yesterday'].map((time) => [time, null]),
])('the time %j is observed at %s', (created_at, observedAt) => {
	expect(outputOf('credential', { created_at, user: { created_at: '2020-01-01' } }).observedAt).toBe(
		observedAt,
	);
});

describe('IDs', () => {
	const leak = { email: 'a@example.com', url: 'https://example.com/in', password: 'First-one-1' };

	test('come from the kind and the record’s own ID, never an owner’s', () => {
		expect(idOf({ id: 7, email: 'a@example.com' })).toBe(idOf({ ID: '7', email: 'a@example.com' }));
		expect(idOf({ id: 7 }, 'host')).not.toBe(idOf({ id: 7 }, 'port'));
		const owned = (email) => ({ userid: 'u', user: { id: 'u' }, email });
		expect(idOf(owned('a@example.com'))).not.toBe(idOf(owned('b@example.com')));
	});

	test.each([
		['a new field', { ...leak, tags: ['x'], created_at: '2026-01-01' }],
		['other spellings', { URL: leak.url, Email_Address: 'A@Example.com', passwd: leak.password }],
	])('without an ID, %s makes no new record', (_, record) => {
		expect([idOf(record), keyOf(record)]).toEqual([idOf(leak), keyOf(leak)]);
	});

	test.each([
		['credential', leak, { password: 'Second-one-2' }],
		['credential', { odd: 'x', password: 'First-one-1' }, { password: 'Second-one-2' }],
		['credential', { email: 'a@example.com', hash: 'aa11aa11' }, { hash: 'bb22bb22' }],
		['credential', { line: 'a@example.com:First-one-1' }, { line: 'a@example.com:Second-one-2' }],
		[
			'credential',
			{ email: 'a@example.com', note: 'a@example.com:First-one-1' },
			{ note: 'a@example.com:Second-one-2' },
		],
		['credential', { ...leak, id: 'a:First-one-1' }, { id: 'a:Second-one-2', password: 'Second-one-2' }],
		['credential', { ...leak, password: '****', password_hash: 'aa11' }, { password_hash: 'bb22' }],
		[
			'credential',
			{ email: leak.email, logins: [{ pwd: 'one' }, { pwd: 'two' }] },
			{ logins: [{ pwd: 'one' }, { pwd: 'six' }] },
		],
		['card', { cardnumber: '4111111111111111' }, { cardnumber: '4111110000091111' }],
	])(
		'no secret enters the ID of the %s %j, and yet another secret is another record',
		(kind, record, change) => {
			expect(idOf({ ...record, ...change }, kind)).toBe(idOf(record, kind));
			expect(keyOf({ ...record, ...change }, kind)).not.toBe(keyOf(record, kind));
		},
	);

	test.each([
		[{ url: leak.url, victim: 'a' }, { victim: 'b' }],
		[{ email: leak.email, domain: 'a.example' }, { domain: 'b.example' }],
		[{ url: leak.url, username: 'root' }, { username: 'admin' }],
	])('%j differs from its neighbour', (record, change) => {
		expect(idOf({ ...record, ...change })).not.toBe(idOf(record));
	});

	test('a wholly unknown record keeps its ID when its fields are reordered or it is re-rated', () => {
		expect(idOf({ a: 1, b: { c: 2, d: 3 }, severity: 'low' })).toBe(
			idOf({ b: { d: 3, c: 2 }, a: 1, severity: 'high' }),
		);
	});
});

test('one person or host has one subject ID, and unnamed subjects share none', () => {
	const subjectId = (kind, record) => outputOf(kind, record).subject.id;
	expect(subjectId('credential', { id: 1, email: 'A@example.com' })).toBe(
		subjectId('credential', { id: 2, line: 'a@example.com:Marked' }),
	);
	expect(subjectId('port', RECORDS.port)).toBe(subjectId('vulnerability', RECORDS.vulnerability));
	expect(subjectId('credential', { id: 1 })).not.toBe(subjectId('credential', { id: 2 }));
});

test('the type of something nested is not the victim’s role', () => {
	expect(outputOf('credential', { email: 'a@example.com', software: { type: 'client' } }).subject.role).toBe(
		'employee',
	);
});

test('overrides name the ID, subject, role, time, severity and further secrets', () => {
	const record = {
		id: 1,
		ref: 'r',
		who: { handle: 'bob' },
		class: 'Customer',
		t: '2026-01-01',
		grade: 'low',
		q: 'Marked',
	};
	const overrides = {
		id: ['ref'],
		subject: 'who.handle',
		role: 'class',
		time: 't',
		severity: 'grade',
		secrets: ['Q'],
	};
	expect(outputOf('credential', record, { overrides })).toMatchObject({
		id: idOf({ ...record, id: 2 }, 'credential', overrides),
		subject: { name: 'bob', role: 'customer' },
		observedAt: '2026-01-01T00:00:00.000Z',
		severity: 'low',
		record: { q: '********' },
	});
});
