// Active Directory's behaviour, against a real domain controller. It needs root and fixed ports.
import { setTimeout } from 'node:timers/promises';
import { Entra } from '../../../dev/stand-ins/entra';
import { FLAGS, Samba, STAFF } from '../../../dev/stand-ins/samba';
import { HOUR_MS } from '../../../nodes/ThreatIntel/core/time';
import { SAMPLE_CASE_ID } from '../../src/case-node/operation';
import { useTenant } from '../support/tenant';
import { COOKIE, INFECTED, leak, leakOfName, LONG_AGO } from './leaks';
import { useContainNode } from './node';
import { peopleOf } from './scene';

const samba = new Samba();
const tenant = useTenant();
const node = useContainNode(tenant);
const people = peopleOf(tenant);

beforeAll(() => samba.start(), 180_000);
afterAll(() => samba.close());
afterEach(() => jest.restoreAllMocks());

const targetWith = (changes = {}) => ({
	operation: 'containInActiveDirectory',
	baseDn: STAFF,
	credential: { type: 'ldap', data: { ...samba.credential.data, ...changes } },
});
const run = async (parameters = {}) => (await node.run(targetWith(), parameters)).sort();

/** The directory dates a password to the second. */
const nextSecond = () => setTimeout(1100);

function passAnHour() {
	const later = Date.now() + HOUR_MS;
	jest.spyOn(Date, 'now').mockReturnValue(later);
}

async function contained(name, person = {}) {
	await samba.add({ name, ...person });
	await tenant.record(leak(name));
	expect(await run()).toEqual([`asked ${name}`]);
	await people.approve();
	expect(await run()).toEqual([`contained ${name}`]);
}

test('an approval disables that account alone, and keeps its other flags', async () => {
	await samba.add({ name: 'bystander' });
	await contained('forever', { flags: FLAGS.neverExpires });
	expect(await samba.flagsOf('forever')).toBe(FLAGS.normal | FLAGS.neverExpires | FLAGS.disabled);
	expect([await samba.signsIn('forever'), await samba.signsIn('bystander')]).toEqual([false, true]);
	expect(await people.states()).toEqual(['closed']);
});

test("the undo steps, with the old password's hour, are in the request and on the ticket", async () => {
	await contained('undo');
	const steps = 'To undo: Set a new password, wait the hour';
	expect(node.smtp.mails[0].source).toContain(steps);
	expect(await people.notes()).toEqual(Array(2).fill(expect.stringContaining(steps)));
});

test('each kind of login finds its account, and each kind of admin is left alone', async () => {
	await samba.add({
		name: 'alias',
		mail: 'a@example.org',
		more: { proxyAddresses: 'smtp:Sales@example.com' },
	});
	await samba.add({ name: 'windows' });
	await samba.add({ name: 'nested', isAdmin: true });
	await samba.add({ name: 'counted', more: { adminCount: '1' } });
	await samba.add({ name: 'service', more: { servicePrincipalName: 'HTTP/app.corp.test' } });
	await samba.add({ name: 'renewed' });
	await samba.add({ name: 'outside', isOutOfReach: true });
	const before = await samba.snapshot();
	await tenant.record([
		...['sales', 'nested', 'counted', 'service', 'outside'].map((name) => leak(name)),
		leakOfName('CORP\\Windows'),
		leakOfName('nest*'),
		leak('renewed', { breach_date: LONG_AGO }),
	]);
	expect(await run({ windowsDomain: 'CORP' })).toEqual([
		'asked alias',
		'asked windows',
		'notFound nest*',
		'notFound outside@example.com',
		'passwordNewer renewed',
		'protected counted',
		'protected nested',
		'protected service',
	]);
	expect(await samba.snapshot()).toEqual(before);
});

test('an account that n8n may not change ends as failed, with the reason', async () => {
	await samba.add({ name: 'far', isOutOfReach: true });
	await tenant.record(leak('far'));
	const parameters = { baseDn: 'DC=corp,DC=test' };
	await run(parameters);
	await people.approve();
	expect(await run(parameters)).toEqual(['failed far']);
	expect((await people.notes()).at(-1)).toMatch(/was refused.*The account is enabled/);
});

test('of a disabled and an enabled account with one address, the enabled one is asked about', async () => {
	await samba.add({ name: 'leaver', mail: 'kim@example.com', isDisabled: true });
	await samba.add({ name: 'joiner', mail: 'kim@example.com' });
	await tenant.record(leak('kim'));
	expect(await run()).toEqual(['asked joiner']);
});

test('a login under a suffix that is not watched is named on the ticket, and can be included', async () => {
	for (const name of ['owner', 'pat']) await samba.add({ name });
	await tenant.record([leak('owner', INFECTED), leak('pat@corp.test', INFECTED)]);
	await run();
	expect(await people.notes()).toContainEqual(expect.stringMatching(/pat@corp\.test.*'Other Staff Domains'/));
	expect(await run({ staffDomains: '@Corp.test' })).toEqual(['asked pat']);
});

test('ticking and unticking "must change password" does not make the leaked password look newer', async () => {
	await samba.add({ name: 'ticked' });
	await tenant.record(leak('ticked'));
	await nextSecond();
	await samba.set('ticked', { pwdLastSet: '0' });
	await samba.set('ticked', { pwdLastSet: '-1' });
	expect(await samba.signsIn('ticked')).toBe(true);
	expect(await run()).toEqual(['asked ticked']);
});

describe('the help desk', () => {
	test('moves and enables a contained account, and the hourly run reopens its case', async () => {
		await contained('helped');
		await samba.moveOutOfStaff('helped');
		await samba.enable('helped');
		expect(await samba.signsIn('helped')).toBe(true);
		passAnHour();
		expect(await run()).toEqual(['asked helped', 'undone helped']);
		expect(await people.states()).toEqual(['open']);
	});

	test('enables it, and a new leak reopens its case at once', async () => {
		await contained('again');
		await samba.enable('again');
		await tenant.record(leak('again', INFECTED));
		expect(await run()).toEqual(['asked again', 'undone again']);
		expect(await people.states()).toEqual(['open', 'open']);
	});

	test('sets a password that must be changed, enables it, and its case stays closed', async () => {
		await contained('reset');
		await nextSecond();
		await samba.renew('reset');
		await samba.set('reset', { pwdLastSet: '0' });
		await samba.enable('reset');
		passAnHour();
		expect(await run()).toEqual([]);
		expect(await people.states()).toEqual(['closed']);
	});
});

test('a synced account that is contained here and in Entra ID counts as contained', async () => {
	const entra = await new Entra().start();
	const inEntra = () =>
		node.run({ operation: 'containInEntraId', graphUrl: entra.url, credential: entra.credential });
	try {
		await samba.add({ name: 'synced' });
		const login = await entra.add({ name: 'synced', isSynced: true });
		await tenant.record(leak('synced', COOKIE));
		await run();
		await inEntra();
		await people.approve();
		expect([await run(), await inEntra()]).toEqual([['contained synced'], [`contained ${login}`]]);
		expect([await samba.signsIn('synced'), entra.isSignedIn(login)]).toEqual([false, false]);
		expect([await people.states(), await people.tasks()]).toEqual([['closed'], []]);
	} finally {
		await entra.close();
	}
});

describe('the credential', () => {
	const check = (changes, parameters = {}) =>
		node.output(targetWith(changes), parameters, { caseId: SAMPLE_CASE_ID }).then(
			([{ action }]) => action,
			({ message, description }) => `${message}. ${description}`,
		);
	const STARTTLS = { connectionSecurity: 'startTls', port: '389' };

	test.each([
		[{}, /^checked$/],
		[STARTTLS, /^checked$/],
		[{ allowUnauthorizedCerts: false }, /cannot be reached.*certificate/],
		[{ ...STARTTLS, allowUnauthorizedCerts: false }, /cannot be reached.*certificate/],
		[{ connectionSecurity: 'none', port: '389' }, /does not accept the credential.*encryption required/i],
		[{ bindPassword: 'Marked-Wrong' }, /^(?!.*Marked).*does not accept the credential/],
	])('with %j gives %s', async (changes, words) => {
		expect(await check(changes)).toMatch(words);
	});

	test("its authority is trusted, and the certificate's name is still checked", async () => {
		const trusting = { allowUnauthorizedCerts: false, caCertificate: samba.caCertificate };
		expect(await check(trusting)).toMatch(/does not match certificate's altnames/);
	});

	test('a Base DN that does not exist is an error, and not "no such account"', async () => {
		expect(await check({}, { baseDn: 'OU=Stuff,DC=corp,DC=test' })).toMatch(/refused a search.*'Base DN'/);
	});
});
