import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import {
	countLeftToPerson,
	countWaitingRequests,
	listWaitingRequests,
} from '../../src/containment/approvals';
import { importOutcome } from '../../src/containment/imported';
import { acceptCase, closeCase, muteSubject } from '../../src/store/decisions';
import { describeEntry } from '../../src/store/describe';
import { selectFindings, toCaseFinding } from '../../src/store/read';
import { COOKIE, INFECTED, leak, LONG_AGO, leakOfMany, leakOfName, SHOP, SSO } from './leaks';
import { FIRST, SECOND, useScene } from './scene';

const scene = useScene();
const { run, tenant, clock, approve, decline } = scene;

const waitingIds = async () => (await scene.waiting()).map(({ id }) => id);

describe('a request', () => {
	const laptop = (from, to) =>
		Array.from({ length: to - from }, (_, index) =>
			leak(index % 2 ? 'CORP\\nina' : 'nina', {
				...INFECTED,
				victim_type: 'employee',
				url: `https://app${from + index}.example.net`,
			}),
		);

	test('shows all of an infected laptop, and a decline stands for the rest of it but not for worse', async () => {
		scene.directory.add('nina');
		expect(await run([...laptop(0, 39), leak('nina', { ...INFECTED, ...COOKIE })])).toEqual(['asked nina']);
		const facts =
			/nina@example.*CORP.*vpn.* and 30 more.*session cookie.*LAPTOP-7.*Lumma.*Do not set the new password on.*To undo/s;
		expect(scene.lastText()).toMatch(facts);
		expect(JSON.stringify(await scene.waiting())).toMatch(facts);
		await decline();
		expect(await run()).toEqual(['declined nina']);
		expect(await run(laptop(40, 45))).toEqual(['declinedBefore nina']);
		expect(scene.mails).toHaveLength(2);

		for (const worse of [{ ...COOKIE, url: SSO }, { malware_family: 'Vidar' }]) {
			expect(await run(leak('nina', { ...INFECTED, ...worse }))).toEqual(['asked nina']);
			await decline();
			await run();
		}
		clock.pass(30 * DAY_MS);
		expect(await run(laptop(50, 51))).toEqual(['asked nina']);
		expect(scene.directory.writes).toEqual([]);
	});

	test('gives way to worse facts in another case, and an answer to the old one covers nothing', async () => {
		scene.directory.add('jdoe');
		await run(leak('jdoe'));
		const ids = await waitingIds();
		expect(await run(leak('jdoe', { ...INFECTED, ...COOKIE }))).toEqual(['asked jdoe', 'replaced jdoe']);
		expect(scene.lastText()).toMatch(/Priority: P1.*vpn.*shop/s);
		expect(await approve({ ids })).toEqual([expect.stringContaining('newer facts')]);
		expect(await run()).toEqual([]);
		for (const { id: caseId } of await tenant.cases())
			expect(await countWaitingRequests(tenant.store.db, { caseId })).toBe(1);

		await approve();
		expect(await run()).toEqual(['contained jdoe']);
		expect(await scene.states()).toEqual(['closed', 'open']);
		expect((await scene.notes()).slice(-2)).toEqual(
			Array(2).fill(expect.stringMatching(/Approved by first.*It is disabled/)),
		);
	});

	test('gives way when its own finding gets worse', async () => {
		scene.directory.add('jdoe');
		await run(leak('jdoe'));
		await run(leak('jdoe', { cookies: COOKIE.cookies }, { status: 'escalated' }));
		expect(await tenant.rows('findings')).toHaveLength(1);
		expect(await scene.waiting()).toMatchObject([{ priority: 'P1' }]);
	});

	test('settles nothing that came after it was shown', async () => {
		scene.directory.add('jdoe');
		await run(leak('jdoe'));
		await approve();
		expect(await run(leak('jdoe', COOKIE))).toEqual(['contained jdoe', 'disabled jdoe']);
		expect((await tenant.cases())[0]).toMatchObject({ findingCount: 2, openCount: 1 });
	});

	test('is made anew when the password is changed and the new one leaks', async () => {
		const user = scene.directory.add('jdoe');
		await run(leak('jdoe'));
		user.passwordChangedAt = Date.now();
		clock.pass(MINUTE_MS);
		expect(await run(leak('jdoe', { password: 'Marked-Second' }))).toContain('asked jdoe');
		await approve();
		expect(await run()).toEqual(['contained jdoe']);
	});

	test('runs out from its mail, on time, and hides no later leak', async () => {
		scene.directory.add('jdoe');
		await run(leak('jdoe'));
		const ids = await waitingIds();
		clock.pass(DAY_MS - 1);
		expect(await scene.isDue()).toBe(false);
		clock.pass(1);
		expect(await scene.isDue()).toBe(true);
		expect(await scene.waiting()).toEqual([]);
		expect(await approve({ ids })).toEqual([expect.stringContaining('Nobody answered in time')]);
		expect(await run()).toEqual(['unanswered jdoe']);
		expect(await scene.tasks()).toEqual(['Contain jdoe in Test by hand (no answer)']);

		await run(leak('jdoe', { password: 'Marked-Second' }));
		await approve();
		expect(await run()).toEqual(['contained jdoe']);
		expect(await scene.states()).toEqual(['closed']);
		expect(await countLeftToPerson(tenant.store.db)).toBe(0);
	});

	test('is withdrawn while an exception lasts, and comes back at its end', async () => {
		for (const name of ['jdoe', 'tester']) scene.directory.add(name);
		const terms = { reason: 'Test', until: Date.now() + 3 * DAY_MS };
		await scene.decide((tx) => muteSubject(tx, 'tester@example.com', terms));
		expect(await run([leak('jdoe'), leak('tester')])).toEqual(['asked jdoe']);
		const [{ id, caseIds }] = await scene.waiting();
		await scene.decide((tx) => acceptCase(tx, caseIds[0], { kind: 'risk', ...terms }));
		expect(await approve({ ids: [id] })).toEqual([expect.stringContaining('withdrawn')]);
		expect(await run()).toEqual(['withdrawn jdoe']);
		expect(await scene.isDue()).toBe(false);
		clock.pass(3 * DAY_MS);
		expect(await run()).toEqual(['asked jdoe', 'asked tester']);
	});

	test('is withdrawn by a dry run, and asked for real afterwards if its case is still open', async () => {
		for (const name of ['jdoe', 'closed']) scene.directory.add(name);
		await run(leak('jdoe'));
		const notes = await scene.notes();
		scene.settings.isDryRun = true;
		expect(await run(leak('closed'))).toEqual(['dryRun closed', 'dryRun jdoe', 'withdrawn jdoe']);
		expect(await run()).toEqual([]);
		expect(await scene.notes()).toEqual(notes);

		scene.settings.isDryRun = false;
		const [, { id }] = await tenant.cases();
		await scene.decide((tx) => closeCase(tx, id, { reason: 'Done' }));
		expect(await run()).toEqual(['asked jdoe']);
	});

	test('is listed with the most urgent first, in pages', async () => {
		for (const name of ['a', 'b', 'c']) scene.directory.add(name);
		await run([leak('a'), leak('b'), leak('c', COOKIE)]);
		const page = async (offset) =>
			(await listWaitingRequests(tenant.store.db, { limit: 2, offset })).map(({ account }) => account);
		expect([await page(0), await page(2)]).toEqual([['c', 'a'], ['b']]);
	});
});

describe('an answer', () => {
	beforeEach(async () => {
		scene.directory.add('jdoe');
		await run(leak('jdoe'));
	});

	test('gives its Name work at once, and stands in the history under its approver', async () => {
		expect(await scene.isDue()).toBe(false);
		expect(await approve({ approver: 'First@Example.com' })).toEqual([undefined]);
		expect(await scene.isDue()).toBe(true);
		await scene.execute();
		const entries = (await tenant.rows('entries')).sort((a, b) => a.revision - b.revision).slice(2);
		expect(entries.map((entry) => `${entry.actor}: ${describeEntry(entry)}`)).toEqual([
			'Contain: Asked whether to contain jdoe in Test',
			'First@Example.com: Approved containing jdoe in Test',
			'Contain: Stopping the password of jdoe in Test',
			'Contain: Revoking the sessions of jdoe in Test',
			'Contain: jdoe contained in Test',
			'Contain: 1 finding dealt with: each of its accounts is contained',
			'Contain: Case closed: dealt with',
		]);
	});

	test('of someone who is no approver, or to no request, changes nothing and says why', async () => {
		const entries = await tenant.rows('entries');
		expect(await approve({ approver: 'member@example.com' })).toEqual([
			expect.stringContaining("not among the 'Approvers'"),
		]);
		expect(await approve({ ids: ['', 'watch'] })).toEqual(Array(2).fill('There is no such request.'));
		expect(await tenant.rows('entries')).toEqual(entries);
		expect(await scene.execute()).toEqual([]);
	});

	test('does not count while the workflow is not published', async () => {
		await scene.decide(({ db }) => db.updateTable('names').set({ isPublished: 0 }).execute());
		expect(await approve()).toEqual([expect.stringContaining('is not published')]);
	});

	test('of an approver who has just been added counts at the second try', async () => {
		scene.settings.approvers = ['new@example.com'];
		await approve({ approver: 'new@example.com' });
		expect(await scene.isDue()).toBe(true);
		await scene.execute();
		expect(await approve({ approver: 'new@example.com' })).toEqual([undefined]);
	});

	test.each([true, false])(
		'(%s) of an approver who has been removed is set aside, and the others are asked again',
		async (isApproved) => {
			scene.settings.approvers = [SECOND];
			await scene.answer(isApproved, { approver: FIRST });
			expect(await run()).toEqual(['answerSetAside jdoe']);
			expect(scene.directory.writes).toEqual([]);
			expect(scene.mails.at(-1)).toMatchObject({
				to: [SECOND],
				subject: '[P2] Approve containment of jdoe in Test',
			});
			await approve({ approver: SECOND });
			expect(await run()).toEqual(['contained jdoe']);
		},
	);

	test('of two at once, the first stands and the other approver is told', async () => {
		const ids = await waitingIds();
		const [[first], [second]] = await Promise.all([decline({ ids }), decline({ ids, approver: SECOND })]);
		expect([first, second].filter(Boolean)).toEqual([
			expect.stringMatching(/^It was already declined by \S+, and that stands/),
		]);
		expect(await approve({ ids })).toEqual([first ?? second]);
		expect(await run()).toEqual(['declined jdoe']);
		expect(scene.directory.writes).toEqual([]);
	});
});

describe('without asking', () => {
	beforeEach(() => {
		scene.settings.automaticPerHour = 2;
	});
	const urgent = (name) => leak(scene.directory.add(name).name, COOKIE);

	test('P1 accounts are contained up to the number an hour', async () => {
		const actions = await run(['a', 'b', 'c'].map(urgent));
		expect(actions.map((action) => action.split(' ')[0])).toEqual(['asked', 'contained', 'contained']);
		expect(scene.lastText()).toContain('Nobody was asked');
		expect(await run(urgent('d'))).toEqual(['asked d']);
		clock.pass(HOUR_MS);
		expect(await run(urgent('e'))).toEqual(['contained e']);
	});

	test.each([
		['a P2', () => leak('jdoe'), 'watch'],
		['a bare name', () => leakOfName('jdoe', { cookies: COOKIE.cookies }), 'watch'],
		['a Windows name', () => leak('CORP\\jdoe', { ...COOKIE, victim_type: 'employee' }), 'watch'],
		['a tagged address', () => leak('jdoe+vpn@example.com', COOKIE), 'watch'],
		['a finding of day one', () => leak('jdoe', COOKIE), 'dayOne'],
		['an imported finding', () => leak('jdoe', COOKIE), 'import'],
		[
			'a P2 beside a P1 whose password is gone',
			() => [leak('jdoe'), leak('jdoe', { ...COOKIE, breach_date: LONG_AGO })],
			'watch',
		],
	])('%s is asked about', async (_, leaks, origin) => {
		scene.directory.add('jdoe');
		await tenant.record(leaks(), { origin });
		expect(await run()).toEqual(['asked jdoe']);
		expect(scene.directory.writes).toEqual([]);
	});

	test('an admin, a protected account, a finding of a dry run and a declined case are never touched', async () => {
		scene.directory.add('root', { isAdmin: true });
		for (const name of ['listed', 'dry', 'declined']) scene.directory.add(name);
		Object.assign(scene.settings, { isDryRun: true, protectedAccounts: ['listed'] });
		expect(await run(leak('dry', COOKIE))).toEqual(['dryRun dry']);
		scene.settings.isDryRun = false;
		expect(await run(leak('declined'))).toEqual(['asked declined', 'asked dry']);
		await decline();
		await run();
		expect(await run(['root', 'listed', 'declined'].map((name) => leak(name, COOKIE)))).toEqual([
			'asked declined',
			'protected listed',
			'protected root',
		]);
		expect(scene.directory.writes).toEqual([]);
	});
});

describe('an imported outcome', () => {
	async function importLeak(record, past) {
		await tenant.record(record, { origin: 'import' });
		const [finding] = (await selectFindings(tenant.store.db).execute()).map(toCaseFinding);
		const leaks = [{ finding, login: 'jdoe@example.com' }];
		await scene.decide((tx) => importOutcome(tx, { directory: 'Test', accountName: 'jdoe', leaks, ...past }));
	}

	test.each([
		[{ outcome: 'declined' }, []],
		[{ outcome: 'unanswered' }, []],
		[{ outcome: 'contained' }, []],
		[{ outcome: 'changed' }, ['asked jdoe']],
		[{ outcome: 'notFound' }, ['asked jdoe']],
		[{ outcome: 'dryRun', isDryRun: true }, ['asked jdoe']],
	])('%j leads to %j, and to no write', async (past, actions) => {
		scene.directory.add('jdoe');
		await importLeak(leak('jdoe'), past);
		expect(await run()).toEqual(actions);
		expect(scene.directory.writes).toEqual([]);
	});

	test("leaves a record's other logins to be asked about", async () => {
		for (const name of ['jdoe', 'other']) scene.directory.add(name);
		await importLeak(
			leakOfMany([
				['jdoe@example.com', SHOP],
				['other@example.com', SHOP],
			]),
			{ outcome: 'declined' },
		);
		expect(await run()).toEqual(['asked other']);
	});

	test('of a contained account is noticed when the account is enabled again', async () => {
		scene.directory.add('jdoe');
		await importLeak(leak('jdoe'), { outcome: 'contained', accountId: 'jdoe', held: ['password'] });
		clock.pass(HOUR_MS);
		expect(await run()).toEqual(['asked jdoe', 'undone jdoe']);
	});
});
