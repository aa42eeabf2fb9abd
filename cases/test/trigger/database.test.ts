import { renameSync } from 'node:fs';
import { sql } from 'kysely';
import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { noteDatabaseFault } from '../../src/alerts/databaseFault';
import { fileOf } from '../../src/database/builtIn';
import { toDatabaseFault } from '../../src/database/faults';
import { closeConnections, openStore } from '../../src/database/open';
import { useTriggers } from '../support/case-trigger';
import { found, infection } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';

const tenant = useTenant({ database: 'builtIn' });
const clock = useClock();
const { publish, settle, run } = useTriggers(tenant, clock);

const ALERTS = { name: 'Chat', on: 'alerts', silenceHours: 1000 };
const EVENTS = { name: 'Isolate device', on: 'events' };

const infect = () => tenant.record(found('credential', infection('kim')));
const subjectsOf = ({ delivered }) => delivered.map(({ subject }) => subject.replace('Threat Intel: ', ''));
const allowWrites = (isAllowed) => sql.raw(`pragma query_only = ${!isAllowed}`).execute(tenant.store.db);

/** Gives the function that brings it back. */
async function takeFileAway() {
	await closeConnections();
	renameSync(fileOf('main'), `${fileOf('main')}.away`);
	return async () => {
		renameSync(`${fileOf('main')}.away`, fileOf('main'));
		tenant.store = await openStore({ getCredentials: async () => tenant.credential });
	};
}

test('a database that is missing when n8n starts costs one alert and one failed execution, and nothing is lost', async () => {
	for (const parameters of [ALERTS, EVENTS]) await (await publish(parameters)).unpublish();
	await infect();
	const bringBack = await takeFileAway();
	const chat = await publish(ALERTS, { activation: 'init' });
	const events = await publish(EVENTS, { activation: 'init' });
	await run(2 * HOUR_MS);
	expect(chat.delivered).toMatchObject([
		{ type: 'database', text: expect.stringMatching(/restore the database/) },
	]);
	expect(events.errors).toMatchObject([{ message: expect.stringContaining("no tenant 'main'") }]);

	await bringBack();
	await run(5000);
	expect(subjectsOf(chat).slice(1).sort()).toEqual([
		expect.stringMatching(/^P1/),
		'The database of cases works again',
	]);
	expect(events.delivered).toHaveLength(1);
});

test('one that is soon back gives no alert', async () => {
	const chat = await publish(ALERTS);
	const bringBack = await takeFileAway();
	await run(50_000);
	await bringBack();
	await run(HOUR_MS);
	expect([chat.executions, chat.errors]).toEqual([[], []]);
});

test("when only the watch's writes fail, each channel hears of it without a write, also one that was down", async () => {
	const chat = await publish(ALERTS);
	const mail = await publish({ ...ALERTS, name: 'Mail' }, { step: () => Promise.reject(new Error('Down')) });
	await settle();
	await allowWrites(false);
	noteDatabaseFault(tenant.store.tenantKey, toDatabaseFault(new Error('database or disk is full')));
	await run(10 * MINUTE_MS);
	mail.step = () => undefined;
	await run(10 * MINUTE_MS);
	for (const { delivered } of [chat, mail])
		expect(delivered).toMatchObject([{ text: expect.stringMatching(/no room left.*Free some space/s) }]);

	await allowWrites(true);
	noteDatabaseFault(tenant.store.tenantKey, undefined);
	await run(MINUTE_MS);
	expect(subjectsOf(chat)).toEqual(['The database of cases is failing', 'The database of cases works again']);
});

test('an item whose success could not be written is not handed out again', async () => {
	const events = await publish(EVENTS, { step: async () => void (await allowWrites(false)) });
	await infect();
	await run(HOUR_MS);
	await allowWrites(true);
	await run(HOUR_MS);
	expect([events.executions.length, await tenant.rows('deliveries')]).toEqual([1, []]);
});

test('a wrong Access Key fails publishing, with its cure', async () => {
	const credential = { accessKey: 'not the right key' };
	await expect(publish(EVENTS, { credential })).rejects.toThrow(/Access Key is not that.*Enter the key/);
});
