import { identifyingPathsIn } from '../../nodes/ThreatIntel/records/ids';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { outputOf, RECORDS } from '../support/findings';

const parse = (kind, record, options = {}) =>
	new ParsedRecord(kind, record, { domain: 'example.com', ...options });
const LEAK = { email: 'a@example.com', url: 'https://sso.example.com/in', password: 'Marked-1' };

const idsOf = (record) => {
	const { id, subject, group } = outputOf('credential', record);
	return [id, subject.id, group.id];
};

test.each([
	['the login', (secret) => ({ username: secret, password: secret })],
	['the address', (secret) => ({ email: `${secret}@a.example`, credential: `${secret}@a.example` })],
	[
		'the login beside an address',
		(secret) => ({ email: 'a@example.com', username: secret, password: secret }),
	],
	['the login of a line', (secret) => ({ line: `${secret}:${secret}` })],
	['the device', (secret) => ({ ...LEAK, computer_name: secret, password: secret })],
	['the ID', (secret) => ({ ...LEAK, id: secret, password: secret })],
])('no ID depends on a password that is also %s, and yet another one is another record', (_, recordWith) => {
	const [one, other] = [recordWith('admin123'), recordWith('root4567')];
	expect(idsOf(one)).toEqual(idsOf(other));
	const keyOf = (record) => parse('credential', record).key;
	expect(keyOf(one)).not.toBe(keyOf(other));
});

test('an override of an ID or a fact changes keys, and no other does', () => {
	const overrides = { id: ['ref'], device: 'box', time: 't', shown: ['x'] };
	expect(identifyingPathsIn(overrides)).toEqual(['ref', 'device box']);
});

describe('a leak', () => {
	test('is the same in other spellings, and with new fields', () => {
		const other = {
			URL: LEAK.url,
			Email_Address: 'A@Example.com',
			passwd: LEAK.password,
			tags: ['x'],
			colour: 'red',
			created_at: '2026-01-01',
		};
		expect(parse('credential', other)).toMatchObject({
			key: parse('credential', LEAK).key,
			findingId: parse('credential', LEAK).findingId,
		});
	});

	test('with an ID of its own, has its secret in neither key nor ID', () => {
		expect(parse('credential', { id: 1, ...LEAK }).key).not.toContain('Marked');
		expect(parse('card', RECORDS.card).key).not.toContain(RECORDS.card.cardnumber);
	});

	test.each([
		[{ id: 1, ...LEAK }, { password: 'Marked-2' }],
		[{ email: LEAK.email, clear: 'Marked-1' }, { clear: 'Marked-2' }],
		[{ id: 1, whoever: 'ann' }, { whoever: 'bob' }],
		[{ ...LEAK, ip: '192.0.2.1' }, { ip: '192.0.2.2' }],
		[{ ...LEAK, password: '123' }, { password: '456' }],
	])('%j is another with %j', (record, change) => {
		expect(parse('credential', { ...record, ...change }).key).not.toBe(parse('credential', record).key);
	});

	test('is not folded into another document with the same ID', () => {
		expect(parse('document', { id: 1, filename: 'a' }).key).not.toBe(
			parse('document', { id: 1, filename: 'b' }).key,
		);
	});
});

describe('exposure', () => {
	const SCANNED = ['vulnerability', 'port', 'host', 'subdomain'];

	test.each(SCANNED)(
		'a %s is itself whatever its row’s and its domain’s IDs, and another in another domain',
		(kind) => {
			const { key, findingId } = parse(kind, RECORDS[kind]);
			expect(
				parse(kind, { ...RECORDS[kind], id: 99, domainid: 7, severity: 'low', ip: '192.0.2.99' }),
			).toMatchObject({ key, findingId });
			expect(parse(kind, RECORDS[kind], { domain: 'example.org' }).key).not.toBe(key);
		},
	);

	test.each([
		['vulnerability', { name: 'Other' }],
		['vulnerability', { type: 'dns' }],
		['vulnerability', { host: 'mail.example.com' }],
		['port', { protocol: 'udp' }],
		['port', { port: 22 }],
		['host', { port: 8443 }],
	])('a %s is another with %j', (kind, change) => {
		expect(parse(kind, { ...RECORDS[kind], ...change }).key).not.toBe(parse(kind, RECORDS[kind]).key);
	});

	test.each([
		['Closed', false],
		['filtered', false],
		['open|filtered', true],
		[null, true],
	])('a port whose status is %s is a finding: %s', (status, isFinding) => {
		expect(parse('port', { ...RECORDS.port, status }).isFinding).toBe(isFinding);
	});

	test.each([
		...[...SCANNED, 'cve'].map((kind) => [kind, RECORDS[kind], {}]),
		['vulnerability', { id: 1, severity: 'high' }, {}],
		[
			'vulnerability',
			{ asset: { host: 'a.example.com' }, name: 'Open at /?token=Marked', password: 'Marked' },
			{},
		],
		['port', { at: { h: 'a.example.com', p: 3389 } }, { host: 'at.h', port: 'at.p' }],
		['cve', { description: 'Long '.repeat(100), score: 9.1 }, {}],
	])('the outline of the %s %j stands for it', (kind, record, overrides) => {
		const { outline, key } = parse(kind, record, { overrides });
		const gist = (fields) => {
			const { id, title, priority, severity, group, subject, details } = outputOf(kind, fields, {
				overrides,
			});
			return { id, title, priority, severity, group, subject, details };
		};
		expect(gist(outline)).toEqual(gist(record));
		expect(parse(kind, outline, { overrides }).key).toBe(key);
		expect(JSON.stringify(outline)).not.toContain('Marked');
	});
});

describe('old news', () => {
	const isOldNews = (kind, seen, record) => {
		const { keys, mayBeOldNews } = parse(kind, record).claims;
		return mayBeOldNews && keys.every((key) => parse(kind, seen).claims.keys.includes(key));
	};
	const STOLEN = {
		id: 1,
		...LEAK,
		computer_name: 'LT-7',
		malware: 'Vidar',
		infected_at: '2026-01-01T10:00:00Z',
	};

	test.each([
		['a re-index', { ...STOLEN, id: 2, created_at: '2026-06-01' }, true],
		[
			'a combo list without the site',
			{ email: 'A@example.com', password: LEAK.password, source: 'Mix', breach_date: '2026-05-01' },
			true,
		],
		[
			'a line with another page of the site',
			{ line: 'https://sso.example.com/x:a@example.com:Marked-1' },
			true,
		],
		['another password', { ...STOLEN, password: 'Marked-1 ' }, false],
		['a second password beside the first', { ...STOLEN, password: ['Marked-1', 'Marked-2'] }, false],
		['a second account', { ...STOLEN, email: [LEAK.email, 'b@example.com'] }, false],
		['another site', { ...STOLEN, url: 'https://vpn.example.com' }, false],
		['another device', { ...STOLEN, computer_name: 'LT-8' }, false],
		['a later infection', { ...STOLEN, infected_at: '2026-02-01' }, false],
		['a session', { ...STOLEN, cookies: [{ name: 'sid', value: 'Marked-2' }] }, false],
	])('after a stolen login, %s: %s', (_, record, isOld) => {
		expect(isOldNews('credential', STOLEN, record)).toBe(isOld);
	});

	test.each([['Ma****-1'], ['[REDACTED]'], [''], [null], ['N/A']])(
		'a login with the password %j is never old news',
		(password) => {
			expect(parse('credential', { ...LEAK, password }).claims.mayBeOldNews).toBe(false);
		},
	);

	test('a login costs three keys at most', () => {
		expect(
			parse('credential', { ...STOLEN, password_plain: LEAK.password, hash: 'ab'.repeat(16) }).claims.keys,
		).toHaveLength(3);
	});

	test.each([
		[{ cardid: 'c-2', cardnumber: '4111 1111 1111 1111', expirydate: '2026-05' }, true],
		[{ expirydate: '05/29' }, false],
		[{ cvv: '917' }, false],
		[{ cardnumber: '411111******1111' }, false],
	])('after a card, the same with %j: %s', (change, isOld) => {
		expect(isOldNews('card', RECORDS.card, { ...RECORDS.card, ...change })).toBe(isOld);
	});
});
