import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { CASE_TABLES } from '../../src/database/schema';
import { acceptCase } from '../../src/store/decisions';
import { saveSettings } from '../../src/watch/dayOne';
import { sweep } from '../../src/watch/retention';
import { card, flawOn, found, infection, password } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';
import { openTicketFor } from '../support/ticket-row';

const tenant = useTenant();
const clock = useClock();

beforeEach(async () => await saveSettings(tenant.store, { name: 'Watch', keepDays: 30 }));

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

it('goes by the watch that keeps the longest', async () => {
	await saveSettings(tenant.store, { name: 'Cards', keepDays: 400 });
	await tenant.record(found('card', card(1)));
	expect(await sweepAfter(31)).toEqual(['411111']);
});
