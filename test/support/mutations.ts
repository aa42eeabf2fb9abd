import { Random } from '../../dev/sandbox/random';
import { RECORDS } from './findings';
import { SHAPES } from './shapes';

/* Seeded records of every kind: known shapes, with fields dropped, added, repeated and nested. */

const NAMES =
	`id uuid cardid cveid email Email username login user account password pwd credential hash secret token
	cookies session url site host hostname domain subdomain ip port protocol type status name title value line raw note data
	source breach_name breach_date log_date infected_at created_at date timestamp computer_name hwid bot device malware os
	severity risk score role victim_type cardnumber pan bin last4 expiry exp_month cvv nameoncard bank_name bank_account
	account_number iban filename path sha256 domainid description password_type passwordless browser colour x`.split(
		/\s+/,
	);

const VALUES = [
	...['ann@example.com', 'Boss+shop@Example.com', 'CORP\\ann@example.com', 'CORP\\ann', 'ann@bücher.example'],
	...[
		'bob@mail.example',
		'ann',
		'UNKNOWN',
		'[NOT_SAVED]',
		'*none*',
		'N/A',
		'',
		null,
		true,
		'********',
		'P***d',
	],
	...['Marked#1234', 'admin123', 'abc', ' spaced ', 'ab'.repeat(16), '$2y$12$6bb78c24c6d12c7ce794c30f57'],
	...[
		'https://sso.example.com/in',
		'https://a.example/?token=Marked12345',
		'vpn.example.com',
		'VPN.example.com.',
	],
	...[
		'bücher.example',
		'192.0.2.7',
		'2001:db8::1',
		'https://[2001:db8::1]:8443/',
		'LT-7',
		'USER-PC',
		'{AB12-CD34}',
	],
	...[
		'vpn.example.com:8443:ann:Marked',
		'https://a.example/in:ann:Marked',
		'ann@example.com:Marked',
		'ann:Marked',
	],
	...['URL: a.example\nUSER: ann\nPASS: Marked', 'Stealer log', 'Lumma', 'employee', 'customer', 'plaintext'],
	...[
		'2026-03-01',
		'2026-03-01T10:00:00Z',
		'2026-03',
		'2.3.2025',
		1_740_910_500,
		0,
		7,
		443,
		9.8,
		917,
		'05/29',
	],
	...[
		'4111111111111111',
		'4111 1111 1111 1112',
		'411111XXXXXX1111',
		'378282246310005',
		'4222222222222',
		'41111170',
	],
	...['4111111111111111|12|27|987', 'DE89370400440532013000', 'High', 'Important', 'none', 'closed', 'tcp'],
];

const OVERRIDES = [
	{ id: ['email'] },
	{ secrets: ['source', 'x'], shown: ['note'] },
	{ account: 'x', password: 'colour' },
	{ subject: 'name', time: 'date', severity: 'type' },
	{ device: 'host', host: 'url', name: 'title' },
];

export function* mutations(count, seed = 1, more = []) {
	const random = new Random(seed);
	const pick = (list) => list[random.below(list.length)];
	const some = (most, make) => Array.from({ length: random.below(most + 1) }, make);
	const objectOf = (depth) => Object.fromEntries(some(4, () => [pick(NAMES), valueOf(depth)]));
	const valueOf = (depth) => {
		const sort = depth < 2 ? random.below(12) : 2;
		if (sort === 0) return objectOf(depth + 1);
		return sort === 1 ? some(3, () => (random.below(3) ? objectOf(depth + 1) : pick(VALUES))) : pick(VALUES);
	};
	const plain = Object.entries(RECORDS).map(([kind, record]) => ({ kind, record }));
	for (let made = 0; made < count; made++) {
		const { kind, record } = pick(random.below(2) ? plain : [...SHAPES, ...more]);
		const kept = Object.entries(record).filter(() => random.below(5) > 0);
		const changed = kept.map(([name, value]) => [name, random.below(8) ? value : pick(VALUES)]);
		const overrides = random.below(6) ? {} : pick(OVERRIDES);
		yield { kind, record: { ...Object.fromEntries(changed), ...objectOf(0) }, overrides };
	}
}
