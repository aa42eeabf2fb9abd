import { MAX_VALUES } from '../../nodes/ThreatIntel/records/read/shorten';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { SEVERITIES } from '../../nodes/ThreatIntel/records/severity';
import { releasedRankOf } from '../../nodes/ThreatIntel/trigger/state/releasedKeys';
import { NOW, outputOf, outputsOf, RECORDS } from '../support/findings';

const HIDDEN = '********';
const ANN = { email: 'ann@example.com' };
const parse = (kind, record) => new ParsedRecord(kind, record, { domain: 'example.com' });

test.each(['[NOT_SAVED]', '*none*', '(empty)', '<unknown>', 'NOT_SAVED', '[N/A]', '--null--', 'No password'])(
	'%s is no password',
	(password) => {
		for (const record of [{ ...ANN, password }, { line: `https://a.example:ann@example.com:${password}` }]) {
			const finding = outputOf('credential', record, { fingerprintSecret: 'secret' });
			expect(finding).toMatchObject({ signals: [], priority: 'P3', details: { account: ANN.email } });
			expect(finding.record).not.toHaveProperty('passwordFingerprint');
			expect(parse('credential', record).claims.mayBeOldNews).toBe(false);
		}
	},
);

test('a placeholder names no device, malware or session', () => {
	const record = {
		...ANN,
		computer_name: '[unknown]',
		hwid: '*none*',
		malware: '(none)',
		cookies: '[empty]',
	};
	expect(outputOf('credential', record)).toMatchObject({
		details: { device: null, malware: null },
		signals: [],
	});
});

test.each(['nopassword', 'missing', 'none123', '[Marked]', 'none*'])('%s is a password', (password) => {
	expect(outputOf('credential', { ...ANN, password }).signals).toEqual(['plaintext']);
});

test.each([
	['line', 'vpn.example.com:8443:jdoe:Marked', 'jdoe', 'vpn.example.com'],
	['note', 'vpn.example.com:8443/in:jdoe:Marked:2', 'jdoe', 'vpn.example.com'],
	['raw', '192.0.2.7:3389:CORP\\jdoe:Marked', 'CORP\\jdoe', '192.0.2.7'],
	['line', 'vpn.example.com|8443|jdoe|Marked', 'jdoe', 'vpn.example.com'],
	['line', 'vpn.example.com:8443:10042:Marked', '10042', 'vpn.example.com'],
	['data', '[2001:db8::1]:8443:jdoe:Marked', 'jdoe', '[2001:db8::1]'],
	['line', 'https://[2001:db8::1]/in:jdoe:Marked', 'jdoe', '[2001:db8::1]'],
	['note', 'bücher.example:anna@bücher.example:Marked', 'anna@bücher.example', 'bücher.example'],
])('the %s %s is a login of %s on %s', (name, text, account, site) => {
	const finding = outputOf('credential', { [name]: text });
	expect(finding).toMatchObject({ details: { account, site }, signals: ['plaintext'] });
	expect(JSON.stringify(finding)).not.toContain('Marked');
});

test.each(['https://[2001:db8::1]/', '[2001:db8::1]:443', '2001:db8::1'])(
	'%s is a site and no login',
	(url) => {
		expect(outputOf('credential', { username: 'jdoe', url })).toMatchObject({
			details: { account: 'jdoe', site: '[2001:db8::1]' },
			signals: [],
		});
	},
);

test.each([
	['cve', { score: 0 }, 'unknown', 'P3'],
	['cve', { score: '0.0', severity: '' }, 'unknown', 'P3'],
	['cve', { score: 0, severity: 'None' }, 'info', 'P4'],
	['vulnerability', { severity: 'Important' }, 'high', 'P2'],
	['vulnerability', { severity: 'Negligible' }, 'info', 'P4'],
	['vulnerability', { severity: 'Very High' }, 'critical', 'P1'],
	['vulnerability', { risk: '4 - High risk' }, 'high', 'P2'],
	['vulnerability', { severity: 'not critical' }, 'unknown', 'P3'],
])('the %s %j is %s, and %s', (kind, record, severity, priority) => {
	expect(outputOf(kind, record)).toMatchObject({ severity, priority });
});

test.each([
	['card', { bank_account: '00123456789' }],
	['card', { bankAccountNumber: 123_456_789 }],
	['card', { account: '12 345 6789' }],
	['card', { account_number: '123456789' }],
	['card', { billing: { IBAN: 'DE00 1234 5678 9', routing_number: '123456789' } }],
	['card', { ssn: '123-45-6789', source: 'Sold with 123-45-6789' }],
	['credential', { bank_account: '123456789' }],
])('a %s hides %j', (kind, fields) => {
	const { record } = outputOf(kind, { ...RECORDS[kind], ...fields });
	expect(JSON.stringify(record)).toContain(HIDDEN);
	expect(JSON.stringify(record).replace(/[ -]/g, '')).not.toContain('123456789');
});

test('a number is still a login, and a card’s own number still its account number', () => {
	expect(outputOf('credential', { account: '123456789' }).details.account).toBe('123456789');
	expect(outputOf('card', { account_number: '4111111111111111' }).subject.name).toBe('411111******1111');
});

test('a card that is only a BIN and last four is named', () => {
	const cards = ['1234', '5678'].map((last4) => ({ bin: '41111170', last4 }));
	expect(outputOf('card', cards[0]).title).toBe('Leaked card: 411111••••••1234');
	const [{ description }] = outputsOf('card', cards, { output: 'group' });
	expect(description).toContain('Cards: 411111••••••1234, 411111••••••5678');
});

test('a group of several banks names them all', () => {
	const cards = ['North', 'South'].map((bank_name, cardid) => ({ ...RECORDS.card, cardid, bank_name }));
	expect(outputsOf('card', cards, { output: 'group' })[0].description).toContain('Banks: North, South');
});

test.each([
	['credential', { log_date: '2026-03-01' }, '2026-03-01'],
	['card', { infected_at: '2026-03-01T10:00:00Z' }, '2026-03-01'],
	['document', { log_date: '2026-03-01' }, '2026-03-01'],
	['credential', { log_date: '2026-03-01', created_at: '2026-04-01' }, '2026-04-01'],
])('the %s %j was observed on %s', (kind, record, day) => {
	expect(outputOf(kind, record).observedAt).toContain(day);
});

describe('a record of too many values', () => {
	const junk = Object.fromEntries(Array.from({ length: MAX_VALUES }, (_, index) => [`user_${index}`, 'x']));
	const cookies = Array.from({ length: MAX_VALUES / 2 }, (_, index) => ({
		name: 'a',
		value: `Marked${index}`,
	}));

	test('is shortened, says so, and keeps its key and ID', () => {
		const huge = { ...junk, ...RECORDS.credential };
		const { id, title, record, description } = outputOf('credential', huge);
		expect(outputOf('credential', RECORDS.credential)).toMatchObject({ id, title });
		expect(record).toMatchObject({ shortened: true, email: RECORDS.credential.email, password: HIDDEN });
		expect(Object.keys(record).length).toBeLessThan(MAX_VALUES);
		expect(description).toContain('Record: shortened, as it has more than 50,000 values');
		expect(parse('credential', huge).key).toBe(parse('credential', RECORDS.credential).key);
	});

	test('loses the end of its longest list alone', () => {
		const logins = ['ann', 'bob'].map((username) => ({ username, password: 'Marked' }));
		const { raw, isShortened } = parse('credential', { cookies, logins, victim: ANN });
		expect([isShortened, raw.record.logins, raw.record.victim]).toEqual([true, logins, ANN]);
		expect(raw.record.cookies).toHaveLength(Math.ceil((MAX_VALUES - 5) / 2));
		expect(parse('credential', { cookies }).isShortened).toBe(false);
	});
});

test('a rating in words that an earlier release did not know was stored as the default', () => {
	const storedFor = (kind, severity) => SEVERITIES[releasedRankOf(parse(kind, { severity }))];
	expect([
		storedFor('vulnerability', 'Important'),
		storedFor('document', 'Important'),
		storedFor('cve', 'High'),
	]).toEqual(['unknown', 'medium', 'high']);
});

test.each([
	['2026-06-15T02:00:00Z', 'UTC', '2026-06-15 (today)'],
	['2026-06-15T02:00:00Z', 'America/New_York', '2026-06-14 (yesterday)'],
	['2026-06-15T02:00:00Z', 'Pacific/Kiritimati', '2026-06-15 (yesterday)'],
	['2026-06-15', 'America/New_York', '2026-06-15 (today)'],
])('%s is, in %s, %s', (time, timeZone, day) => {
	for (const output of ['finding', 'group']) {
		const { description } = outputOf(
			'credential',
			{ created_at: time, leaked_at: time },
			{ output, timeZone },
		);
		expect(description).toContain(`Leaked: ${day}\nObserved: ${day}`);
	}
});

test.each([
	['2026-03-01', true],
	['20260301', true],
	['1 Mar 2026', true],
	['2026-03-01T00:00:00Z', false],
	[1_772_323_200, false],
])('the time %j names only a day: %s', (created_at, isDayOnly) => {
	expect(parse('credential', { created_at }).isDayOnly).toBe(isDayOnly);
});

test('an emission’s ID is the same for the same news, and another for other news or another key', () => {
	const idOf = (change, status = 'new', now = NOW, more = {}) =>
		outputOf('credential', { ...RECORDS.credential, ...change }, { status, context: { now }, ...more })
			.emissionId;
	expect(idOf({})).toMatch(/^[\da-f]{32}$/);
	expect([idOf({ colour: 'red' }, 'new', NOW + 1), idOf({}, 'relisted')]).toEqual([idOf({}), idOf({})]);
	const others = [
		idOf({}),
		idOf({ password: 'Second-1' }),
		idOf({}, 'escalated'),
		idOf({}, 'resolved'),
		idOf({}, 'resolved', NOW + 1),
		idOf({}, 'new', NOW, { keyedHash: () => Buffer.from('another key') }),
	];
	expect(new Set(others).size).toBe(others.length);
});

test('a group counts the logins that the filters left out', () => {
	const { description } = outputOf('credential', RECORDS.credential, {
		output: 'group',
		context: { leftOut: 12 },
	});
	expect(description).toContain('Left out: 12 more logins, by the filters');
});

test('of equal priority and severity, a stolen session speaks for its group', () => {
	const plain = { ...RECORDS.credential, hash: 'ab'.repeat(16) };
	const session = { ...RECORDS.credential, id: 2, password: null, cookies: ['Marked-cookie'] };
	const [{ description }] = outputsOf('credential', [plain, session], { output: 'group' });
	expect(description).toContain("P1, for an employee's login with a stolen session");
});
