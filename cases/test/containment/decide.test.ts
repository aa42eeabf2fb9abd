import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { card, flawOn, found } from '../support/findings';
import { COOKIE, INFECTED, leak, leakOfMany, leakOfName, LONG_AGO, SHOP, SSO } from './leaks';
import { useScene } from './scene';

const scene = useScene();
const { run, tenant, clock } = scene;
const PROBE = 'threat-intel-check';

describe('what is decided', () => {
	test.each([
		['asked', {}, {}],
		['asked', { passwordChangedAt: undefined }, { breach_date: LONG_AGO }],
		['disabled', { isEnabled: false }, {}],
		['protected', { isAdmin: true }, {}],
		['protected', { aliases: ['breakglass@example.com'] }, {}],
		['passwordNewer', {}, { breach_date: LONG_AGO }],
		['passwordNewer', {}, { created_at: LONG_AGO }],
		['asked', {}, { created_at: undefined }],
		['asked', {}, { breach_date: '2026-06' }],
		['asked', {}, { breach_date: '2026-06-15' }],
		['asked', {}, { breach_date: '2026' }],
		['asked', {}, { created_at: '2026-06-15' }],
		['passwordNewer', {}, { breach_date: '2026-05' }],
		['passwordNewer', {}, { breach_date: '2026-06-14' }],
		['asked', {}, { ...COOKIE, breach_date: LONG_AGO }],
		['needsPerson', { can: ['password'] }, { ...INFECTED, infected_at: LONG_AGO }],
		['needsPerson', { can: [] }, {}],
	])('%s, for the account %j and the record %j', async (action, account, record) => {
		scene.settings.protectedAccounts = ['breakglass@example.com'];
		scene.directory.add('jdoe', account);
		expect(await run(leak('jdoe', record))).toEqual([`${action} jdoe`]);
		expect(await scene.isDue()).toBe(false);
		expect(await run()).toEqual([]);
		expect(scene.mails).toHaveLength(1);
		expect(scene.directory.writes).toEqual([]);
	});

	test('a cookie that is stolen from a disabled account is told as a risk that remains', async () => {
		scene.directory.add('left', { isEnabled: false });
		await run(leak('left', COOKIE));
		expect(scene.subjects()).toEqual(['[P1] [already disabled] Leaked login of left in Test']);
		expect(scene.lastText()).toContain('stolen sessions may outlive that. Apps keep theirs.');
	});

	test('worse facts about an admin who was reported are told too', async () => {
		scene.directory.add('root', { isAdmin: true });
		expect(await run(leak('root'))).toEqual(['protected root']);
		expect(await run(leak('root', COOKIE))).toEqual(['protected root']);
		expect(scene.lastText()).toContain('session cookie');
		expect(await scene.tasks()).toEqual(['Contain root in Test by hand (protected)']);
	});

	test('an account that is no longer protected is asked about, and one that still is gives no second report', async () => {
		for (const name of ['freed', 'kept']) scene.directory.add(name);
		scene.settings.protectedAccounts = ['freed', 'kept'];
		await run([leak('freed'), leak('kept')]);
		scene.settings.protectedAccounts = ['kept'];
		expect(await run()).toEqual(['asked freed']);
	});

	test('cards and flaws leave no work and no rows', async () => {
		expect(await run([found('card', card(1)), found('vulnerability', flawOn('vpn'))])).toEqual([]);
		expect(await scene.isDue()).toBe(false);
		expect(await tenant.rows('leakChecks')).toEqual([]);
	});
});

describe('looking a login up', () => {
	test('one that none has, that several have, or that the directory refuses holds no other back', async () => {
		for (const name of ['one', 'two']) scene.directory.add(name, { aliases: ['twins@example.com'] });
		expect(await run(['nobody', 'twins', 'refused', 'one'].map((name) => leak(name)))).toEqual([
			'ambiguous twins@example.com',
			'asked one',
			'notFound nobody@example.com',
			'unreadable refused@example.com',
		]);
	});

	test('of a disabled and an enabled account with one address, the enabled one is asked about', async () => {
		scene.settings.automaticPerHour = 5;
		scene.directory.add('old', { aliases: ['kim@example.com'], isEnabled: false });
		scene.directory.add('new', { aliases: ['kim@example.com'] });
		expect(await run(leak('kim', COOKIE))).toEqual(['asked new']);
		expect(scene.lastText()).toContain('A disabled account has this login too');
	});

	test('an account that the directory fails on is tried again, holds no other back, and raises one alert', async () => {
		const broken = scene.directory.add('broken', { isBroken: true });
		scene.directory.add('fine');
		expect(await run([leak('broken'), leak('fine')])).toEqual(['asked fine', 'postponed broken@example.com']);
		expect(await scene.isDue()).toBe(false);
		for (const minutes of [1, 15]) {
			clock.pass(minutes * MINUTE_MS);
			expect(await scene.execute()).toEqual(['postponed broken@example.com']);
		}
		expect((await tenant.entryTypes()).filter((type) => type === 'notice')).toHaveLength(1);
		broken.isBroken = false;
		// The wait does not grow by a clock that goes back.
		clock.pass(-2 * HOUR_MS);
		expect(await scene.execute()).toEqual(['asked broken']);
	});

	test.each([
		['jdoe+shop@example.com', 'jdoe@example.com'],
		['jdoe+shop@example.com', 'jdoe+shop@example.com'],
		['OTHER\\jdoe@example.com', 'jdoe@example.com'],
		['jdoe@bücher.example.com', 'jdoe@xn--bcher-kva.example.com'],
	])('the login %s reaches the account with the address %s', async (login, address) => {
		scene.directory.add('jdoe', { logins: [address] });
		expect(await run(leak(login))).toEqual(['asked jdoe']);
	});

	test('the end of the dry run looks again for what was not found, and tells only of what it finds', async () => {
		scene.settings.isDryRun = true;
		expect(await run([leak('gone'), leak('late')])).toHaveLength(2);
		scene.directory.add('late');
		scene.settings.isDryRun = false;
		expect(await run()).toEqual(['asked late']);
	});

	test('one record with four staff logins gives four requests, and none for the others', async () => {
		scene.directory.add('mone', { aliases: ['m.one@example.com'] });
		scene.directory.add('mfour', { aliases: ['mfour@example.org'] });
		scene.directory.add('private', { aliases: ['private@mail.example'] });
		for (const name of ['mtwo', 'mthree', 'jsmith']) scene.directory.add(name);
		const logins = [
			['m.one@example.com', SHOP],
			['CORP\\mtwo', SHOP],
			['mthree', SSO],
			['mfour@example.org', SHOP],
			['private@mail.example', SHOP],
			['jsmith', SHOP],
		];
		await run(leakOfMany(logins, INFECTED));
		const isDoubtful = ({ warnings }) => warnings.join().includes('Only the name matched');
		expect((await scene.waiting()).map((request) => [request.account, isDoubtful(request)])).toEqual([
			['mfour', false],
			['mone', false],
			['mthree', true],
			['mtwo', false],
		]);
	});

	test('a bare name at the shop, a private address on the device and a lesser leak reach no directory', async () => {
		scene.directory.add('jsmith', { aliases: ['private@mail.example'] });
		const hashed = leak('jsmith', { password: '5f4dcc3b5aa765d61d8327deb882cf99' });
		await run([leakOfName('jsmith', { url: SHOP }), leak('private@mail.example', INFECTED), hashed]);
		expect(scene.directory.searches).toEqual([PROBE]);
		expect(scene.mails).toEqual([]);

		scene.settings.minPriority = 'P3';
		expect(await run()).toEqual(['asked jsmith']);
	});

	test.each(['*)(mail=*', 'vict*', 'x" or profile.email eq "victim', '<a href=//evil.example>'])(
		'the login %s reaches no directory, and stays text',
		async (login) => {
			scene.directory.add('victim');
			// Beside a password that could be a login, such a login would be hidden as a password in the wrong field.
			await run(leakOfName(login, { password: 'Marked-Secret-7!' }));
			expect(scene.subjects()).toEqual([expect.stringMatching(/^\[P2] \[not found] [^*<>]+$/)]);
			expect(scene.directory.searches).toEqual([PROBE]);
			expect(scene.lastText()).not.toMatch(/[*<>]|evil\.example/);
		},
	);

	test('a device with more logins than one step takes is worked to its end', async () => {
		const names = Array.from({ length: 25 }, (_, index) => scene.directory.add(`user${index}`).name);
		const sites = Array.from({ length: 210 }, (_, index) => `https://app${index}.example.com`);
		await run(sites.map((url, index) => leak(names[index % names.length], { ...INFECTED, url })));
		while (await scene.isDue()) await scene.execute();
		expect(await scene.waiting()).toHaveLength(25);
		expect(new Set((await tenant.rows('leakChecks')).map(({ outcome }) => outcome))).toEqual(
			new Set(['asked']),
		);
	});
});

describe('a login that nothing marks as staff', () => {
	const laptop = () => [leak('kim', INFECTED), leak('pat@corp.local', INFECTED)];

	test('is named on the ticket once, with how to include it, and that way works', async () => {
		scene.directory.add('kim');
		scene.directory.add('pat', { aliases: ['pat@corp.local'] });
		await run(laptop());
		await run(leak('kim', { ...INFECTED, url: SSO }));
		expect((await scene.notes()).filter((note) => note.includes('not looked up'))).toEqual([
			expect.stringMatching(/in Test.*: pat@corp\.local\. To include one.*'Other Staff Domains'/),
		]);

		scene.settings.staffDomains = ['corp.local'];
		expect(await run()).toEqual(['asked pat']);
		expect(scene.subjects().at(-1)).toBe('[P1] Approve containment of pat in Test');
	});

	test('is named once the dry run has ended, which tells tickets nothing', async () => {
		scene.settings.isDryRun = true;
		await run(laptop());
		expect(await scene.notes()).toEqual([]);
		scene.settings.isDryRun = false;
		await run();
		expect(await scene.notes()).toEqual([expect.stringContaining('pat@corp.local')]);
	});

	test('is looked up once its Windows domain is entered', async () => {
		scene.directory.add('jdoe');
		scene.settings.windowsDomain = undefined;
		await run(leakOfName('CORP\\jdoe'));
		expect(scene.directory.searches).toEqual([PROBE]);
		expect(await scene.notes()).toEqual([expect.stringMatching(/CORP\\jdoe.*'Windows Domain'/)]);
		scene.settings.windowsDomain = 'corp';
		expect(await run()).toEqual(['asked jdoe']);
	});
});
