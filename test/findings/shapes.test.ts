import { factPathsOf, suspectPathsOf, unknownPathsOf } from '../../nodes/ThreatIntel/records/provenance';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { parseFieldOverrides } from '../../nodes/ThreatIntel/n8n/overrides';
import { outputOf } from '../support/findings';
import { CREDENTIAL_SHAPES, SHAPES } from '../support/shapes';

const parse = (kind, record, options = {}) => new ParsedRecord(kind, record, { ...options });

function factsOf(kind, record, options = {}) {
	const { details, signals, observedAt } = outputOf(kind, record, { ...options });
	return { ...details, signals, foundOn: observedAt?.slice(0, 10), leakedOn: details.leakedAt?.slice(0, 10) };
}

describe.each(SHAPES)(
	'a $kind: $name',
	({ kind, record, expected, secrets = [], harmless = [], others = [], later = {} }) => {
		test('is read, and no output shows a secret', () => {
			expect(factsOf(kind, record)).toMatchObject(expected);
			const shown = JSON.stringify(
				['record', 'finding', 'group', 'ocsf'].map((output) => outputOf(kind, record, { output })),
			);
			expect(['Marked', ...secrets].filter((secret) => shown.includes(secret))).toEqual([]);
			expect(harmless.filter((value) => !shown.includes(JSON.stringify(value)))).toEqual([]);
		});

		test('is told from other leaks, and stays itself', () => {
			const [first, again] = [
				parse(kind, record),
				parse(kind, { ...later, ...record, ...later }, { domain: 'other.example' }),
			];
			expect([again.key, again.findingId]).toEqual([first.key, first.findingId]);
			const keys = others.map((change) => parse(kind, { ...record, ...change }).key);
			expect(new Set([first.key, ...keys]).size).toBe(others.length + 1);
		});
	},
);

test.each([
	['20250302', '2025-03-02T00:00:00.000Z'],
	['20250302T101500Z', '2025-03-02T10:15:00.000Z'],
	[20_250_302_101_500, '2025-03-02T10:15:00.000Z'],
	['1740910500000000', '2025-03-02T10:15:00.000Z'],
	['2025/03/02 10:15:00', '2025-03-02T10:15:00.000Z'],
	['2.3.2025 9:15', '2025-03-02T09:15:00.000Z'],
	['March 2, 2025', '2025-03-02T00:00:00.000Z'],
	['03/22/2025', '2025-03-22T00:00:00.000Z'],
	['22/03/2025', '2025-03-22T00:00:00.000Z'],
	['02/03/2025', null],
	['20251302', null],
	['2025-02-29T10:00:00Z', null],
])('the time %j is %s', (created_at, observedAt) => {
	expect(outputOf('credential', { created_at }).observedAt).toBe(observedAt);
});

test.each([
	[{ email: 'a@example.com', domain: 'shop.example' }, 'shop.example'],
	[{ email: 'a@example.com', target_domain: 'example.com' }, 'example.com'],
	[{ email: 'a@example.com', email_domain: 'example.com', screenshot_url: 'https://cdn.example/1' }, null],
	[
		{ email: 'a@example.com', cnc: { domain: 'panel.example' }, source: { url: 'https://forum.example' } },
		null,
	],
	[{ url: 'android://abc==@com.example.app/' }, 'com.example.app'],
	[{ url: 'ftp://bob:Marked@files.example:21/x' }, 'files.example'],
	[{ url: 'hxxps[:]//sso[.]example[.]com/' }, 'sso.example.com'],
	[{ service: 'Some Shop' }, null],
])('the site of %j is %s', (record, site) => {
	expect(factsOf('credential', record).site).toBe(site);
});

test.each([
	[{ bot_name: 'Azorult' }, { device: null, malware: 'Azorult' }],
	[
		{ bot: 'RedLine', pc_name: 'LT-7' },
		{ device: 'LT-7', malware: 'RedLine' },
	],
	[{ bot_name: 'LT-7' }, { device: 'LT-7', malware: null }],
	[{ bot_name: 'VIDAR-PC' }, { device: 'VIDAR-PC', malware: null }],
	[{ computer_name: 'Vidar' }, { device: 'Vidar', malware: null }],
	[{ systemid: '6f1c0de7-a2b9-4c38-96e0-f1a2b3c4d5e6' }, { device: null }],
	[{ sys_id: '6f1c0de7a2b94c3896e0f1a2b3c4d5e6' }, { device: null }],
	[{ system: { id: 'm-42' } }, { device: 'm-42' }],
	[{ index_date: '2025-03-02' }, { foundOn: '2025-03-02' }],
	[{ malware: { scanned_at: '2025-03-02' } }, { foundOn: '2025-03-02' }],
	[{ attributes: { 'event-time': '2025-03-02' } }, { foundOn: '2025-03-02' }],
])('%j gives %j', (fields, facts) => {
	expect(factsOf('credential', { email: 'a@example.com', ...fields })).toMatchObject(facts);
});

test('a masked preview beside the logins is no login, and a change of it no new leak', () => {
	const credentials = ['a', 'b'].map((name) => ({ username: `${name}@example.com`, password: 'Marked' }));
	const withPreview = (login) =>
		parse('credential', { top_logins: [login], top_passwords: ['M****d'], credentials });
	const accountsOf = ({ details }) => details.logins.map(({ account }) => account);
	expect(accountsOf(withPreview('a***@example.com'))).toEqual(['a@example.com', 'b@example.com']);
	expect(withPreview('a***@example.com').key).toBe(withPreview('b***@example.com').key);
	expect(accountsOf(withPreview('c@example.com'))).toContain('c@example.com');
});

test('of many logins, the watched address comes first, and an employee’s use of a shop makes no customer', () => {
	const login = (username, type) => ({ username, type, url: 'https://shop.example', password: 'Marked' });
	const record = {
		credentials: [
			login('x@mail.example', 'client'),
			login('a@example.com', 'client'),
			login('b@example.com', 'client'),
		],
	};
	expect(parse('credential', record, { domain: 'b@example.com' }).details.account).toBe('b@example.com');
	expect(outputOf('credential', record).subject).toMatchObject({ name: 'a@example.com', role: 'employee' });
});

test.each([
	[{ port: 3389 }, true],
	[{ port: 15_432, service: 'postgresql' }, true],
	[{ port: 443, service: 'https' }, false],
	[{ port: 3389, status: 'closed' }, false],
])('the port %j gives remote access: %s', (record, isRemote) => {
	expect(parse('port', record).signals).toEqual(isRemote ? ['remoteAccess'] : []);
});

describe('Field Overrides', () => {
	const overridesOf = (kind, typed) => parseFieldOverrides(JSON.stringify({ [kind]: typed }))[kind];

	test('name each fact of a credential, and show its field', () => {
		const { record } = CREDENTIAL_SHAPES['cryptic names'];
		const overrides = overridesOf('credential', {
			device: 'BOX',
			malware: 'fam',
			time: 'd1',
			leakedAt: 'd2',
			shown: 'n',
		});
		expect(factsOf('credential', record, { overrides })).toMatchObject({
			device: 'LT-7',
			malware: 'Vidar',
			foundOn: '2025-03-02',
			leakedOn: '2025-02-01',
			signals: ['plaintext', 'malware'],
		});
		expect(outputOf('credential', record, { overrides }).record).toEqual({
			...record,
			u: '********',
			pw: '********',
			lnk: '********',
		});
	});

	test('lead into lists and labelled values, and name the password', () => {
		const record = {
			rows: [
				{ a: 'ann', b: 'one.example', c: 'Marked-1' },
				{ a: 'bob', b: 'two.example', c: 'Marked-2' },
			],
			more: [{ name: 'x', value: 'Leak 9' }],
		};
		const overrides = overridesOf('credential', {
			logins: 'rows',
			account: 'rows[].a',
			site: 'rows.0.b',
			password: 'rows.c',
			source: 'more.x',
		});
		const logins = [
			{ account: 'ann', site: 'one.example' },
			{ account: 'bob', site: 'two.example' },
		];
		expect(factsOf('credential', record, { overrides })).toMatchObject({
			logins,
			source: 'Leak 9',
			signals: ['plaintext'],
		});
		expect(JSON.stringify(outputOf('credential', record, { overrides }))).not.toContain('Marked');
	});

	test('name the facts of a card and of exposure', () => {
		const card = overridesOf('card', { last4: 'a', expiresOn: 'b' });
		expect(outputOf('card', { a: '4111110000001112', b: '0429' }, { overrides: card })).toMatchObject({
			details: { bin: '411111', last4: '1112', expiresOn: '2029-04' },
			record: { a: '411111******1112' },
		});
		const overrides = overridesOf('vulnerability', { host: 'at.h', port: 'at.p', name: 't' });
		expect(
			parse('vulnerability', { at: { h: 'a.example', p: '80' }, t: 'Flaw' }, { overrides }).details,
		).toEqual({ host: 'a.example', port: 80, name: 'Flaw' });
	});

	test.each([
		[{ shown: ['password', 'x'], secrets: ['x'] }],
		[{ account: 'password', source: 'x', secrets: ['x'] }],
	])('%j shows no secret', (overrides) => {
		const record = { password: 'Marked-1', x: 'marked.example' };
		expect(JSON.stringify(outputOf('credential', record, { overrides }))).not.toMatch(/marked/i);
	});
});

test('a record says where its facts stand, and which fields are unknown', () => {
	const record = {
		who: { email: 'a@example.com' },
		logins: [
			{ url: 'a.example', pwd: 'one' },
			{ url: 'b.example', pwd: 'two' },
		],
		clear: 'Marked-1',
		colour: 'red',
	};
	const parsed = parse('credential', record);
	expect(factPathsOf(parsed)).toMatchObject({
		account: 'who.email',
		site: 'logins.url',
		password: 'logins.pwd',
		logins: 'logins',
	});
	expect(unknownPathsOf(parsed)).toEqual(['clear', 'colour']);
	expect(suspectPathsOf(parsed)).toEqual(['clear']);
});
