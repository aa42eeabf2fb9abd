import { NOW, outputOf, RECORDS } from '../support/findings';

const eventOf = (kind, record = RECORDS[kind], options = {}) =>
	outputOf(kind, record, { output: 'ocsf', ...options });
const host = { resources: [{ name: 'vpn.example.com', type: 'Host' }] };

test.each([
	[
		'credential',
		2004,
		4,
		{
			evidences: [
				{
					user: { name: 'test.user@example.com', email_addr: 'test.user@example.com' },
					url: { url_string: 'https://sso.example.com/login' },
				},
			],
		},
	],
	[
		'card',
		2006,
		4,
		{ data_security: { category_id: 3 }, unmapped: { record: { cardnumber: '411111******1111' } } },
	],
	['document', 2006, 3, { file: { name: 'payroll 2026', type_id: 0 } }],
	[
		'vulnerability',
		2002,
		5,
		{ ...host, vulnerabilities: [{ title: 'Default login', advisory: { uid: '2' } }] },
	],
	[
		'cve',
		2002,
		4,
		{
			vulnerabilities: [
				{
					cve: { uid: 'CVE-2099-1', related_cwes: [{ uid: 'CWE-22' }] },
					references: ['https://advisories.example/1'],
				},
			],
		},
	],
	['host', 2004, 1, { ...host, evidences: [{ dst_endpoint: { hostname: 'vpn.example.com', port: 443 } }] }],
	['port', 2004, 2, { evidences: [{ dst_endpoint: { ip: '192.0.2.7', port: 3389, svc_name: 'rdp' } }] }],
	['subdomain', 2004, 1, { evidences: [{ dst_endpoint: { hostname: 'old.example.com' } }] }],
])('a %s is an event of class %i', (kind, class_uid, severity_id, attributes) => {
	const { id, title } = outputOf(kind, RECORDS[kind]);
	const event = eventOf(kind);
	expect(event).toMatchObject({
		category_uid: 2,
		class_uid,
		activity_id: 1,
		type_uid: class_uid * 100 + 1,
		severity_id,
		...attributes,
	});
	expect(event).toMatchObject({
		time: NOW,
		metadata: { version: '1.8.0' },
		finding_info: { uid: id, title },
	});
	expect('evidences' in event).toBe(class_uid === 2004);
});

test('an escalation is an update that happens now', () => {
	expect(eventOf('card', RECORDS.card, { status: 'escalated' })).toMatchObject({
		activity_id: 2,
		type_uid: 200602,
		time: NOW,
	});
});

test('a sparse record still gets the attributes that its class needs', () => {
	const { id, subject } = outputOf('cve', {});
	expect(eventOf('cve', {}).vulnerabilities).toEqual([{ advisory: { uid: id }, references: [] }]);
	expect([subject.name, Object.keys(eventOf('credential', {}).evidences[0].user)]).toEqual([
		'unknown',
		['uid'],
	]);
});

test('values that OCSF’s types forbid are left to `unmapped`', () => {
	const record = { id: 1, ip: '999.1.1.1', port: 70_000 };
	const { evidences, unmapped } = eventOf('port', record);
	expect([Object.keys(evidences[0].dst_endpoint), unmapped.record]).toEqual([['uid'], record]);
	expect(eventOf('credential', { email: 'bob' }).evidences[0].user).not.toHaveProperty('email_addr');
});

test('revealed secrets stand in the unmapped record alone', () => {
	const { unmapped, ...rest } = eventOf(
		'credential',
		{ ...RECORDS.credential, url: 'https://a.example/Marked-Secret' },
		{ revealSecrets: true },
	);
	expect([unmapped.record.password, JSON.stringify(rest).includes('Marked')]).toEqual([
		'Marked-Secret',
		false,
	]);
});

test('an event happens when it is emitted, and the record was first seen earlier', () => {
	expect(eventOf('credential', RECORDS.credential)).toMatchObject({
		time: NOW,
		finding_info: { first_seen_time: Date.parse(RECORDS.credential.created_at) },
	});
});

test.each([
	[
		'resolved',
		{
			activity_id: 3,
			activity_name: 'Close',
			type_uid: 200203,
			status_id: 4,
			status: 'Resolved',
			unmapped: { record: null },
		},
	],
	['reopened', { activity_id: 2, status_id: 1, status_detail: 'reopened' }],
])('a %s finding changes the same event', (status, attributes) => {
	const { uid } = eventOf('vulnerability').finding_info;
	expect(eventOf('vulnerability', RECORDS.vulnerability, { status })).toMatchObject({
		...attributes,
		finding_info: { uid },
	});
});

test('priority, group, device and malware have their places', () => {
	const record = { ...RECORDS.credential, malware_family: 'Lumma' };
	expect(eventOf('credential', record)).toMatchObject({
		risk_level_id: 4,
		risk_level: 'Critical',
		metadata: { correlation_uid: outputOf('credential', record).group.id },
		device: { name: 'LAPTOP-7' },
		malware: [{ name: 'Lumma' }],
		unmapped: { priority: 'P1' },
	});
	expect(eventOf('cve')).toMatchObject({ risk_level_id: 3, metadata: { profiles: ['security_control'] } });
});
