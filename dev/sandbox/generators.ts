import type { Fields } from './http';
import type { Random } from './random';

export interface Draft {
	/** Unique among all generated records. */
	serial: number;
	/** A domain; a BIN for cards; a domain or an email address for credentials; a group for ransomware. */
	target: string;
	domainId: number;
	createdAt: string;
	random: Random;
}

const DIGITS = '0123456789';
const PASSWORD_CHARACTERS = 'abcdefghjkmnpqrstuvwxyzABCDEFGHJKMNPQRSTUVWXYZ23456789';
const CARD_LENGTH = 16;
const HOST_LABELS = ['vpn', 'mail', 'portal', 'shop', 'api', 'staging', 'sso', 'files'];
const DOCUMENTATION_NETWORKS = ['192.0.2', '198.51.100', '203.0.113'];
const LEAK_SOURCES = ['Stealer log', 'Combo list', 'Forum dump', 'Paste site'];
const VICTIMS = [
	{ type: 'employee', severity: 'High' },
	{ type: 'employee', severity: 'High' },
	{ type: 'customer', severity: 'Medium' },
	{ type: 'executive', severity: 'Critical' },
];
const VULNERABILITIES = [
	{ name: 'Administration console accepts default credentials', severity: 'critical', type: 'http' },
	{ name: 'Git repository is publicly readable', severity: 'high', type: 'http' },
	{ name: 'Zone transfer is allowed', severity: 'medium', type: 'dns' },
	{ name: 'TLS 1.0 is enabled', severity: 'low', type: 'ssl' },
	{ name: 'Server version is disclosed', severity: 'info', type: 'http' },
];
const WEAKNESSES = [
	{ flaw: 'SQL injection', weaknessid: 'CWE-89', score: 9.8, base_severity: 'CRITICAL' },
	{ flaw: 'Path traversal', weaknessid: 'CWE-22', score: 7.5, base_severity: 'HIGH' },
	{ flaw: 'Cross-site scripting', weaknessid: 'CWE-79', score: 6.1, base_severity: 'MEDIUM' },
];
const SERVICES = [
	{ port: 22, service: 'ssh', tls: false },
	{ port: 443, service: 'https', tls: true },
	{ port: 3389, service: 'rdp', tls: true },
	{ port: 5432, service: 'postgresql', tls: false },
];

function withLuhnDigit(digits: string): string {
	const sum = [...digits].reverse().reduce((total, digit, position) => {
		const value = Number(digit) * (position % 2 === 0 ? 2 : 1);
		return total + (value > 9 ? value - 9 : value);
	}, 0);
	return digits + ((10 - (sum % 10)) % 10);
}

function hostName({ random, serial, target }: Draft): string {
	return `${random.pick(HOST_LABELS)}-${serial}.${target}`;
}

function credential({ serial, target, createdAt, random }: Draft): Fields {
	const victim = random.pick(VICTIMS);
	const domain = target.slice(target.indexOf('@') + 1);
	const mailDomain = victim.type === 'customer' ? 'mail.example' : domain;
	return {
		id: serial,
		email: target.includes('@') ? target : `test.${victim.type}${serial}@${mailDomain}`,
		password: random.text(PASSWORD_CHARACTERS, 12),
		url: `https://${random.pick(HOST_LABELS)}.${domain}/login`,
		source: random.pick(LEAK_SOURCES),
		victim_type: victim.type,
		severity: victim.severity,
		created_at: createdAt,
	};
}

function card({ serial, target, createdAt, random }: Draft): Fields {
	const expiryYear = (new Date(createdAt).getUTCFullYear() + 2 + random.below(3)) % 100;
	return {
		cardid: `card-${serial}`,
		userid: `user-${serial}`,
		cardnumber: withLuhnDigit(target + random.text(DIGITS, CARD_LENGTH - 1 - target.length)),
		expirydate: `${String(1 + random.below(12)).padStart(2, '0')}/${expiryYear}`,
		bank_name: 'Example Bank',
		nameoncard: `TEST HOLDER ${serial}`,
		brand: target.startsWith('4') ? 'VISA' : 'MASTERCARD',
		type: random.pick(['CREDIT', 'DEBIT']),
		level: random.pick(['CLASSIC', 'GOLD', 'BUSINESS']),
		currency: 'EUR',
		countrycode: random.pick(['DE', 'FR', 'NL']),
		created_at: createdAt,
		user: { id: `user-${serial}`, email: `test.holder${serial}@mail.example` },
	};
}

function cve({ serial, createdAt, random }: Draft): Fields {
	const { flaw, ...rating } = random.pick(WEAKNESSES);
	// No real CVE has this year.
	const cveid = `CVE-2099-${10_000 + serial}`;
	const url = `https://advisories.example/${cveid}`;
	return {
		cveid,
		description: `${flaw} in Example Gateway before 4.${random.below(20)} can be reached without signing in.`,
		created_at: createdAt,
		updated_at: createdAt,
		...rating,
		references: [{ cveid, url, author: 'security@vendor.example', tags: ['Vendor Advisory'] }],
	};
}

function ransomware({ serial, target, createdAt, random }: Draft): Fields {
	return {
		id: serial,
		victim: `Test Firm ${serial}`,
		website: `firm-${serial}.example`,
		group: target,
		country: random.pick(['DE', 'FR', 'NL']),
		description: `We hold ${1 + random.below(900)} GB of their files.`,
		// Too short for a real onion address.
		post_url: `http://testleaksite.onion/post/${serial}`,
		created_at: createdAt,
	};
}

const exposureIds = ({ serial, domainId }: Draft) => ({ id: serial, domainid: domainId });

export const generators = {
	credential,
	card,
	cve,
	ransomware,
	document: ({ serial, target, createdAt, random }: Draft): Fields => ({
		id: serial,
		domain: target,
		filename: `${random.pick(['payroll', 'supplier-contracts', 'network-plan'])}-${serial}.pdf`,
		source: random.pick(LEAK_SOURCES),
		created_at: createdAt,
	}),
	vulnerability: (draft: Draft): Fields => ({
		...exposureIds(draft),
		host: hostName(draft),
		...draft.random.pick(VULNERABILITIES),
	}),
	host: (draft: Draft): Fields => ({
		...exposureIds(draft),
		host: hostName(draft),
		port: 443,
		title: draft.random.pick(['Sign in', 'Dashboard', 'Index of /']),
		webserver: draft.random.pick(['nginx', 'Apache', 'Caddy']),
		status_code: draft.random.pick([200, 302, 401]),
	}),
	port: (draft: Draft): Fields => ({
		...exposureIds(draft),
		host: hostName(draft),
		ip: `${draft.random.pick(DOCUMENTATION_NETWORKS)}.${1 + draft.random.below(254)}`,
		...draft.random.pick(SERVICES),
		status: 'open',
		protocol: 'tcp',
	}),
	subdomain: (draft: Draft): Fields => ({ ...exposureIds(draft), subdomain: hostName(draft) }),
};

export type RecordKind = keyof typeof generators;
