import { useSandbox } from '../support/service';

const service = useSandbox();
const ask = async (query) => await service.run({ resource: 'finding', operation: 'lookUp', query });
const answerTo = async (query) => {
	const { output, error } = await ask(query);
	expect([error, output.length]).toEqual([undefined, 1]);
	return output[0];
};
const login = (email, url = 'https://shop.example.com') => ({
	email,
	url,
	source: 'Combo list',
	severity: undefined,
	victim_type: undefined,
});

test.each([
	['Test Clerk <Clerk@Example.com>', 'email', { credential: { P2: 1 } }],
	['clerk@eu.example.com', 'email', { credential: { P2: 1 } }],
	['buyer@mail.example', 'email', { credential: { P3: 1 } }],
	[
		'hxxps://Gate[.]example[.]com:8443/in',
		'host',
		{ credential: { P2: 1 }, port: { P2: 1 }, vulnerability: { P1: 1 } },
	],
	['corp.idp.example', 'host', { credential: { P2: 1 } }],
	['10.20.30[.]40', 'host', { port: { P2: 1 } }],
	['4111 1122', 'bin', { card: { P2: 1 } }],
	['nobody@example.com', 'email', {}],
	['quiet.example.com', 'host', {}],
])('%s is answered as a %s', async (query, type, counts) => {
	const { records } = service.sandbox;
	records.add('credential', 'example.com', login('clerk@example.com', 'https://gate.example.com/in'));
	records.add('credential', 'example.com', login('clerk@eu.example.com', 'https://corp.idp.example'));
	records.add('credential', 'example.com', login('buyer@mail.example', 'https://floodgate.example.com'));
	records.add('port', 'example.com', {
		host: 'gate.example.com',
		ip: '10.20.30.40',
		port: 3389,
		service: 'rdp',
	});
	records.add('vulnerability', 'example.com', { host: 'gate.example.com', severity: 'critical' });
	records.add('card', '411111', { cardnumber: '4111112200000005' });
	const answer = await answerTo(query);
	expect(answer.counts).toEqual(counts);
	expect(answer).toMatchObject({ type, truncated: false, complete: true, total: answer.findings.length });
});

test('a domain gets all kinds, the worst first, and no secret or record', async () => {
	const answer = await answerTo('example.com');
	expect(answer).toMatchObject({
		query: 'example.com',
		type: 'domain',
		total: 43,
		truncated: true,
		complete: true,
	});
	expect(Object.keys(answer.counts)).toHaveLength(7);
	expect(answer.findings[0].priority).toBe('P1');
	expect(answer.findings[0]).not.toHaveProperty('record');
	for (const { password } of service.sandbox.records.list('credential', 'example.com'))
		expect(JSON.stringify(answer)).not.toContain(password);
});

test('the answer stays short when every value is long and most lists fail', async () => {
	const long = 'x"'.repeat(2000);
	service.sandbox.records.addMany('credential', 'example.com', 20, {
		source: long,
		computer_name: long,
		malware_family: long,
		severity: 'critical',
	});
	service.sandbox.faults.inject({ path: /exposure/, type: 'status', status: 403, body: { error: long } });
	const answer = await answerTo('example.com');
	expect(JSON.stringify([answer]).length).toBeLessThanOrEqual(4000);
	expect(answer).toMatchObject({ truncated: true, complete: false });
	expect([answer.findings.length > 0, answer.warnings.at(-1)]).toEqual([
		true,
		'7 more lists were not read whole',
	]);
});

test('a search that takes too long stops, and says so', async () => {
	service.sandbox.settings.pageSize = 5;
	const now = performance.now.bind(performance);
	service.sandbox.settings.beforeAnswer = ({ path }) => {
		if (path.endsWith('/credentials'))
			jest.spyOn(performance, 'now').mockImplementation(() => now() + 31_000);
	};
	expect(await answerTo('quiet.example.com')).toMatchObject({
		complete: false,
		truncated: true,
		warnings: expect.arrayContaining([
			'Leaked Credential of example.com: Only the first 5 records were searched',
		]),
	});
});

test.each(['stranger@mail.example', 'other.example', '999999', '10.0.0.1'])(
	'%s is not watched, which is not "nothing found"',
	async (query) => {
		expect((await ask(query)).error.message).toContain('on none of your watchlists');
	},
);

test.each([/credentials/, /watchlists/])('nor is a failure of %s', async (path) => {
	service.sandbox.faults.inject({ path, type: 'status', status: 403 });
	expect((await ask('nobody@example.com')).error).toBeDefined();
});

test('a long BIN is cut beside a short card', async () => {
	service.sandbox.records.add('card', '411111', { cardnumber: '411111220000004' });
	const answer = await answerTo('41111122');
	expect([answer.total, JSON.stringify(answer).includes('4111112')]).toEqual([1, false]);
});

test.each([
	['4111 1111 1111 1111', 'whole card number'],
	['clerk@', 'not an email address, domain, host or BIN'],
	['a@example.com, b@example.com', 'not an email address, domain, host or BIN'],
	['10.20.30.0/24', 'not an email address, domain, host or BIN'],
	['who leaked?', 'not an email address, domain, host or BIN'],
	[' ', 'is empty'],
])('%j is refused unsent', async (query, words) => {
	expect([(await ask(query)).error.message, service.sent()]).toEqual([expect.stringContaining(words), []]);
});

describe('however it is spelled', () => {
	const add = (...logins) =>
		logins.forEach((fields) => service.sandbox.records.add('credential', 'example.com', fields));
	const totalOf = async (query) => (await answerTo(query)).total;

	test('www.example.com is one host, and not its domain', async () => {
		add(login('clerk@example.com', 'https://www.example.com/in'));
		service.sandbox.records.add('port', 'example.com', { host: 'WWW.example.com', port: 3389 });
		const { query, type, findings, total } = await answerTo('www.example.com');
		expect([query, type, total >= 2, total]).toEqual(['www.example.com', 'host', true, findings.length]);
		for (const { details } of findings) expect(details.host ?? details.site).toMatch(/^www\.example\.com$/i);
	});

	test.each(['2001:db8::1', '2001:0DB8:0:0:0:0:0:1', 'https://[2001:db8::1]:8443/'])(
		'%s finds an IPv6 address however it is written',
		async (query) => {
			const { records } = service.sandbox;
			records.add('port', 'example.com', { host: 'gate.example.com', ip: '2001:db8:0::0:1', port: 22 });
			records.add('port', 'example.com', { host: '2001:DB8::1', port: 3389 });
			records.add('port', 'example.com', { host: '2001:db8::11', port: 3389 });
			add(login('clerk@example.com', 'https://[2001:db8::1]:8443/in'));
			expect(await totalOf(query)).toBe(3);
		},
	);

	test('a person is found under a tag or a Windows prefix, whichever is asked for', async () => {
		const spellings = ['jdoe@example.com', 'JDoe+shop@example.com', 'CORP\\jdoe@example.com'];
		add(...[...spellings, 'jdoe2@example.com', 'jdoe@eu.example.com'].map((account) => login(account)));
		for (const query of spellings) expect(await totalOf(query)).toBe(3);
	});

	test('a Windows login is found only under its own domain', async () => {
		add(login('CORP\\jdoe'), login('ACME\\jdoe'), login('jdoe'));
		expect(await answerTo('corp\\JDoe')).toMatchObject({ type: 'login', total: 1 });
	});

	test('an international name is found in either spelling', async () => {
		const { watchlists, records } = service.sandbox;
		watchlists.watch('domain', 'xn--bcher-kva.example');
		records.add(
			'credential',
			'xn--bcher-kva.example',
			login('anna@bücher.example', 'https://vpn.bücher.example'),
		);
		records.add('credential', 'xn--bcher-kva.example', login('anna@xn--bcher-kva.example'));
		records.add('port', 'xn--bcher-kva.example', { host: 'vpn.bücher.example', port: 22 });
		for (const name of ['bücher.example', 'xn--bcher-kva.example'])
			expect([await totalOf(`anna@${name}`), await totalOf(`vpn.${name}`)]).toEqual([2, 2]);
	});
});

test('stolen sessions come before the plain logins of one infection', async () => {
	service.sandbox.records.addMany('credential', 'example.com', 40, (index) => ({
		...login('clerk@example.com', `https://site-${index}.example.com`),
		computer_name: 'LT-7',
		malware_family: 'Lumma',
		...([3, 20].includes(index) && { cookies: [{ name: 'sid', value: 'a1b2c3d4e5f6a7b8' }] }),
	}));
	const { findings, total } = await answerTo('clerk@example.com');
	const hasSession = findings.map(({ signals }) => signals.includes('session'));
	expect([total, hasSession.slice(0, 3)]).toEqual([40, [true, true, false]]);
});

describe('what is only partly watched is not complete', () => {
	const PARTLY = { complete: false, warnings: [expect.stringContaining('Only a part of it')] };

	test('a BIN, until all its ranges are', async () => {
		const { watchlists } = service.sandbox;
		watchlists.watch('bin', '40000070');
		expect(await answerTo('400000')).toMatchObject(PARTLY);
		expect(await answerTo('40000070')).toMatchObject({ complete: true });
		for (let digit = 0; digit < 10; digit++) watchlists.watch('bin', `400000${digit}`);
		expect(await answerTo('400000')).toMatchObject({ complete: true, warnings: [] });
	});

	test('a domain of which only a subdomain is', async () => {
		service.sandbox.watchlists.watch('domain', 'eu.firm.example');
		service.sandbox.records.add('document', 'eu.firm.example');
		expect(await answerTo('firm.example')).toMatchObject({ ...PARTLY, type: 'domain', total: 1 });
	});
});
