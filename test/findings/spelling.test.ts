import fc from 'fast-check';
import { organisationOf, outputOf, outputsOf, RECORDS, SEEDED } from '../support/findings';
import { useVirtualSandbox } from '../support/service';

const PUNYCODE = 'xn--bcher-kva.example';
const organisation = organisationOf({
	domains: new Set(['example.com', PUNYCODE]),
	executives: new Set(['boss@example.com', `chef@${PUNYCODE}`, 'cfo+vip@example.com']),
	staffSites: new Set([`vpn.${PUNYCODE}`, '2001:db8::1', 'vpn.example.com']),
});
const optionsOf = (more = {}) => ({ context: { organisation, ...more } });
const findingOf = (record, kind = 'credential') => outputOf(kind, record, optionsOf());
const groupsOf = (records, kind = 'credential') =>
	outputsOf(kind, records, { output: 'group', ...optionsOf() });
const withIds = (records) => records.map((record, id) => ({ id, password: `Marked-${id}`, ...record }));

test.each([
	[{ email: 'anna@bücher.example' }, 'employee'],
	[{ email: 'Anna@shop.BÜCHER.example.' }, 'employee'],
	[{ email: 'anna@bu\u0308cher.example' }, 'employee'],
	[{ email: 'anna@bucher.example' }, 'customer'],
	[{ note: 'anna@bücher.example:Marked' }, 'employee'],
	[{ email: 'chef@bücher.example' }, 'executive'],
	[{ email: 'boss+shop@example.com' }, 'executive'],
	[{ email: 'cfo@example.com' }, 'executive'],
	[{ email: 'boss.shop@example.com' }, 'employee'],
	[{ username: 'CORP\\boss@example.com' }, 'executive'],
	[{ username: 'jdoe', url: 'https://vpn.bücher.example/in' }, 'employee'],
	[{ username: 'jdoe', url: 'https://[2001:0DB8:0::1]:8443/' }, 'employee'],
	[{ username: 'jdoe', host: '2001:db8::1' }, 'employee'],
	[{ username: 'jdoe', host: '2001:db8::2' }, 'unknown'],
	[{ line: 'vpn.example.com:8443:jdoe:Marked' }, 'employee'],
])('%j is an %s', (record, role) => {
	expect(findingOf(record).subject.role).toBe(role);
});

test.each([
	[['boss+shop@example.com', 'boss@example.com', 'BOSS+a+b@Example.com'], 1],
	[['CORP\\jdoe@example.com', 'jdoe@example.com', 'AzureAD\\jdoe+x@example.com'], 1],
	[['anna@bücher.example', `anna@${PUNYCODE}`], 1],
	[['CORP\\jdoe', 'ACME\\jdoe', 'jdoe'], 3],
	[['+15550100@sms.example', '+15550199@sms.example'], 2],
	[['UNKNOWN', 'UNKNOWN', '[NOT_SAVED]', '[NOT_SAVED]', 'N/A', 'N/A'], 6],
])('the logins %j are %i people', (logins, people) => {
	const groups = groupsOf(withIds(logins.map((username) => ({ username }))));
	expect(groups).toHaveLength(people);
	expect(groups.map(({ findings }) => findings[0].subject.id)).toEqual(groups.map(({ id }) => id));
});

test('strangers without a name or an ID are told apart by their time', () => {
	const stranger = (created_at) => ({ login: 'UNKNOWN', password: 'Marked', url: 'a.example', created_at });
	expect(groupsOf(['2026-01-01', '2026-01-02'].map(stranger))).toHaveLength(2);
});

test.each([
	[
		[
			['USER-PC', 'A1'],
			['USER-PC', 'B2'],
		],
		2,
	],
	[
		[
			['USER-PC', '{A1-B2}'],
			['RENAMED', 'a1-b2'],
			[null, 'A1-B2'],
		],
		1,
	],
	[
		[
			['ONE', '00000000-0000'],
			['TWO', '00000000-0000'],
		],
		2,
	],
	[
		[
			['ONE', '[unknown]'],
			['TWO', '[unknown]'],
		],
		2,
	],
	[
		[
			['LT-7', null],
			['lt-7', null],
		],
		1,
	],
])('the names and hardware IDs %j are %i devices', (pairs, devices) => {
	const records = withIds(
		pairs.map(([computer_name, hwid]) => ({ email: 'a@example.com', computer_name, hwid })),
	);
	expect(groupsOf(records).map(({ by }) => by)).toEqual(Array(devices).fill('device'));
});

test.each([
	[['vpn.bücher.example', `VPN.${PUNYCODE}.`], 1],
	[['2001:db8::1', '[2001:0db8:0:0:0:0:0:1]'], 1],
	[['a.example.com', 'b.example.com'], 2],
])('the ports of %j lie on %i hosts', (hosts, count) => {
	expect(
		groupsOf(
			hosts.map((host, port) => ({ host, port: port + 1 })),
			'port',
		),
	).toHaveLength(count);
});

test('respelling a record changes neither its role nor its group', () => {
	const { constantFrom, record, tuple } = fc;
	const person = record({
		name: constantFrom('boss', 'chef', 'anna', "o'neil", 'jörg'),
		domain: constantFrom(
			['example.com'],
			['mail.example'],
			[PUNYCODE, 'bücher.example', 'bu\u0308cher.example'],
		),
		site: constantFrom(
			['shop.example'],
			[`vpn.${PUNYCODE}`, 'vpn.bücher.example'],
			['[2001:db8::1]', '[2001:0db8:0::1]'],
		),
		hwid: constantFrom(undefined, 'ab12-cd34'),
		isInLog: fc.boolean(),
	});
	const spelling = record({
		prefix: constantFrom('', 'CORP\\', 'MicrosoftAccount\\', 'mailto:'),
		tag: constantFrom('', '+shop', '+a+b'),
		dot: constantFrom('', '.'),
		port: constantFrom('', ':8443'),
		variant: fc.nat(5),
		isUpper: fc.boolean(),
		field: constantFrom('email', 'username', 'Login'),
	});
	const resultOf = (
		{ name, domain, site, hwid, isInLog },
		{ prefix, tag, dot, port, variant, isUpper, field },
	) => {
		const spell = (text) => (isUpper ? text.toUpperCase() : text);
		const login = {
			[field]: prefix + spell(`${name}${tag}@${domain[variant % domain.length]}${dot}`),
			url: `https://${spell(site[variant % site.length])}${port}/in`,
			password: 'Marked-1',
		};
		const other = { username: 'other@mail.example', url: 'https://shop.example', password: 'Marked-2' };
		const fields = {
			hwid: hwid && (isUpper ? `{${spell(hwid)}}` : hwid),
			...(isInLog ? { logins: [other, login] } : login),
		};
		const [{ subject, group, priority }] = outputsOf('credential', [fields], optionsOf(2.1));
		return [subject.role, subject.id, group.id, priority];
	};
	const property = fc.property(person, tuple(spelling, spelling), (who, [one, other]) => {
		expect(resultOf(who, one)).toEqual(resultOf(who, other));
	});
	fc.assert(property, SEEDED);
});

test('each of a log’s logins has a role of its own', () => {
	const logins = [
		{ username: 'boss+x@example.com', url: 'shop.example' },
		{ username: 'ann@example.com', url: 'shop.example', type: 'customer' },
		{ username: 'ann', url: 'vpn.example.com' },
		{ username: 'ann@mail.example', url: 'shop.example' },
		{ username: 'ann', url: 'shop.example' },
		{ username: 'bob', url: 'shop.example', type: 'employee' },
	];
	const { details } = findingOf({ victim_type: 'employee', logins });
	expect(details.logins.map(({ role }) => role).join()).toBe(
		'executive,employee,employee,customer,unknown,employee',
	);
});

describe('in both nodes', () => {
	const service = useVirtualSandbox({});
	const bothGive = async (parameters) => {
		const trigger = service.publish({ ...parameters, firstRun: 'emitExisting' });
		const { output } = await service.run({
			resource: 'finding',
			operation: 'getAll',
			returnAll: true,
			...parameters,
		});
		return [await trigger.drain(), output];
	};

	test('an employee at an international domain passes the filters as a P1', async () => {
		service.sandbox.watchlists.watch('domain', { domain: PUNYCODE });
		const log = { email: 'anna@bücher.example', source: 'Stealer log', victim_type: undefined };
		service.sandbox.records.add('credential', PUNYCODE, log);
		const options = { roles: ['employee'], minPriority: 'P1' };
		for (const items of await bothGive({
			events: ['credential'],
			scope: 'custom',
			domains: 'bücher.example',
			output: 'finding',
			options,
		}))
			expect(items).toMatchObject([{ priority: 'P1', subject: { role: 'employee' } }]);
	});

	test('each long BIN has its own group, which shows no more digits for that', async () => {
		const cards = [
			['41111170', '4111117012345678', 'North Bank'],
			['41111185', '411111851234567', 'South Bank'],
		];
		for (const [bin, cardnumber, bank_name] of cards) {
			service.sandbox.watchlists.watch('bin', { bin });
			service.sandbox.records.add('card', bin, { cardnumber, bank_name });
		}
		for (const items of await bothGive({
			events: ['card'],
			scope: 'custom',
			bins: '41111170, 41111185',
			output: 'group',
		})) {
			expect(items.map(({ description }) => /Bank: (.*)/.exec(description)[1]).sort()).toEqual([
				'North Bank',
				'South Bank',
			]);
			expect(new Set(items.map(({ id }) => id)).size).toBe(2);
			expect(JSON.stringify(items)).not.toContain('41111185');
		}
	});
});

test.each([
	['192.0.2.10', '192.000.002.010'],
	['fe80::1', '[fe80::1%25eth0]'],
	['fe80::1', 'fe80::1%eth0.100'],
	['[fe80::1]:443', '[FE80:0::1%eth0]:443'],
])('the host %s is the same finding as %s', (usual, other) => {
	const [one, another] = [usual, other].map((host) => outputOf('host', { ...RECORDS.host, host }));
	expect(another).toMatchObject({ id: one.id, group: { id: one.group.id } });
});
