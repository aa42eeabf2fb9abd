import { useSandbox } from '../support/service';

const service = useSandbox();
const ask = async (query) =>
	await service.run({ resource: 'finding', operation: 'lookUp', query }, { typeVersion: 2 });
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
	const answer = await answerTo('www.example.com');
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
		'2 more lists were not read whole',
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
