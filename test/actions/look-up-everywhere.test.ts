import { useSandbox } from '../support/service';

const service = useSandbox();
const CHIEF = 'test.chief@example.net';

const ask = async (query) => await service.run({ resource: 'finding', operation: 'lookUp', query });
const add = (kind, target, fields) => service.sandbox.records.add(kind, target, fields);
const login = (fields) => ({
	url: 'https://shop.example.com',
	source: 'Stealer log',
	victim_type: 'employee',
	severity: undefined,
	...fields,
});

test.each([
	['vault.example.com', 'host', 'credential', CHIEF, login({ url: 'https://vault.example.com' })],
	['vault.other.example', 'host', 'credential', CHIEF, login({ url: 'https://vault.other.example' })],
	['10.9.8.7', 'host', 'credential', CHIEF, login({ url: 'https://10.9.8.7/' })],
	['CORP\\chief', 'login', 'credential', CHIEF, login({ email: 'CORP\\chief' })],
	['aide@example.com', 'email', 'credential', CHIEF, login({ email: 'aide@example.com' })],
	['kim@example.com', 'email', 'credential', 'example.org', login({ email: 'kim@example.com' })],
	['vault.example.com', 'host', 'credential', 'example.org', login({ url: 'https://vault.example.com' })],
	[
		'gate.example.com',
		'host',
		'vulnerability',
		'example.org',
		{ host: 'gate.example.com', severity: 'critical' },
	],
	[
		'cdn.other.example',
		'host',
		'vulnerability',
		'example.org',
		{ host: 'cdn.other.example', severity: 'critical' },
	],
	['JDoe', 'login', 'credential', 'example.com', login({ email: 'jdoe' })],
	['jdoe', 'login', 'credential', 'example.com', login({ email: 'CORP\\JDoe' })],
	['example.com\\jdoe', 'login', 'credential', 'example.com', login({ email: 'example.com/jdoe' })],
	['CORP/jdoe', 'login', 'credential', 'example.com', login({ email: 'CORP\\\\jdoe' })],
	['CORP\\John Doe', 'login', 'credential', 'example.com', login({ email: 'CORP\\John Doe' })],
	['+447700900123', 'login', 'credential', 'example.com', login({ email: '+447700900123' })],
	['jdoe@example.com', 'email', 'credential', 'example.com', login({ email: 'example.com\\jdoe' })],
	['kim@example.com', 'email', 'credential', 'example.com', login({ email: 'kim@example.com (Kim Lee)' })],
	['010.009.008.007', 'host', 'credential', CHIEF, login({ url: 'https://10.9.8.7/' })],
	['j.doe', 'login', 'credential', 'example.com', login({ email: 'j.doe' })],
	['44001230', 'login', 'credential', 'example.com', login({ email: '44001230' })],
	['41111199', 'login', 'credential', 'example.com', login({ email: '41111199' })],
	['4400123012', 'login', 'credential', 'example.com', login({ email: '4400123012' })],
	['lt-7', 'device', 'credential', CHIEF, login({ computer_name: 'LT-7' })],
	['LT-7', 'device', 'credential', 'example.org', login({ computer_name: 'lt-7.corp.local' })],
	['lt-7.corp.local', 'device', 'credential', 'example.org', login({ computer_name: 'LT-7.corp.local' })],
	['Kim’s MacBook', 'device', 'credential', 'example.org', login({ computer_name: 'Kim’s MacBook' })],
	['intranet', 'host', 'vulnerability', 'example.com', { host: 'INTRANET', severity: 'critical' }],
	[
		'cve-2099-1',
		'name',
		'cve',
		'example.org',
		{ cveid: 'CVE-2099-1', base_severity: 'CRITICAL', score: 9.8 },
	],
])('%s is found as a %s in the %s list of %s', async (query, type, kind, target, fields) => {
	add(kind, target, fields);
	const { output, error } = await ask(query);
	expect(error).toBeUndefined();
	expect(output).toMatchObject([{ type, total: 1, complete: true, findings: [{ kind, priority: 'P1' }] }]);
});

test("a watched domain's answer takes in what other lists say of its hosts", async () => {
	const before = (await ask('example.com')).output[0].total;
	add('credential', CHIEF, login({ url: 'https://vault.example.com' }));
	add('port', 'example.org', { host: 'gate.example.com' });
	expect((await ask('example.com')).output).toMatchObject([{ type: 'domain', total: before + 2 }]);
});

test('it finds every finding of Get Many by its subject, its site and its device', async () => {
	add('credential', CHIEF, login({ computer_name: 'LT-7', url: 'https://vault.other.example' }));
	const events = ['credential', 'document', 'cve', 'vulnerability', 'host', 'port', 'subdomain'];
	const { output } = await service.run({ resource: 'finding', operation: 'getAll', events, returnAll: true });
	const ofEachList = new Map(output.map((finding) => [`${finding.kind} ${finding.target}`, finding]));
	expect(ofEachList.size).toBe(15);
	for (const { id, subject, details } of ofEachList.values())
		for (const query of [subject.name, details.site, details.device].filter(Boolean))
			expect((await ask(query)).output[0].findings.map((finding) => finding.id)).toContain(id);
});

test.each(['/credentials/email', '/watchlists/executive'])(
	'an answer is not complete while %s fails, and an unwatched query is not denied',
	async (path) => {
		service.sandbox.faults.inject({ path, type: 'status', status: 403 });
		expect((await ask('quiet.example.com')).output).toMatchObject([{ total: 0, complete: false }]);
		expect((await ask('LT-7')).error.message).toContain('The service refused');
	},
);

test('a word that no record holds is not "nothing found"', async () => {
	add('credential', 'example.com', login({ email: 'jdoe2', computer_name: 'LT-70' }));
	for (const query of ['jdoe', 'LT-7'])
		expect((await ask(query)).error.message).toContain('on none of your watchlists');
});
