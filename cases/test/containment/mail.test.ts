import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { COOKIE, leak } from './leaks';
import { FIRST, SECOND, useScene } from './scene';

const scene = useScene();
const { run, tenant, clock } = scene;

const dump = (count, fields = {}, prefix = 'user') =>
	Array.from({ length: count }, (_, index) => leak(scene.directory.add(`${prefix}${index}`).name, fields));

/** Makes each search seem to take this long, which decides how far one run gets. */
function slowDown(msPerSearch) {
	jest.spyOn(performance, 'now').mockImplementation(() => scene.directory.searches.length * msPerSearch);
}
afterEach(() => jest.restoreAllMocks());

async function drain() {
	let runs = 0;
	for (; await scene.isDue(); runs++) await scene.execute();
	return runs;
}

test('30 accounts in one dump give one mail, with the count and the worst priority', async () => {
	await run([...dump(27), ...dump(1, COOKIE, 'urgent'), leak('gone'), leak('unknown')]);
	expect(scene.mails).toMatchObject([
		{ to: [FIRST, SECOND], subject: '[P1] Approve containment of 28 accounts in Test, and 2 reports' },
	]);
	expect(scene.lastText()).toContain('https://n8n.example.com/form/threat-intel-main?page=approvals');
	expect(scene.lastText().match(/(user|urgent)\d+.*: waits for approval/g)).toHaveLength(28);
	expect(scene.lastText()).not.toContain('Marked');

	await scene.approve();
	await scene.execute();
	expect(scene.subjects().slice(1)).toEqual(['[P1] 28 reports on leaked logins in Test']);
});

test.each([
	['P2', {}, 1],
	['P1', COOKIE, 2],
])('a dump of %s that takes many runs is gathered', async (_, fields, mails) => {
	slowDown(600);
	await tenant.record(dump(120, fields));
	expect(await drain()).toBeGreaterThan(10);
	expect(scene.mails).toHaveLength(mails);
	expect(scene.lastText()).toMatch(/And \d+ more, which the dashboard has/);
	expect((await scene.waiting()).filter(({ expiresAt }) => expiresAt)).toHaveLength(120);
});

test('a new P1 is mailed by the next run, behind a dump of other P1s', async () => {
	slowDown(600);
	await tenant.record(dump(60, COOKIE));
	await scene.execute();
	await scene.execute();
	await tenant.record(dump(1, COOKIE, 'late'));
	await scene.execute();
	expect(scene.mails).toHaveLength(2);
	expect(scene.lastText()).toMatch(/^[^]*?-\n\nlate0 in Test/);
	expect(await scene.isDue()).toBe(true);
});

test('a backlog that lasts is mailed every five minutes', async () => {
	slowDown(600);
	await tenant.record(dump(40));
	await scene.execute();
	clock.pass(5 * MINUTE_MS);
	await scene.execute();
	expect(scene.subjects()).toEqual(['[P2] Approve containment of 20 accounts in Test']);
});

test('a trickle gives five mails in a quarter of an hour, a P1 is not held by that, and the rest follows', async () => {
	const record = async (leaks) => {
		await tenant.record(leaks);
		await scene.execute();
	};
	for (const one of dump(7)) await record(one);
	expect(scene.mails).toHaveLength(5);
	await record(dump(1, COOKIE, 'urgent'));
	expect(scene.subjects()[5]).toBe('[P1] Approve containment of 3 accounts in Test');

	await record(dump(1, {}, 'last'));
	expect(await scene.isDue()).toBe(false);
	clock.pass(15 * MINUTE_MS);
	expect(await drain()).toBe(1);
	expect(scene.subjects()[6]).toBe('[P2] Approve containment of last0 in Test');
});

test('the limit holds no mail up after the clock has gone back', async () => {
	for (const [index, one] of dump(6).entries()) {
		if (index === 5) clock.pass(-2 * HOUR_MS);
		await tenant.record(one);
		await scene.execute();
	}
	expect(scene.mails).toHaveLength(6);
});

describe('while the mail server is down', () => {
	beforeEach(async () => {
		scene.isMailDown = true;
		await run(dump(1));
	});

	test('the mail waits, an outage is noted, and the time to answer does not run', async () => {
		expect(scene.output.at(-1)).toMatchObject({ action: 'mailFailed', text: expect.stringContaining('451') });
		expect(await tenant.rows('outages')).toMatchObject([
			{ system: 'The mail server for Test', endedAt: null },
		]);
		expect(await scene.isDue()).toBe(false);
		clock.pass(2 * DAY_MS);
		expect(await drain()).toBe(1);

		scene.isMailDown = false;
		clock.pass(15 * MINUTE_MS);
		await drain();
		expect(scene.subjects()).toEqual(['[P2] Approve containment of user0 in Test']);
		expect(await scene.waiting()).toMatchObject([{ expiresAt: Date.now() + DAY_MS }]);
		expect(await tenant.rows('outages')).toMatchObject([{ endedAt: Date.now() }]);
	});

	test('an approval on the dashboard is carried out all the same', async () => {
		await scene.approve();
		expect(await scene.execute()).toEqual(['contained user0']);
	});
});
