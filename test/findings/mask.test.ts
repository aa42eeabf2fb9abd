import fc from 'fast-check';
import { createRepeatFinder } from '../../nodes/ThreatIntel/records/mask/repeats';
import { outputOf, SEEDED } from '../support/findings';

const mask = (record, kind = 'credential', options = {}) =>
	outputOf(kind, record, { output: 'record', ...options });
/** Only inside a field that is shown does it matter which part is secret. */
const showing = (...shown) => ({ overrides: { shown } });
const HIDDEN = '********';

test.each([
	...[
		'password',
		'Password',
		'PASSWD',
		'pwd',
		'pass',
		'pass2',
		'user_pass',
		'plainPassword',
		'pass-word',
		'passwords',
		'Passwort',
		'mot_de_passe',
		'contraseña',
	],
	...[
		'password_hash',
		'hash',
		'NTLM',
		'md5',
		'hashed_password',
		'salt',
		'access_token',
		'refreshToken',
		'jwt',
		'api_key',
		'client_secret',
		'privateKey',
	],
	...[
		'cookie',
		'Cookies',
		'session',
		'session_id',
		'authorization',
		'cvv',
		'CVC2',
		'security_code',
		'pin',
		'otp',
		'track2',
	],
])('the field %s is masked, at any depth', (name) => {
	const record = { [name]: 'Marked-1', a: [{ b: { [name]: [918273, 'Marked-2'] } }] };
	expect(mask(record)).toEqual({ [name]: HIDDEN, a: [{ b: { [name]: [HIDDEN, HIDDEN] } }] });
});

test('IDs, times, counts and facts about a secret stay as they are', () => {
	const record = {
		...{
			id: '4111111111111111',
			userid: 2024,
			token_id: 't-2024',
			created_at: '2024-01-01T00:00:00Z',
			seen: 1_700_000_000_004,
			stamp: '20240131120005',
		},
		...{
			password_length: 4,
			passwordStrength: 'weak',
			password_changed_at: '2024-02-02',
			has_password: 'yes',
			cookies_count: 2024,
			hash_type: 'bcrypt',
			total_passwords: 12,
			password_last_set: '2024-03-03',
			cvv: null,
			token: '',
		},
		...{
			passport: 'X1',
			compass: 'N',
			secretary: 'Test',
			shipping: 'DE',
			author: 'Test',
			uuid: '41111111-1111-1111-aaaa-111111111111',
			ports: '80 443 8080 22 3306 25',
		},
	};
	expect(mask({ ...record, password: '2024' }, 'document')).toEqual({ ...record, password: HIDDEN });
});

test.each([
	[
		'a raw line',
		'pa:ss word',
		'https://example.com:8443/in:bob:pa:ss word',
		`https://example.com:8443/in:bob:${HIDDEN}`,
	],
	['glued to other text', 'Marked-1', 'xxMarked-1yy', `xx${HIDDEN}yy`],
	['URL-encoded', 'p@ss w0rd', 'q=p%40ss%20w0rd&r=p%40ss+w0rd', `q=${HIDDEN}&r=${HIDDEN}`],
	['inside JSON', 'a"b\\cdef', '["a\\"b\\\\cdef"]', `["${HIDDEN}"]`],
	['short and alone', 'abc', 'bob abc abcd', `bob ${HIDDEN} abcd`],
	['a number', 123456, 123456, HIDDEN],
	[
		'part of an address, where a gap would give it away',
		'john1985',
		'john1985@example.com',
		'john1985@example.com',
	],
])('a password that another field repeats: %s', (_, password, note, expected) => {
	expect(mask({ note, password }, 'credential', showing('note')).note).toBe(expected);
});

test.each([
	['note', 'https://example.com/in:bob:Marked', `https://example.com/in:bob:${HIDDEN}`],
	['note', 'android://app|bob|Marked', `android://app|bob|${HIDDEN}`],
	['email', 'bob@example.com:Marked 1', `bob@example.com:${HIDDEN}`],
	[
		'note',
		'a@example.com;Marked\nb@example.com;c@example.com',
		`a@example.com;${HIDDEN}\nb@example.com;c@example.com`,
	],
	['url', 'ftp://bob:Marked@example.com:21/x', `ftp://bob:${HIDDEN}@example.com:21/x`],
	['url', 'https://example.com/?token=Marked&a=1', `https://example.com/?token=${HIDDEN}&a=1`],
	['log', 'USER: bob\nPASS: Marked 1\nSOFT: x', `USER: bob\nPASS: ${HIDDEN}\nSOFT: x`],
	['blob', '{"password":"Marked","a":1}', `{"password":"${HIDDEN}","a":1}`],
	['line', 'bob:Marked', `bob:${HIDDEN}`],
	['raw_text', 'bob|Marked\nann;Marked', `bob|${HIDDEN}\nann;${HIDDEN}`],
	['combo', 'bob@example.com,Marked', `bob@example.com,${HIDDEN}`],
	['lines', 'example.com/in:bob:Marked', `example.com/in:bob:${HIDDEN}`],
	['url', 'example.com/in:bob:Marked', `example.com/in:bob:${HIDDEN}`],
	['username', 'bob:Marked', `bob:${HIDDEN}`],
	['note', 'password = Marked', `password = ${HIDDEN}`],
	['blob', '{"pwd": "Mar\\"ked", "cvv":987}', `{"pwd": "${HIDDEN}", "cvv":${HIDDEN}}`],
	['note', '4111111111111111|1227|987', `411111******1111|1227|${HIDDEN}`],
	['filename', 'Top Secret: plan', 'Top Secret: plan'],
	['note', '4111111111111111|12|27|987', `411111******1111|12|27|${HIDDEN}`],
	['url', 'https://example.com:8443/a?t=12:30:45', 'https://example.com:8443/a?t=12:30:45'],
	['value', '2026-01-01T12:30:45Z', '2026-01-01T12:30:45Z'],
])('with no password field, %s: %j', (name, text, expected) => {
	expect(mask({ [name]: text }, 'credential', showing(name))).toEqual({ [name]: expected });
});

test('cookies keep their names and domains, and form fields go by their label', () => {
	const record = {
		cookies: [{ name: 'sid', domain: 'example.com', value: 'Marked-1' }],
		form: [
			{ name: 'passwd', value: 'Marked-2' },
			{ name: 'city', value: 'Lyon' },
		],
	};
	expect(mask(record)).toEqual({
		cookies: [{ name: 'sid', domain: 'example.com', value: HIDDEN }],
		form: [
			{ name: 'passwd', value: HIDDEN },
			{ name: 'city', value: 'Lyon' },
		],
	});
});

test.each([
	[{ cookies: { li_at: 'Marked', auth_status: 'Marked' } }],
	[{ secrets: { service_account: 'Marked' } }],
	[{ inputs: [{ Name: 'password', Value: 'Marked' }] }],
	[{ inputs: [{ name: 'f2', type: 'password', value: 'Marked' }] }],
	[{ inputs: [['password', 'Marked']] }],
	[{ lines: [['ann:Marked1', 'bob:Marked2']] }],
	[{ password: 'Marked99', source: 'Mar\u200bked99', reuse: { Marked99: 2 } }],
])('no secret of %j shows', (record) => {
	expect(JSON.stringify(outputOf('credential', record))).not.toContain('Marked');
});

test.each([
	[{ email: 'bob@example.com', cookies: [{ value: 'bob@example.com' }, { value: 'example.com' }] }],
	[{ auth: { email: 'bob@example.com', password: 'Marked' } }],
])('the account and site survive %j', (record) => {
	expect(outputOf('credential', { ...record, url: 'https://sso.example.com' }).title).toContain(
		'bob@example.com on sso.example.com',
	);
});

test('a document and a host keep their hashes, and a CVE its text', () => {
	const hashes = { sha256: 'ab'.repeat(32), md5: '4111111111111111abcdefabcdefabcd' };
	const cve = { description: 'Missing flag on cookie: session. See https://a.example/x:1:2' };
	expect([mask(hashes, 'document'), mask(hashes, 'host'), mask(cve, 'cve')]).toEqual([hashes, hashes, cve]);
});

describe('card numbers', () => {
	test.each([
		['4111 1111 1111 1111', '411111******1111'],
		[4111111111111111, '411111******1111'],
		['4111111111111112', '411111******1112'],
		['378282246310005', '378282*****0005'],
		['4222222222222', '*********2222'],
		['41111111', '********'],
		['411111XXXXXX1111', '411111XXXXXX1111'],
		['4111/1111/1111/1111', HIDDEN],
	])('%j in its own field becomes %s', (cardnumber, expected) => {
		expect(mask({ cardnumber }, 'card').cardnumber).toBe(expected);
	});

	test.each([
		['paid with 5555-5555-5555-4444 12 27', 'paid with 555555******4444 12 27'],
		['ref 12 5555 5555 5555 4444.', 'ref 12 555555******4444.'],
		['pan5555555555554444x', 'pan555555******4444x'],
		['5555\u200b5555\u00a05555 4444', '555555******4444'],
		['3782 822463 10005', '378282*****0005'],
		['own 4111 1111 1111 1112', 'own 411111******1112'],
		['0041111111111111121227', '00411111******11121227'],
	])('%j elsewhere becomes %j', (note, expected) => {
		expect(
			mask({ cardnumber: '4111111111111112', user: { notes: [note] } }, 'card', showing('notes')).user.notes,
		).toEqual([expected]);
	});

	test('are masked as an ID, a field’s name, and in any kind', () => {
		const number = '4111111111111111';
		expect(
			JSON.stringify(outputOf('card', { cardid: number, cardnumber: number, uses: { [number]: 1 } })),
		).not.toContain(number);
		expect(mask({ title: `Receipt ${number}` }, 'host').title).toBe('Receipt 411111******1111');
	});
});

describe('fingerprints', () => {
	const fingerprintSecret = 'example-secret';

	// The vectors of docs/findings.md, made with `openssl dgst -sha256 -hmac`.
	test.each([
		[
			'card',
			{ cardnumber: '4111 1111-1111 1111' },
			'cardFingerprint',
			'be17819d49215318ea4ac1f75b867f583f22c2e4c500429c9d7c61b705083759',
		],
		[
			'credential',
			{ login: { Password: 'correct horse' } },
			'passwordFingerprint',
			'9f94acea8b7176877c13a63608e814dc951c82f50db865d4494b90123b5701b8',
		],
	])('of a %s match the test vector', (kind, record, field, vector) => {
		expect(mask(record, kind, { fingerprintSecret })[field]).toBe(vector);
		expect(mask(record, kind)).not.toHaveProperty(field);
	});

	test.each([
		['card', { cardnumber: '411111******1111' }],
		['credential', { password: 'co*****se' }],
		['credential', { password_hash: 'abc' }],
	])('are absent for the %s %j', (kind, record) => {
		expect(Object.keys(mask(record, kind, { fingerprintSecret }))).toEqual(Object.keys(record));
	});
});

test('no output holds a password, wherever the record repeats it', () => {
	const password = fc.string({ unit: 'grapheme', maxLength: 12 }).map((text) => `Marked${text}9`);
	const field = fc.constantFrom(
		'url',
		'source',
		'username',
		'id',
		'created_at',
		'device',
		'anything',
		'severity',
		'name',
	);
	const property = fc.property(
		password,
		field,
		fc.string(),
		fc.string(),
		fc.constantFrom('record', 'finding', 'ocsf'),
		(secret, name, before, after, output) => {
			const record = { [name]: before + secret + after, nested: [{ pwd: secret }] };
			expect(JSON.stringify(outputOf('credential', record, { output }))).not.toContain('Marked');
		},
	);
	fc.assert(property, SEEDED);
});

test('the search for repeats finds what a plain search finds', () => {
	const word = (minLength, maxLength) =>
		fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength, size: 'max' });
	const covered = (spans) =>
		new Set(spans.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at)));
	const property = fc.property(fc.array(word(6, 9), { maxLength: 20 }), word(0, 80), (secrets, text) => {
		const expected = secrets.flatMap((secret) =>
			[...text].flatMap((_, start) =>
				text.startsWith(secret, start) ? { start, end: start + secret.length } : [],
			),
		);
		expect(covered(createRepeatFinder(secrets)(text))).toEqual(covered(expected));
	});
	fc.assert(property, SEEDED);
});

test('the service’s record is not changed, and a field named __proto__ stays a field', () => {
	const record = JSON.parse('{"password": "Marked", "__proto__": {"token": "Marked"}}');
	expect(JSON.stringify(mask(record))).toBe(`{"password":"${HIDDEN}","__proto__":{"token":"${HIDDEN}"}}`);
	expect(record.password).toBe('Marked');
});
