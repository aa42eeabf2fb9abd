import { accept, mute } from '../../nodes/ThreatIntel/cases/case';
import { answerForm } from '../../nodes/ThreatIntel/cases/containment/answer';
import { waitsForPerson } from '../../nodes/ThreatIntel/cases/containment/entries';
import { contain } from '../../nodes/ThreatIntel/cases/containment/run';
import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../nodes/ThreatIntel/core/time';
import { ask } from '../../nodes/ThreatIntel/cases/task';
import { COOKIE, INFECTED, leak, leakOfMany, leakOfName, LONG_AGO, SHOP, SSO } from './leaks';
import { Tables } from './tables';

const [FIRST, SECOND] = ['first@example.com', 'second@example.com'];
const SETTINGS = {
	isDryRun: false,
	sender: 'n8n@example.com',
	approvers: [FIRST, SECOND],
	hoursToAnswer: 24,
	protectedAccounts: [],
	minPriority: 'P2',
	windowsDomain: 'corp',
	automaticPerHour: 0,
	formUrl: 'https://n8n.example.com/form/contain',
};

/** A directory in memory, whose reads and writes are steps like a real one's. */
class Directory {
	users = [];
	writes = [];
	searches = [];
	refuses = [];
	ignores = [];
	isDown = false;

	constructor(readonly name = 'Test') {}

	add(name, changes = {}) {
		const logins = [name, `${name}@example.com`, ...(changes.aliases ?? [])];
		const can = ['password', 'sessions'];
		const user = { id: name, name, logins, can, isEnabled: true, isAdmin: false, ...changes };
		this.users.push(Object.assign(user, { passwordChangedAt: Date.now() - HOUR_MS }, changes));
		return user;
	}

	*search(login) {
		yield* this.reach();
		this.searches.push(login);
		if (login.startsWith('refused')) throw new Fault('rejected', 'HTTP 400: Invalid search', '');
		return this.users.filter(({ logins }) => logins.includes(login));
	}

	*read({ id }) {
		yield* this.reach();
		const user = this.users.find((one) => one.id === id);
		if (user?.isBroken) throw new Fault('unavailable', 'HTTP 500: Internal error', '');
		if (!user) throw new Fault('rejected', 'HTTP 404: Not found', '');
		const measures = user.can.map((name) => [
			name,
			{ effect: `Stops the ${name}.`, take: () => this.take(user, name) },
		]);
		const state = user.isEnabled ? 'It is enabled.' : 'It is disabled.';
		return {
			...user,
			isStopped: !user.isEnabled,
			state,
			limits: 'Apps keep theirs.',
			measures: Object.fromEntries(measures),
		};
	}

	private *take(user, name) {
		this.writes.push(`${user.name} ${name}`);
		if (this.refuses.includes(name)) return 'Insufficient privileges';
		if (name === 'password' && !this.ignores.includes(name)) user.isEnabled = false;
		yield* ask('Write', [{ name }]);
		return undefined;
	}

	private *reach() {
		yield* ask('Read', [{ name: this.name }]);
		if (this.isDown) throw new Fault('unavailable', 'Connection refused', 'Check it.');
	}
}

let tables, directory, settings, mails, isMailDown;

beforeEach(() => {
	vi.useFakeTimers({ now: Date.UTC(2026, 11, 29, 12, 30) });
	[tables, directory, settings, mails, isMailDown] = [
		new Tables(),
		new Directory(),
		{ ...SETTINGS },
		[],
		false,
	];
	tables.nodes = {
		Read: (item) => item,
		Write: (item) => item,
		'Send mail': (mail) => (isMailDown ? { error: '451 Try later' } : { messageId: mails.push(mail) }),
	};
});
afterEach(() => vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTime(ms);

/** Appends the entries, lets a minute pass, runs once, and gives the subjects of that run's mails. */
function run(entries = [], which = directory) {
	const before = mails.length;
	tables.append(entries);
	pass(MINUTE_MS);
	tables.run(contain(tables.log(), which, settings));
	return mails
		.slice(before)
		.map(({ subject }) => subject.replace(/ (containment|Leaked login) of| in \w+$/g, ''));
}

const requestIn = ({ text }) => /request=(\S+)/.exec(text)[1];
const lastRequest = () => requestIn(mails.findLast(({ subject }) => subject.startsWith('Approve')));
const form = (decision, email = FIRST, request = lastRequest(), { name } = directory) =>
	answerForm(tables.log(), { request, decision, user: { email } }, name, settings.approvers);
const submit = (...parts) => tables.run(form(...parts));
const lastText = () => mails.at(-1).text;
const notesOf = (one) => one.entries.flatMap(({ data }) => data.note ?? []);

describe('what is decided', () => {
	test.each([
		['Approve jdoe', {}, {}],
		['Approve jdoe', { passwordChangedAt: undefined }, { breach_date: LONG_AGO }],
		['[already disabled] jdoe', { isEnabled: false }, {}],
		['[protected] jdoe', { isAdmin: true }, {}],
		['[protected] jdoe', { aliases: ['breakglass@example.com'] }, {}],
		['[password is newer] jdoe', {}, { breach_date: LONG_AGO }],
		['[password is newer] jdoe', {}, { created_at: LONG_AGO }],
		['Approve jdoe', {}, { created_at: undefined }],
		['Approve jdoe', {}, { breach_date: '2026-12' }],
		['Approve jdoe', {}, { breach_date: '2026-12-29' }],
		['Approve jdoe', {}, { breach_date: '2026' }],
		['Approve jdoe', {}, { created_at: '2026-12-29' }],
		['[password is newer] jdoe', {}, { breach_date: '2026-11' }],
		['[password is newer] jdoe', {}, { breach_date: '2026-12-28' }],
		['Approve jdoe', {}, { ...COOKIE, breach_date: LONG_AGO }],
		['[needs a person] jdoe', { can: ['password'] }, { ...INFECTED, infected_at: LONG_AGO }],
		['[needs a person] jdoe', { can: [] }, {}],
	])('%s, for the account %j and the record %j', (subject, account, record) => {
		settings.protectedAccounts = ['breakglass@example.com'];
		directory.add('jdoe', account);
		expect(run(leak('jdoe', record))).toEqual([subject]);
		expect([run(), run(), directory.writes]).toEqual([[], [], []]);
	});

	test('a login that none has, that several have, or that the directory refuses holds no other back', () => {
		for (const name of ['one', 'two']) directory.add(name, { aliases: ['twins@example.com'] });
		expect(run(['nobody', 'twins', 'refused', 'one'].map((name) => leak(name)))).toEqual([
			'Approve one',
			'[not found] nobody@example.com',
			'[ambiguous] twins@example.com',
			'[unreadable] refused@example.com',
		]);
	});

	test('an account that the directory fails on, or a mail that is refused, is tried again and holds no other back', () => {
		const broken = directory.add('broken', { isBroken: true });
		for (const name of ['filtered', 'fine']) directory.add(name);
		const send = tables.nodes['Send mail'];
		tables.nodes['Send mail'] = (mail) =>
			mail.subject.includes('filtered') ? { error: '554 Spam' } : send(mail);
		expect(() => run(['broken', 'filtered', 'fine'].map((name) => leak(name)))).toThrow('Test: HTTP 500');
		expect(mails.map(({ subject }) => subject)).toEqual(['Approve containment of fine in Test']);
		broken.isBroken = false;
		tables.nodes['Send mail'] = send;
		expect(run()).toEqual(['Approve broken', 'Approve filtered']);
	});

	test.each([
		['jdoe+shop@example.com', 'jdoe@example.com'],
		['jdoe+shop@example.com', 'jdoe+shop@example.com'],
		['OTHER\\jdoe@example.com', 'jdoe@example.com'],
		['jdoe@bücher.example.com', 'jdoe@xn--bcher-kva.example.com'],
	])('the login %s reaches the account with the address %s', (login, address) => {
		directory.add('jdoe', { logins: [address] });
		expect(run(leak(login))).toEqual(['Approve jdoe']);
	});

	test('the end of the dry run looks again for what was not found, and tells only of what it finds', () => {
		settings.isDryRun = true;
		expect(run([leak('gone'), leak('late')])).toHaveLength(2);
		directory.add('late');
		settings.isDryRun = false;
		expect([run(), run()]).toEqual([['Approve late'], []]);
	});

	test('what was not found is looked up again once the settings are corrected', () => {
		directory.add('jdoe');
		settings.windowsDomain = undefined;
		expect([run(leakOfName('CORP\\jdoe')), run()]).toEqual([['[not found] corp\\jdoe'], []]);
		expect(lastText()).toContain("not the one in 'Windows Domain'");
		settings.windowsDomain = 'corp';
		expect([run(), run()]).toEqual([['Approve jdoe'], []]);
	});

	test('one record with four staff logins gives four requests, and none for the others', () => {
		directory.add('mone', { aliases: ['m.one@example.com'] });
		directory.add('mfour', { aliases: ['mfour@example.org'] });
		directory.add('private', { aliases: ['private@mail.example'] });
		for (const name of ['mtwo', 'mthree', 'jsmith']) directory.add(name);
		const staff = [
			['m.one@example.com', SHOP],
			['CORP\\mtwo', SHOP],
			['mthree', SSO],
			['mfour@example.org', SHOP],
		];
		const record = leakOfMany([...staff, ['private@mail.example', SHOP], ['jsmith', SHOP]], INFECTED);
		expect(run(record)).toEqual(['Approve mone', 'Approve mtwo', 'Approve mthree', 'Approve mfour']);
		expect(mails.map(({ text }) => text.includes('Only the name matched'))).toEqual([
			false,
			false,
			true,
			false,
		]);
	});

	test('a bare name at the shop, a private address on the device and a lesser leak reach no directory', () => {
		directory.add('jsmith', { aliases: ['private@mail.example'] });
		const hashed = leak('jsmith', { password: '5f4dcc3b5aa765d61d8327deb882cf99' });
		expect(
			run([leakOfName('jsmith', { url: SHOP }), leak('private@mail.example', INFECTED), hashed]),
		).toEqual([]);
		expect(directory.searches).toEqual(['threat-intel-check']);
	});

	test.each([
		'*)(mail=*',
		'vict*',
		'OTHER\\victim',
		'x" or profile.email eq "victim',
		'<a href=//evil.example>',
	])('the login %s reaches no directory, and stays text', (login) => {
		directory.add('victim');
		expect(run(leakOfName(login))).toEqual([expect.stringMatching(/^\[not found] [^*<>]+$/)]);
		expect(directory.searches).toEqual(['threat-intel-check']);
		expect(lastText()).not.toMatch(/[*<>]|evil\.example/);
	});

	test('more than ten reports come in one mail, and more than fifty logins in several runs', () => {
		expect(run(Array.from({ length: 62 }, (_, index) => leak(`gone${index}`)))).toEqual([
			'50 reports on leaked logins',
		]);
		expect([run(), run()]).toEqual([['12 reports on leaked logins'], []]);
	});
});

describe('a request', () => {
	const laptop = (from, to) =>
		Array.from({ length: to - from }, (_, index) =>
			leak(index % 2 ? 'CORP\\nina' : 'nina', {
				...INFECTED,
				victim_type: 'employee',
				url: `https://app${from + index}.example.net`,
			}),
		);

	test('shows all of an infected laptop, and a decline stands for the rest of it but not for worse', () => {
		directory.add('nina');
		expect(run([...laptop(0, 39), leak('nina', { ...INFECTED, ...COOKIE })])).toEqual(['Approve nina']);
		const facts =
			/nina@example.*CORP.*vpn.* and 30 more.*session cookie.*LAPTOP-7.*Lumma.*Do not set the new password on/s;
		expect(lastText()).toMatch(facts);
		expect(submit().html).toMatch(facts);
		expect(submit().html).toContain('CORP\\\\nina');
		submit('Decline');
		expect([run(), run(laptop(40, 45))]).toEqual([['[declined] nina'], []]);
		expect(run(leak('nina', { ...INFECTED, ...COOKIE, url: SSO }))).toEqual(['Approve nina']);
		submit('Decline');
		run();
		expect(run(leak('nina', { ...INFECTED, malware_family: 'Vidar' }))).toEqual(['Approve nina']);
		submit('Decline');
		run();
		pass(30 * DAY_MS);
		expect(run(laptop(50, 51))).toEqual(['Approve nina']);
		expect(directory.writes).toEqual([]);
	});

	test('gives way to worse facts in another case, and an answer to the old one covers nothing', () => {
		directory.add('jdoe');
		run(leak('jdoe'));
		const old = lastRequest();
		expect([run(), run(), run(leak('jdoe', { ...INFECTED, ...COOKIE }))]).toEqual([[], [], ['Approve jdoe']]);
		expect(lastText()).toMatch(/Priority: P1.*vpn.*shop/s);
		expect(submit('Approve', FIRST, old).title).toBe('There are newer facts');
		expect([run(), directory.writes]).toEqual([[], []]);

		submit('Approve');
		expect(run()).toEqual(['[contained] jdoe']);
		expect(tables.cases().map((one) => [one.group.by, one.open.length, notesOf(one).at(-1)])).toEqual([
			['person', 0, expect.stringContaining(`Approved by ${FIRST}`)],
			['device', 1, expect.stringContaining('It is disabled')],
		]);
	});

	test('a cookie that is stolen from a disabled account is told as a risk that remains', () => {
		directory.add('left', { isEnabled: false });
		expect(run(leak('left', COOKIE))).toEqual(['[already disabled] left']);
		expect(lastText()).toContain('stolen sessions may outlive that. Apps keep theirs.');
	});

	test('worse facts about an admin who was reported are told too', () => {
		directory.add('root', { isAdmin: true });
		expect([run(leak('root')), run(leak('root', COOKIE))]).toEqual([
			['[protected] root'],
			['[protected] root'],
		]);
		expect(lastText()).toContain('session cookie');
		expect(waitsForPerson(tables.cases()[0])).toBe('Contain root in Test by hand (protected)');
	});

	test('is made anew when the password is changed and the new one leaks', () => {
		const user = directory.add('jdoe');
		run(leak('jdoe'));
		user.passwordChangedAt = Date.now();
		pass(MINUTE_MS);
		expect(run(leak('jdoe', { password: 'Marked-Second' }))).toEqual(['Approve jdoe']);
		submit('Approve');
		expect(run()).toEqual(['[contained] jdoe']);
	});

	test('only an approver sees or answers it', () => {
		directory.add('jdoe');
		run(leak('jdoe'));
		const before = tables.rows().length;
		for (const email of ['member@example.com', '', null])
			for (const decision of [undefined, 'Approve'])
				expect(JSON.stringify(submit(decision, email))).toMatch(/^(?!.*jdoe).*You are not an approver/);
		for (const id of ['', 'watch', `${'0'.repeat(32)}-0`, lastRequest().slice(0, -1)])
			expect(submit('Approve', FIRST, id).title).toBe('No such request');
		expect(submit('Approve', FIRST, lastRequest(), { name: 'Other' }).title).toBe('No such request');
		expect(submit('Perhaps', 'First@Example.com').title).toBe('Contain jdoe in Test?');
		expect(tables.rows()).toHaveLength(before);
		expect(waitsForPerson(tables.cases()[0])).toBe(
			"Approve or decline containing jdoe in Test, by the link in the approvers' mail",
		);
	});

	test('of two answers at once the first counts, and the other approver is told', () => {
		directory.add('jdoe');
		run(leak('jdoe'));
		const slow = form('Approve', SECOND);
		let state = slow.next();
		while (!state.value.to.startsWith('Append')) state = slow.next(tables.answer(state.value));
		expect(submit('Decline').title).toBe('Declined');
		while (!state.done) state = slow.next(tables.answer(state.value));
		expect([state.value.title, submit('Approve', SECOND).title]).toEqual(
			Array(2).fill(`Already declined by ${FIRST}`),
		);
		expect([run(), directory.writes]).toEqual([['[declined] jdoe'], []]);
	});

	test('waits for the mail server, runs out from its mail, and hides no later leak', () => {
		directory.add('jdoe');
		isMailDown = true;
		expect(() => run(leak('jdoe'))).toThrow('The mail server for Test: 451 Try later');
		pass(2 * DAY_MS);
		expect(run).toThrow('451');
		isMailDown = false;
		expect(run()).toEqual(['Approve jdoe']);
		pass(23 * HOUR_MS);
		expect([run(), run()]).toEqual([[], []]);
		pass(HOUR_MS);
		expect([...run(), ...run()]).toEqual(['[no answer] jdoe']);
		expect(submit('Approve').title).toBe('Too late');
		expect(run(leak('jdoe', { password: 'Marked-Second' }))).toEqual(['Approve jdoe']);
		const outages = tables.entries().filter(({ type }) => type === 'outage');
		expect(outages.map(({ data }) => data.reason)).toEqual([expect.stringContaining('451'), null]);
	});

	test('is withdrawn while an exception lasts, and comes back at its end', () => {
		for (const name of ['jdoe', 'tester']) directory.add(name);
		const terms = { reason: 'Test', until: Date.now() + 3 * DAY_MS };
		expect(run([mute('tester@example.com', FIRST, terms), leak('jdoe'), leak('tester')])).toEqual([
			'Approve jdoe',
		]);
		expect([run(accept(tables.cases()[0], FIRST, { kind: 'risk', ...terms })), run()]).toEqual([[], []]);
		expect(submit('Approve').title).toBe('Withdrawn');
		pass(3 * DAY_MS);
		expect(run()).toEqual(['Approve jdoe', 'Approve tester']);
	});

	test('what met a dry run is asked for real afterwards, if it is still open', () => {
		for (const name of ['jdoe', 'closed']) directory.add(name);
		settings.isDryRun = true;
		expect([run([leak('jdoe'), leak('closed')]), run()]).toEqual([
			['[dry run] jdoe', '[dry run] closed'],
			[],
		]);
		expect(tables.cases().flatMap(notesOf)).toEqual([]);
		settings.isDryRun = false;
		const closing = accept(tables.cases()[1], FIRST, {
			kind: 'falsePositive',
			reason: 'Test',
			until: Date.now() + DAY_MS,
		});
		expect(run(closing)).toEqual(['Approve jdoe']);
	});

	test('a quiet run writes nothing, and losing the memory repeats nothing', () => {
		directory.add('jdoe');
		expect([run([leak('jdoe'), leak('nobody')]).length, run()]).toEqual([2, []]);
		tables.steps = [];
		run();
		expect(tables.steps).toEqual(['List tables', 'Read memory', 'Read log']);
		tables.clear('memory');
		expect(run()).toEqual([]);
	});
});

describe('an approval', () => {
	function approve(record = {}, account = {}) {
		const user = directory.add('jdoe', account);
		run(leak('jdoe', record));
		submit('Approve');
		return user;
	}

	test.each([
		['contained', 'password,sessions', 0, {}, {}],
		['contained', 'password', 0, {}, { can: ['password'] }],
		['contained', 'password', 1, COOKIE, { can: ['password'] }],
		['contained', 'password,sessions', 1, INFECTED, {}],
		['sessions revoked', 'sessions', 0, { ...COOKIE, breach_date: LONG_AGO }, {}],
		['partly contained', 'sessions', 1, {}, { can: ['sessions'] }],
	])('ends as %s by %s, and leaves %i findings open', (result, writes, open, record, account) => {
		approve(record, account);
		expect([run(), run()]).toEqual([[`[${result}] jdoe`], []]);
		expect(directory.writes.join().replaceAll('jdoe ', '')).toBe(writes);
		expect(tables.cases()[0].open).toHaveLength(open);
	});

	test.each([
		[
			'partly contained',
			{ refuses: ['password'] },
			/password was refused \(Insufficient.*sessions worked.*It is enabled/s,
		],
		['partly contained', { refuses: ['sessions'] }, /password worked.*sessions was refused/s],
		['partly contained', { ignores: ['password'] }, /password was accepted, but does not show/],
		['failed', { refuses: ['password', 'sessions'] }, /by hand/],
	])('ends as %s with %j, having tried each measure', (result, faults, words) => {
		approve();
		Object.assign(directory, faults);
		expect(run()).toEqual([`[${result}] jdoe`]);
		expect(directory.writes).toEqual(['jdoe password', 'jdoe sessions']);
		expect(notesOf(tables.cases()[0]).at(-1)).toMatch(words);
		expect(waitsForPerson(tables.cases()[0])).toContain('by hand');
	});

	test.each([
		['[password is newer] jdoe', (user) => (user.passwordChangedAt = Date.now())],
		['[protected] jdoe', (user) => (user.isAdmin = true)],
		['[protected] jdoe', () => (settings.protectedAccounts = ['jdoe'])],
		['[already disabled] jdoe', (user) => (user.isEnabled = false)],
		['[dry run] jdoe', () => (settings.isDryRun = true)],
		['Approve jdoe', (user) => user.logins.push('other@example.com')],
		['Approve jdoe', () => pass(25 * HOUR_MS)],
	])('is not acted on after a change, and the leak is judged afresh: %s', (subject, change) => {
		change(approve());
		expect(run().sort()).toEqual(['[changed meanwhile] jdoe', subject].sort());
		expect([run(), directory.writes]).toEqual([[], []]);
	});

	test('of an account that was deleted is told', () => {
		approve();
		directory.users = [];
		expect(run()).toEqual(['[unreadable] jdoe']);
	});

	test('outlasts an outage of the directory, and a run that dies after its first write', () => {
		approve();
		directory.isDown = true;
		expect(run).toThrow('Test: Connection refused');
		directory.isDown = false;
		tables.nodes.Write = () => {
			throw new Error('n8n stopped');
		};
		expect(run).toThrow('n8n stopped');
		tables.nodes.Write = (item) => item;
		pass(5 * MINUTE_MS);
		expect(run()).toEqual(['[contained] jdoe']);
		expect(directory.writes).toEqual(['jdoe password', 'jdoe sessions']);
	});

	test('is void once a person has called the case off', () => {
		approve();
		const terms = { kind: 'falsePositive', reason: 'Test', until: Date.now() + DAY_MS };
		expect(run(accept(tables.cases()[0], SECOND, terms))).toEqual(['[changed meanwhile] jdoe']);
		expect(directory.writes).toEqual([]);
	});

	test('of a later leak also heals what an unanswered request left', () => {
		directory.add('jdoe');
		run(leak('jdoe'));
		pass(DAY_MS);
		expect([...run(), ...run()]).toEqual(['[no answer] jdoe']);
		run(leak('jdoe', { password: 'Marked-Second' }));
		submit('Approve');
		expect(run()).toEqual(['[contained] jdoe']);
		expect([tables.cases()[0].open, waitsForPerson(tables.cases()[0])]).toEqual([[], undefined]);
	});

	test('in one directory leaves the leak to a second that was down for days, up to its "no answer"', () => {
		const other = Object.assign(new Directory('Other'), { isDown: true });
		other.add('jdoe');
		approve();
		expect(() => run([], other)).toThrow('Other');
		run();
		pass(3 * DAY_MS);
		other.isDown = false;
		expect(run([], other)).toEqual(['Approve jdoe']);
		pass(DAY_MS);
		expect([...run([], other), ...run([], other)]).toEqual(['[no answer] jdoe']);
	});

	test('closes a record of several logins only when each is contained', () => {
		for (const name of ['one', 'two']) directory.add(name);
		run(
			leakOfMany([
				['one@example.com', SHOP],
				['two@example.com', SHOP],
			]),
		);
		const openAfter = (mail) =>
			[submit('Approve', FIRST, requestIn(mail)), run(), tables.cases()[0].open.length][2];
		expect([openAfter(mails[0]), openAfter(mails[1])]).toEqual([1, 0]);
	});

	test('in one directory neither hides the leak from a second, nor closes it while that waits', () => {
		const other = new Directory('Other');
		other.add('jdoe');
		approve();
		run();
		expect(run([], other)).toEqual(['Approve jdoe']);

		for (const one of [directory, other]) one.add('both');
		run(leak('both'), other);
		run();
		submit('Approve');
		expect([run(), tables.cases()[1].open.length]).toEqual([['[contained] both'], 1]);
	});
});

describe('without asking', () => {
	beforeEach(() => (settings.automaticPerHour = 2));

	test('P1 accounts are contained up to the number an hour, also when the memory is lost', () => {
		const urgent = (name) => leak(directory.add(name).name, COOKIE);
		expect(run(['a', 'b', 'c'].map(urgent))).toEqual(['Approve c', '[contained] a', '[contained] b']);
		expect(lastText()).toContain('Nobody was asked');
		expect([run(), run(), run(urgent('d'))]).toEqual([[], [], ['Approve d']]);
		tables.clear('memory');
		expect(run(urgent('e'))).toEqual(['Approve e']);
		pass(HOUR_MS);
		expect(run(urgent('f'))).toEqual(['[contained] f']);
	});

	const onDayOne = (entry) => ({ ...entry, data: { ...entry.data, origin: 'dayOne' } });

	test.each([
		['a P2', () => leak('jdoe')],
		['a bare name', () => leakOfName('jdoe', { cookies: COOKIE.cookies })],
		['a Windows name', () => leak('CORP\\jdoe', { ...COOKIE, victim_type: 'employee' })],
		['a tagged address', () => leak('jdoe+vpn@example.com', COOKIE)],
		['a finding of day one', () => onDayOne(leak('jdoe', COOKIE))],
		[
			'a P2 beside a P1 whose password is gone',
			() => [leak('jdoe'), leak('jdoe', { ...COOKIE, breach_date: LONG_AGO })],
		],
	])('%s is asked about', (_, entries) => {
		directory.add('jdoe');
		expect([run(entries()), directory.writes]).toEqual([['Approve jdoe'], []]);
	});

	test('an admin, a protected account, a finding of a dry run and a declined case are never touched', () => {
		directory.add('root', { isAdmin: true });
		for (const name of ['listed', 'dry', 'declined']) directory.add(name);
		settings = { ...settings, isDryRun: true, protectedAccounts: ['listed'] };
		expect(run(leak('dry', COOKIE))).toEqual(['[dry run] dry']);
		settings.isDryRun = false;
		expect(run(leak('declined'))).toEqual(['Approve dry', 'Approve declined']);
		submit('Decline');
		run();
		expect(run(['root', 'listed', 'declined'].map((name) => leak(name, COOKIE))).sort()).toEqual([
			'Approve declined',
			'[protected] listed',
			'[protected] root',
		]);
		expect(directory.writes).toEqual([]);
	});
});
