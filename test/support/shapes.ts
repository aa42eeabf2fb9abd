/*
 * Made-up leaks, one for each way in which a record can be put together. `expected` is a model-labelled reading of
 * `record`, `others` are changes that make another leak of it, and `later` are changes that do not.
 * Every secret holds "Marked", or is listed.
 */

const SHA1 = '5f1c0de7a2b94c38d6e0f1a2b3c4d5e6f7a8b9c0';
const ANN = 'ann@example.com';

export const CREDENTIAL_SHAPES = {
	'a breach row with the mail domain and a shared ID': {
		record: {
			id: 7,
			email: ANN,
			domain: 'example.com',
			credential: 'Marked-1',
			passwords_used: ['Marked-1', 'Marked-2'],
			breach_name: 'Quilt Forum',
			breach_date: '2024-11-05',
			discovery_date: '2025-01-02 08:00:00',
			score: 3,
		},
		expected: {
			account: ANN,
			site: null,
			source: 'Quilt Forum',
			leakedOn: '2024-11-05',
			foundOn: '2025-01-02',
			signals: ['plaintext'],
		},
		others: [{ email: 'bob@example.com' }, { breach_name: 'Kite Shop' }, { credential: 'Marked-3' }],
		later: {
			score: 9,
			passwords_used: ['Marked-4', 'Marked-1', 'Marked-2'],
			updated_at: '2025-06-01',
			newField: 'x',
		},
	},
	'a flat stealer row with prefixed names': {
		record: {
			document_id: 'd-1',
			log_id: 'f00dfeed',
			username: 'NORD\\ann',
			password: 'Marked-1',
			target_url: 'vpn.example.com/login',
			target_domain: 'example.com',
			user_hostname: 'LT-7',
			user_os: 'Windows 11',
			user_sys_domain: 'nord.example',
			infected_machine_id: 'm-42',
			infected_time: '2025-02-01T10:00:00Z',
			ip_addresses: ['192.0.2.7'],
			feed_publish_date: '2025-02-03T00:00:00Z',
		},
		expected: {
			account: 'NORD\\ann',
			site: 'vpn.example.com',
			device: 'LT-7',
			leakedOn: '2025-02-01',
			foundOn: '2025-02-03',
			signals: ['plaintext', 'malware'],
		},
		others: [
			{ infected_machine_id: 'm-43' },
			{ infected_time: '2025-03-01T10:00:00Z' },
			{ target_url: 'vpn.example.com/admin' },
		],
		later: { sighting: 4 },
	},
	'a log with many logins, of which the first is not ours': {
		record: {
			stealer: 'LOG-00AA11BB22CC',
			stealerFamily: 'Vidar',
			dateUploaded: '2025-02-03T00:00:00Z',
			systemInfo: { computerName: 'LT-7', userName: 'annb', osVersion: '10.0' },
			passwords: [
				{ origin_url: 'https://games.example/in', login: 'queen', password: 'Marked-1', browser: 'Edge' },
				{ origin_url: 'https://sso.example.com/', login: ANN, password: 'Marked-2' },
			],
			cookies: [
				{ name: 'sid', domain: '.ads.example', value: 'Marked-3', expires: 1_900_000_000, secure: true },
			],
		},
		expected: {
			account: ANN,
			site: 'sso.example.com',
			device: 'LT-7',
			malware: 'Vidar',
			foundOn: '2025-02-03',
			logins: [
				{ account: 'queen', site: 'games.example' },
				{ account: ANN, site: 'sso.example.com' },
			],
			signals: ['plaintext', 'malware', 'session'],
		},
		harmless: ['sid', '.ads.example', 'Edge', 'annb'],
		others: [{ systemInfo: { computerName: 'LT-8' } }],
		later: { cookies: [] },
	},
	'deeply wrapped, beside a C2 address and the place where it was found': {
		record: {
			uid: 'u-1',
			data: {
				c2: { url: 'http://panel.example/gate', ip: '192.0.2.9' },
				source_url: 'https://forum.example/t/1',
				credential_login: ANN,
				credential_domain: 'example.com',
				accessed_url: 'https://hr.example.com/a',
				password: { password_plain: 'Marked-1', strength: 'weak', complexity: { length: 8 }, id: 'Marked-2' },
				credential_sets: [{ name: 'Spring Logs' }],
				info_stealer: {
					malware_family: 'Lumma',
					infection_timestamp: 1_738_404_000_000,
					pc_name: 'LT-7',
					computer_username: 'annb',
				},
			},
			activity: { first: 1_738_576_800_000, last: 1_738_576_800_000 },
		},
		expected: {
			account: ANN,
			site: 'hr.example.com',
			device: 'LT-7',
			malware: 'Lumma',
			source: 'Spring Logs',
			leakedOn: '2025-02-01',
			foundOn: '2025-02-03',
			signals: ['plaintext', 'malware'],
		},
		harmless: ['weak'],
		later: { activity: { first: 1_738_576_800_000, last: 1_748_576_800_000 } },
	},
	'a password in clear under `hash`': {
		record: {
			id: 9,
			identity_name: ANN,
			hash: 'Marked-1',
			hash_type: 'plain',
			imported_at: '2025-02-03T00:00:00+01:00',
			source: { id: 'combo_9', name: 'Combo 9', breached_at: null, leaked_at: '2025-01-20' },
		},
		expected: {
			account: ANN,
			source: 'Combo 9',
			leakedOn: '2025-01-20',
			foundOn: '2025-02-02',
			signals: ['plaintext'],
		},
	},
	'a hash under `password`, with a flag for whether it was cracked': {
		record: {
			Email: ANN,
			Password: SHA1,
			cracked: 'no',
			Salt: 'Marked-1',
			Title: 'Quilt Forum',
			BreachDate: '5 Nov 2024',
			AddedDate: '02.01.2025',
			IsStealerLog: false,
			DataClasses: ['Email addresses'],
		},
		expected: {
			account: ANN,
			source: 'Quilt Forum',
			leakedOn: '2024-11-05',
			foundOn: '2025-01-02',
			signals: ['hashed'],
		},
		secrets: [SHA1],
		harmless: ['Email addresses'],
		others: [{ Password: SHA1.replace('5', '6') }],
		later: { ModifiedDate: '2025-06-01', PwnCount: 12 },
	},
	'a password that the service masked': {
		record: { email: ANN, password: 'Ma*****-1', passwordless: 0, db_name: 'Quilt Forum', added: 20_250_302 },
		expected: { account: ANN, source: 'Quilt Forum', foundOn: '2025-03-02', signals: [] },
		others: [{ password: 'Zo*****-9' }],
	},
	'values in lists and in objects': {
		record: {
			email: [ANN],
			password: ['Marked-1', 'Marked-2'],
			site: { value: 'Shop.Example.org' },
			leak: { name: { value: 'Kite Shop' } },
			created: { $date: '2025-03-02T00:00:00Z' },
		},
		expected: {
			account: ANN,
			site: 'shop.example.org',
			source: 'Kite Shop',
			foundOn: '2025-03-02',
			logins: null,
			signals: ['plaintext'],
		},
	},
	'a list of keys and values': {
		record: {
			attributes: [
				{ key: 'Login', value: ANN },
				{ key: 'Password', value: 'Marked-1' },
				{ key: 'URL', value: 'https://sso.example.com/' },
				{ key: 'Bot ID', value: 'B-77' },
				{ key: 'Other', value: 'bob@example.com:Marked-2' },
			],
			'@timestamp': 1_740_909_600,
		},
		expected: {
			account: ANN,
			site: 'sso.example.com',
			device: 'B-77',
			foundOn: '2025-03-02',
			signals: ['plaintext', 'malware'],
		},
		harmless: ['Bot ID'],
	},
	'a combo line': {
		record: {
			line: 'https://sso.example.com:8443/in:annb:Marked:1',
			filename: 'mix-9.txt',
			indexed: '2025/03/02',
		},
		expected: {
			account: 'annb',
			site: 'sso.example.com',
			source: 'mix-9.txt',
			foundOn: '2025-03-02',
			signals: ['plaintext'],
		},
		others: [{ line: 'https://sso.example.com:8443/in:annb:Marked:2' }],
	},
	'the text of a stealer’s file': {
		record: {
			content: `SOFT: Edge\nURL: https://sso.example.com/\nUSER: ${ANN}\nPASS: Marked-1\n`,
			source: 'RedLine logs, March',
		},
		expected: {
			account: ANN,
			site: 'sso.example.com',
			malware: 'RedLine',
			signals: ['plaintext', 'malware'],
		},
	},
	'a line that repeats the account': {
		record: { username: 'annb', data: 'annb:Marked-1', hostname: 'LT-7', device: 'unknown' },
		expected: { account: 'annb', site: null, device: 'LT-7', signals: ['plaintext'] },
	},
	'a cookie as the record': {
		record: {
			id: 'log-1',
			host_key: '.sso.example.com',
			name: 'ticket',
			value: 'Marked-1',
			hwid: 'HW-9',
			first_crawled_at: '2025-03-02',
		},
		expected: {
			account: null,
			site: 'sso.example.com',
			device: 'HW-9',
			foundOn: '2025-03-02',
			signals: ['malware', 'session'],
		},
		harmless: ['ticket'],
		others: [{ name: 'refresh' }, { value: 'Marked-2' }],
		later: { last_crawled_at: '2025-06-01' },
	},
	'a raw header, and a line of a cookie file': {
		record: {
			login: ANN,
			header: 'Set-Cookie: sid=Marked-1; Path=/',
			extra: '.example.com\tTRUE\t/\tFALSE\t0\tsid\tMarked-2',
		},
		expected: { account: ANN, signals: ['session'] },
	},
	'a typed secret, and a link to the leak': {
		record: {
			attributes: {
				login: 'annb',
				svc: 'hr.example.com',
				'first-seen': '2025-03-02T00:00:00Z',
				posted_at: '2025-02-20',
			},
			found: { data_type: 'password', data: 'Marked-1' },
			leak: { title: 'Dump 9', url: 'http://market.example/9', occurred_at: '2025-02-01' },
		},
		expected: {
			account: 'annb',
			site: 'hr.example.com',
			source: 'Dump 9',
			foundOn: '2025-03-02',
			leakedOn: '2025-02-01',
			signals: ['plaintext'],
		},
	},
	'cryptic names': {
		record: {
			u: ANN,
			pw: 'Marked-1',
			lnk: 'https://sso.example.com/',
			box: 'LT-7',
			d1: '20250302',
			d2: '20250201',
			fam: 'Vidar',
			n: 1,
		},
		expected: { account: ANN, site: 'sso.example.com', device: null, signals: ['plaintext'] },
		others: [{ box: 'LT-8' }],
		later: { n: 2, sv: 'high', d1: '20250601' },
	},
};

const NUMBER = '4111111111111111';
const NOT_LUHN = '4111110000001112';

export const CARD_SHAPES = {
	'a number that fails the Luhn check, under a vague name': {
		record: {
			id: 1,
			content: { number: NOT_LUHN, expiration_date: '2029-06-30' },
			created: '2025-03-02T10:00:00Z',
			status: 'open',
		},
		expected: { bin: '411111', last4: '1112', expiresOn: '2029-06', foundOn: '2025-03-02', signals: [] },
		secrets: [NOT_LUHN],
		others: [{ content: { number: '4111119999991112', expiration_date: '2029-06-30' } }],
		later: { status: 'closed' },
	},
	'month and year apart, and the code as a number': {
		record: { cc_num: NUMBER, expMonth: 3, expYear: 29, cc_code: 9173, cc_bin: '41111111', shop: 'Drop 9' },
		expected: {
			bin: '411111',
			last4: '1111',
			expiresOn: '2029-03',
			source: 'Drop 9',
			signals: ['securityCode'],
		},
		secrets: ['41111111', '"9173"', ':9173'],
		others: [{ shop: 'Drop 10' }, { cc_code: null }],
	},
	'track data behind a masked number': {
		record: {
			cardInfo: { number: '411111XXXXXX1111', dump: `;${NUMBER}=28112010000052900000?`, system: 'VISA' },
			baseName: 'BASE-A',
		},
		expected: { last4: '1111', expiresOn: '2028-11', source: 'BASE-A', signals: ['securityCode'] },
		secrets: [NUMBER, '2010000052900000'],
		harmless: ['VISA'],
	},
	'a typed value': {
		record: {
			type: 'Creditcard',
			value: NOT_LUHN,
			leaks: [{ name: 'Ferry Orders', breach_date: '2025-01-09' }],
		},
		expected: { last4: '1112', expiresOn: null, source: 'Ferry Orders', leakedOn: '2025-01-09' },
		secrets: [NOT_LUHN],
	},
	'a line': {
		record: { data: `${NOT_LUHN}|07|2030|917` },
		expected: { last4: '1112', expiresOn: '2030-07', signals: ['securityCode'] },
		secrets: [NOT_LUHN, '|917'],
	},
	'a short number beside its BIN': {
		record: { pan: '4222222222222', bin: '42222222', valid_thru: '2904', code: '917' },
		expected: { bin: null, last4: '2222', expiresOn: '2029-04', signals: ['securityCode'] },
		secrets: ['422222', '"917"'],
	},
	'the ends of a number alone': {
		record: { first6: '411111', last_four: '0042', expires: 'Apr 2029', cvv: '***' },
		expected: { bin: '411111', last4: '0042', expiresOn: '2029-04', signals: [] },
		others: [{ last_four: '0043' }],
	},
};

export const SHAPES = [
	...Object.entries(CREDENTIAL_SHAPES).map(([name, shape]) => ({ name, kind: 'credential', ...shape })),
	...Object.entries(CARD_SHAPES).map(([name, shape]) => ({ name, kind: 'card', ...shape })),
];
