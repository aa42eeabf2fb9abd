import fc from 'fast-check';
import { maskVictim } from '../../nodes/ThreatIntel/records/mask';
import { outputOf, RECORDS, SEEDED } from '../support/findings';

const HIDDEN = '********';
const mask = (record, kind = 'credential', options = {}) =>
	outputOf(kind, record, { output: 'record', ...options });

test('a secret under any unknown names, at any depth, in lists or as a number, is never shown', () => {
	const invented = fc.stringMatching(/^[a-zA-Z][a-zA-Z_]{4,11}$/).map((name) => `${name}q`);
	const vague = fc.constantFrom('value', 'data', 'text', 'info', 'note', 'key', 'code', 'clear', 'x', '0');
	const known = fc.constantFrom('user', 'source', 'device', 'cookies', 'card', 'email');
	const secret = fc.oneof(
		fc.string({ unit: 'grapheme', maxLength: 12 }).map((text) => `Marked${text}`),
		fc.integer({ min: 91_700_000, max: 91_799_999 }),
		fc.constantFrom('1987-03-21', '19870321', 'marked.example', 'true story'),
	);
	const step = fc.oneof(invented, vague, known, fc.constant('in a list'));
	const property = fc.property(
		fc.array(step, { maxLength: 5 }),
		invented,
		fc.array(fc.oneof(vague, fc.constant('in a list')), { maxLength: 2 }),
		secret,
		fc.constantFrom('credential', 'card'),
		fc.boolean(),
		(above, name, below, value, kind, isAlone) => {
			const hiding = ['extra', ...above, name, ...below].reduceRight(
				(inner, each) => (each === 'in a list' ? [inner] : { [each]: inner }),
				value,
			);
			const record = { ...(!isAlone && RECORDS[kind]), ...hiding };
			const outputs = ['record', 'finding', 'group', 'ocsf'].map((output) =>
				outputOf(kind, record, { output }),
			);
			const shown = JSON.stringify([outputs, maskVictim(record, {})]).replace(/"[\da-f]{32}"/g, '');
			expect(shown).not.toMatch(/marked|917\d{5}|1987|true story/i);
		},
	);
	fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

test('the contract’s card and a plain credential are shown but for their secrets', () => {
	expect(mask(RECORDS.card, 'card')).toEqual({ ...RECORDS.card, cardnumber: '411111******1111' });
	expect(mask(RECORDS.credential)).toEqual({ ...RECORDS.credential, password: HIDDEN });
});

test('of unknown fields, only booleans, null and empty text are shown', () => {
	expect(mask({ a: true, b: null, c: '', d: 0, e: ['x', false] })).toEqual({
		a: true,
		b: null,
		c: '',
		d: HIDDEN,
		e: [HIDDEN, false],
	});
});

test.each([
	['created_at', '2025-03-02'],
	['email_domain', 'example.com'],
	['ip', '192.0.2.1'],
	['password_length', 12],
	['password_type', 'sha256'],
	['password_set', '2025-03-02'],
	['passwords_used', 3],
	['passwordless', 0],
	['severity', 'High'],
	['dump', 'Spring list'],
])('%s is shown as %j, and hidden in a form that does not fit its name', (name, value) => {
	expect(mask({ [name]: value })).toEqual({ [name]: value });
	expect(mask({ [name]: 'bob:Marked#1' })).toEqual({ [name]: HIDDEN });
});

test.each([
	[{ cookies: { id: 'Marked', source: 'Marked', user_id: 'Marked', user: 'Marked', auth_status: 'Marked' } }],
	[{ secrets: { service_account: 'Marked' }, password: { name: 'Marked2', email: 'Marked3' } }],
	[{ paste_content: 'Marked', leak: { data: 'Marked' }, raw_base64: 'Marked' }],
	[{ passwords: { Marked99: 2 }, seen: { 'Marked!x': 1 } }],
	[{ clear: 'Marked!1', source: 'list with Marked!1 in it' }],
	[{ password: 'Marked-1', source: 'Marked-1', computer_name: 'Marked-1' }],
	[{ url: 'https://example.com/reset?t=Marked12345&lang=en' }],
	[{ email: 'a@example.com', x: 'Marked@example.org' }],
	[{ x: 'Marked@example.org', y: 'a@example.com' }],
])('no secret of %j shows', (record) => {
	expect(JSON.stringify(outputOf('credential', record))).not.toContain('Marked');
});

test('a short cookie does not blank out the record’s own words', () => {
	const record = { url: 'https://mail.example.com/', cookies: [{ name: 'app', value: 'mail' }] };
	expect(mask(record)).toEqual({ ...record, cookies: [{ name: 'app', value: HIDDEN }] });
});

test('an account that a cookie or an unknown field repeats is still named', () => {
	const record = {
		login: 'AnnBerg85',
		password: 'Marked-1',
		alias: 'AnnBerg85',
		cookies: [{ name: 'who', value: 'AnnBerg85' }],
	};
	expect(outputOf('credential', record).details.account).toBe('AnnBerg85');
});

test('`shown` takes a name at any depth, or a path with all under it, and still hides repeats', () => {
	const record = { a: { colour: 'red' }, b: { c: { d: 'Marked-1 again', pwd: 'Marked-1' }, e: 1 } };
	expect(mask(record, 'credential', { overrides: { shown: ['Colour', 'b.c'] } })).toEqual({
		a: { colour: 'red' },
		b: { c: { d: `${HIDDEN} again`, pwd: HIDDEN }, e: HIDDEN },
	});
});

test('a victim hides unknown fields, and documents and exposure keep unknown fields', () => {
	const victim = { id: 'u-1', hobby: 'kites', cards: [{ cardnumber: '4111111111111111', cc_code: 917 }] };
	const cards = [{ cardnumber: '411111******1111', cc_code: HIDDEN }];
	expect(maskVictim(victim, {})).toEqual({ ...victim, cards, hobby: HIDDEN });
	expect(maskVictim(victim, { credential: { shown: ['hobby'] } }).hobby).toBe('kites');
	expect(['document', 'host'].map((kind) => mask({ hobby: 'kites' }, kind).hobby)).toEqual([
		'kites',
		'kites',
	]);
});

test.each([
	'passwords_used',
	'last_password_seen',
	'password_set',
	'credential',
	'cookies_seen',
	'cracked',
	'answer',
])('%s is hidden', (name) => {
	expect(mask({ email: 'a@example.com', [name]: 'Marked-1' }, 'credential')[name]).toBe(HIDDEN);
});

test('`passwordless` is shown', () => {
	expect(mask({ passwordless: 0 }, 'credential')).toEqual({ passwordless: 0 });
});
