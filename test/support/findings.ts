import { STYLE } from '../../dev/bench/style';
import { atOnce } from '../../nodes/ThreatIntel/core/steps';
import { presentInSteps } from '../../nodes/ThreatIntel/findings/output';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';

export const NOW = Date.UTC(2026, 5, 15, 12);
export const SEEDED = { seed: 20_300_101, numRuns: 300 };

export const organisationOf = (changes = {}) => ({
	domains: new Set(['example.com']),
	executives: new Set(),
	staffSites: new Set(),
	customerSites: new Set(),
	isComplete: true,
	...changes,
});

export function outputsOf(
	kind,
	records,
	{ output = 'finding', overrides = {}, status = 'new', context = {}, ...style } = {},
) {
	const finds = records.map((record) => ({
		record: new ParsedRecord(kind, record, { overrides, domain: 'example.com' }),
		context: {
			status,
			target: 'example.com',
			watchlists: [],
			organisation: organisationOf(),
			now: NOW,
			...context,
		},
	}));
	return atOnce(presentInSteps(output, finds, { ...STYLE, ...style }));
}

export const outputOf = (kind, record, options = {}) => outputsOf(kind, [record], options)[0];

/** A complete record of each kind. */
export const RECORDS = {
	credential: {
		id: 1,
		email: 'test.user@example.com',
		password: 'Marked-Secret',
		url: 'https://sso.example.com/login',
		source: 'Stealer log',
		computer_name: 'LAPTOP-7',
		created_at: '2026-06-10T08:00:00Z',
	},
	card: {
		cardid: 'c-1',
		userid: 'u-1',
		cardnumber: '4111111111111111',
		expirydate: '05/26',
		bank_name: 'Example Bank',
		nameoncard: 'TEST HOLDER',
		brand: 'VISA',
		type: 'CREDIT',
		level: 'GOLD',
		countrycode: 'FR',
		created_at: '2026-06-14T08:00:00Z',
	},
	vulnerability: {
		id: 2,
		domainid: 101,
		host: 'vpn.example.com',
		name: 'Default login',
		severity: 'Critical',
		type: 'http',
		description: 'The stock account works',
	},
	document: {
		id: 3,
		filename: 'payroll 2026',
		path: '/finance',
		email: 'test.user@example.com',
		source: 'Leak site',
		created_at: 1_600_000_000,
	},
	cve: {
		cveid: 'CVE-2099-1',
		description: 'Path traversal',
		score: 7.5,
		weaknessid: 'CWE-22',
		references: [{ url: 'https://advisories.example/1' }],
		created_at: '2026-06-15',
	},
	host: {
		id: 4,
		domainid: 101,
		host: 'vpn.example.com',
		port: 443,
		title: 'Sign in',
		webserver: 'nginx',
		status_code: 200,
	},
	port: {
		id: 5,
		domainid: 101,
		host: 'vpn.example.com',
		ip: '192.0.2.7',
		port: 3389,
		service: 'rdp',
		status: 'open',
		protocol: 'tcp',
		tls: false,
	},
	ransomware: { victim: 'Our Shop', website: 'example.com', group: 'akira', post_url: 'http://a.onion/1' },
	subdomain: { id: 6, domainid: 101, subdomain: 'old.example.com' },
};
