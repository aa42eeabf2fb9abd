import { KIND_NAMES } from '../../nodes/ThreatIntel/core/kinds';
import { TEXT_FORMATS } from '../../nodes/ThreatIntel/findings/formats';
import { outputOf, outputsOf, RECORDS } from '../support/findings';

const groupsOf = (kind, records, options = {}) => outputsOf(kind, records, { output: 'group', ...options });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const onHosts = (count) =>
	many(count, (index) => ({ ...RECORDS.vulnerability, id: index, host: `web-${index}.example.com` }));
const lineOf = (description, label) => description.split('\n').find((line) => line.includes(label));

test('a group has the highest priority, severity and role of its findings, which keep their order', () => {
	const device = { computer_name: 'LAPTOP-7', malware_family: 'Lumma', password: 'Marked-Secret' };
	const records = [
		{ ...device, email: 'buyer@mail.example', url: 'https://shop.example.com', severity: 'high' },
		{ email: 'other@example.com' },
		{ ...device, email: 'clerk@example.com', url: 'https://vpn.example.com', severity: 'low' },
	];
	const findings = outputsOf('credential', records);
	const [infected, other, ...rest] = groupsOf('credential', records);
	expect(infected).toEqual({
		...findings[0].group,
		kind: 'credential',
		status: 'new',
		priority: 'P1',
		severity: 'high',
		title: 'Infected employee device: LAPTOP-7, 2 logins',
		description: expect.stringMatching(
			/Accounts: clerk@example.com, buyer@mail\[.\]example\n[^]*1\. Isolate.*\n2\. Revoke.*\n3\. Reset/,
		),
		count: 2,
		role: 'employee',
		signals: ['plaintext', 'malware'],
		target: 'example.com',
		watchlists: [],
		findings: [findings[0], findings[2]],
	});
	expect([other.by, other.count, rest]).toEqual(['person', 1, []]);
});

test.each([
	[
		'credential',
		{ computer_name: null },
		'Leaked employee credentials: test.user@example.com on sso.example.com',
		'Sites: sso.example.com',
	],
	[
		'card',
		{ expirydate: '05/29', cvv: '737' },
		'1 leaked card under BIN 411111, 1 with security code',
		'Cards with security code: 411111••••••1111 to 2029-05',
	],
	['vulnerability', {}, 'Vulnerability: Default login on vpn.example.com', 'Hosts: vpn.example.com'],
	['document', {}, '1 leaked document: payroll 2026', 'Documents: payroll 2026'],
	['cve', {}, 'Published vulnerability: CVE-2099-1, Path traversal', 'CVSS score: 7.5'],
	['host', {}, '1 exposed host: vpn.example.com on port 443', 'Hosts: vpn.example.com'],
	['port', {}, '1 exposed port on vpn.example.com: 3389/tcp rdp', 'put it behind the VPN'],
	['subdomain', {}, '1 discovered subdomain: old.example.com', 'Subdomains: old.example.com'],
])('the group of a %s reads well', (kind, changes, title, words) => {
	expect(groupsOf(kind, [{ ...RECORDS[kind], ...changes }])).toMatchObject([
		{ title, description: expect.stringContaining(words) },
	]);
});

test.each(KIND_NAMES)('so does that of a %s of which nothing is known', (kind) => {
	const [{ title, description }] = groupsOf(kind, [{}]);
	expect(`${title}\n${description}`).not.toMatch(/undefined|null|NaN|object|: $/m);
});

test.each(TEXT_FORMATS)('as %s, a long list fills the room and counts what it leaves out', (textFormat) => {
	const logins = many(1500, (index) => ({
		...RECORDS.credential,
		id: index,
		email: `a${index}@mail.example`,
		url: `https://s${index}.example.com`,
	}));
	const [{ description }] = groupsOf('credential', logins, { textFormat });
	expect([description.length > 2800, description.length <= 2900, description.includes('Next steps')]).toEqual(
		[true, true, true],
	);
	for (const label of ['Accounts', 'Sites']) {
		const [, shown, leftOut] = /: ?\**(.*), and ([\d,]+) more$/.exec(lineOf(description, label));
		expect(shown.split(', ').length + Number(leftOut.replace(',', ''))).toBe(1500);
	}
});

test('a list that fits is whole', () => {
	const [{ title, description }] = groupsOf('vulnerability', onHosts(60));
	expect(title).toBe('Vulnerability: Default login on 60 hosts of example.com');
	expect(lineOf(description, 'Hosts')).toBe(
		`Hosts: ${onHosts(60)
			.map(({ host }) => host)
			.join(', ')}`,
	);
});

test.each([
	[0, 'Still open: 0', 'Close the ticket: nothing'],
	[58, 'Still open: 58', 'Keep the ticket open'],
	[null, 'Still open: unknown', 'unless it covers'],
])('a resolved group with %s open says what to do with its ticket', (open, ...words) => {
	const [group] = groupsOf('vulnerability', onHosts(2), { status: 'resolved', context: { open } });
	expect(group).toMatchObject({
		open,
		title: 'Resolved: Vulnerability: Default login on 2 hosts of example.com',
		findings: [{ record: null }, { record: null }],
	});
	for (const text of words) expect(group.description).toContain(text);
	expect(group.description).not.toContain('Patch');
});

test.each([
	['vulnerability', 'escalated', 'Escalated: ', 'Its severity has risen'],
	['vulnerability', 'reopened', 'Reopened: ', '1. Reopen its ticket'],
	['vulnerability', 'resolved', 'Resolved: ', '1. Confirm the fix'],
	['card', 'relisted', 'Relisted: ', '1. Check that it was dealt with'],
])('a %s that is %s keeps its IDs, and says so', (kind, status, prefix, words) => {
	const { id, group, title } = outputOf(kind, RECORDS[kind]);
	expect(outputOf(kind, RECORDS[kind], { status })).toMatchObject({
		id,
		group,
		title: prefix + title,
		description: expect.stringContaining(words),
	});
});

test('a plain record says when it is resolved', () => {
	expect(outputOf('port', RECORDS.port, { output: 'record', status: 'resolved' }).status).toBe('resolved');
});

describe('a watched BIN of eight digits', () => {
	const options = (output, target) => ({ output, context: { target } });

	test.each(['378282246310005', '30569309025904', '4222222222222'])(
		'is cut beside the short card %s',
		(cardnumber) => {
			const bin = cardnumber.slice(0, 8);
			for (const output of ['finding', 'group', 'ocsf'])
				expect(JSON.stringify(outputOf('card', { cardnumber }, options(output, bin)))).not.toContain(
					bin.slice(0, 7),
				);
			expect(outputOf('card', { cardnumber }, options('finding', bin)).target).toBe(bin.slice(0, 6));
		},
	);

	test('stays beside sixteen digits, unless the group has a short card too', () => {
		const cards = [RECORDS.card, { cardnumber: '411111111111116' }];
		expect(outputOf('card', RECORDS.card, options('finding', '41111111')).target).toBe('41111111');
		const [{ target, findings }] = outputsOf('card', cards, options('group', '41111111'));
		expect([target, ...findings.map((finding) => finding.target)]).toEqual(['411111', '411111', '411111']);
	});
});
