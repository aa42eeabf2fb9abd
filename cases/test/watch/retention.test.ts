import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { CASE_TABLES } from '../../src/database/schema';
import { deleteName } from '../../src/names/hold';
import { acceptCase } from '../../src/store/decisions';
import { saveSettings } from '../../src/watch/dayOne';
import { sweep } from '../../src/watch/retention';
import { card, flawOn, found, infection, password } from '../support/findings';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { openTicketFor } from '../support/ticket-row';

const tenant = useTenant();
const clock = useClock();

async function addWatch(name, keepDays) {
	await giveName(tenant, { name, on: 'watch' });
	await saveSettings(tenant.store, { name, keepDays });
}

beforeEach(async () => await addWatch('Watch', 30));

async function sweepAfter(days) {
	clock.pass(days * DAY_MS);
	await sweep(tenant.store, Infinity);
	return (await tenant.cases()).map(({ name }) => name).sort();
}

it('deletes a case with all its rows after Keep Days, however large, and not before', async () => {
	const cards = Array.from({ length: 1200 }, (_, serial) => found('card', card(serial)));
	await tenant.record([...cards, found('credential', infection('kim'))]);
	expect(await sweepAfter(29)).toEqual(['411111', 'LAPTOP-7']);
	expect(await sweepAfter(2)).toEqual([]);
	const left = await Promise.all(CASE_TABLES.map((table) => tenant.rows(table)));
	expect(left.flat()).toMatchObject([{ type: 'swept' }]);
});

it('keeps an open flaw, a live exception and an open ticket, but no batch of cards for its ticket', async () => {
	const accepted = found('credential', password('accepted'));
	await tenant.record([
		accepted,
		found('credential', password('ticketed')),
		found('vulnerability', flawOn('vpn')),
		found('card', card(1)),
	]);
	for (const { id, name } of await tenant.cases())
		if (/ticketed|411111/.test(name)) await openTicketFor(tenant, id);
	const terms = { kind: 'risk', reason: 'Known', until: Date.now() + 90 * DAY_MS };
	await tenant.store.write({ actor: 'lee' }, (tx) => acceptCase(tx, accepted.group.id, terms));
	expect(await sweepAfter(31)).toEqual(['Default login', 'accepted@example.com', 'ticketed@example.com']);
});

it('goes by the watch that keeps the longest, until its Name expires', async () => {
	await addWatch('Cards', 400);
	await tenant.record(found('card', card(1)));
	expect(await sweepAfter(31)).toEqual(['411111']);
	await deleteName(tenant.store.db, 'Cards');
	expect(await sweepAfter(0)).toEqual([]);
});

it('gets on even when the poll has used up its time, and notes each step for day one', async () => {
	await tenant.record(Array.from({ length: 60 }, (_, serial) => found('credential', password(`u${serial}`))));
	clock.pass(31 * DAY_MS);
	expect(await sweep(tenant.store, 0)).toEqual({ hasMore: true });
	expect(await tenant.entryTypes()).toContain('swept');
	await sweep(tenant.store, 0);
	expect(await tenant.cases()).toEqual([]);
	expect(await sweep(tenant.store, 0)).toEqual({ hasMore: false });
});
