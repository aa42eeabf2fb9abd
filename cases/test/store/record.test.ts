import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { closeCase } from '../../src/store/decisions';
import { describeCase } from '../../src/store/text';
import { card, flawOn, found, infection, password } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';

const tenant = useTenant();
const clock = useClock();

const cards = (from, count) => Array.from({ length: count }, (_, index) => found('card', card(from + index)));
const close = ({ id }) => tenant.store.write({ actor: 'kim' }, (tx) => closeCase(tx, id, { reason: 'Done' }));
const onList = (name) => ({ watchlists: [{ id: name, name }] });

describe('recording', () => {
	it('opens a case, and changes nothing for the same finding again', async () => {
		const leak = found('credential', password('kim'));
		expect(await tenant.record([leak, leak])).toHaveLength(1);
		expect(await tenant.record(leak)).toEqual([]);
		expect(await tenant.cases()).toMatchObject([
			{ id: leak.group.id, state: 'open', priority: 'P2', openCount: 1 },
		]);
		expect(await tenant.entryTypes()).toEqual(['found', 'caseOpened']);
	});

	it('reopens a closed case for a second password, and leaves the first dealt with', async () => {
		await tenant.record(found('credential', password('kim')));
		await close((await tenant.cases())[0]);
		await tenant.record(found('credential', password('kim', 'Second-Secret')));
		expect(await tenant.cases()).toMatchObject([{ state: 'open', findingCount: 2, openCount: 1 }]);
		expect(await tenant.entryTypes()).toEqual([
			'found',
			'caseOpened',
			'settled',
			'caseClosed',
			'found',
			'caseReopened',
		]);
	});

	it('follows a flaw that rises, is fixed and comes back, twice', async () => {
		const flaw = (status, severity = 'Critical') =>
			found('vulnerability', flawOn('vpn', severity), { status });
		await tenant.record(flaw('new', 'High'));
		await tenant.record(flaw('escalated'));
		for (let round = 0; round < 2; round++) {
			await tenant.record(flaw('resolved'));
			expect(await tenant.cases()).toMatchObject([{ state: 'closed', resolvedCount: 1 }]);
			await tenant.record(flaw('new'));
		}
		expect(await tenant.cases()).toMatchObject([{ state: 'open', priority: 'P1', findingCount: 1 }]);
		expect((await tenant.entryTypes()).filter((type) => type !== 'found')).toEqual([
			'caseOpened',
			'caseEscalated',
			'caseClosed',
			'caseReopened',
			'caseClosed',
			'caseReopened',
		]);
	});

	it('takes a rise that two watches report for one piece of news', async () => {
		const rise = () =>
			found('credential', { ...password('kim'), cookies: 'sid=Marked-Cookie' }, { status: 'escalated' });
		await tenant.record([found('credential', password('kim')), rise()]);
		await close((await tenant.cases())[0]);
		clock.pass(1000);
		expect(await tenant.record(rise())).toEqual([]);
		expect(await tenant.cases()).toMatchObject([{ state: 'closed', priority: 'P1' }]);
	});

	it('raises the password that has risen, of two that share an ID', async () => {
		const [first, second] = ['First-Secret', 'Second-Secret'].map((secret) => password('kim', secret));
		await tenant.record([found('credential', first), found('credential', second)]);
		await tenant.record(found('credential', { ...first, cookies: 'sid=Marked' }, { status: 'escalated' }));
		const risen = (await tenant.rows('findings')).filter(({ priority }) => priority === 'P1');
		expect(risen).toMatchObject([{ id: found('credential', first).emissionId }]);
	});

	it('stores and finds text with a NUL, which PostgreSQL refuses, without it', async () => {
		const leak = found('credential', password('kim'));
		await tenant.record({ ...leak, group: { ...leak.group, name: 'kim\0@example.com' } });
		const named = tenant.store.db.selectFrom('cases').select('name').where('name', '=', 'kim@\0example.com');
		expect(await named.execute()).toEqual([{ name: 'kim@example.com' }]);
	});

	it('makes no case of a fix whose flaw it never had', async () => {
		await tenant.record(found('vulnerability', flawOn('vpn'), { status: 'resolved' }));
		expect(await tenant.cases()).toEqual([]);
	});

	it('takes a leak for news when day one read it just before the watch', async () => {
		const leak = found('credential', password('kim'));
		await tenant.record(leak, { origin: 'dayOne' });
		await tenant.record(leak);
		expect(await tenant.cases()).toMatchObject([{ origin: 'watch', findingCount: 1 }]);
	});

	it('stores no secret', async () => {
		await tenant.record([found('credential'), found('card')]);
		const stored = JSON.stringify([await tenant.rows('entries'), await tenant.rows('caseTerms')]);
		expect(stored).toContain('test.user@example.com');
		expect(stored).not.toMatch(/Marked-Secret|4111111111111111/);
	});
});

describe('a batch of cards', () => {
	it('ends when it is closed, or with the day in the zone of the watch', async () => {
		const zone = { timeZone: 'Pacific/Auckland' };
		clock.set('2026-06-15T10:00:00Z');
		await tenant.record(cards(0, 60), zone);
		await tenant.record(cards(60, 57), zone);
		await close((await tenant.cases())[0]);
		await tenant.record(cards(117, 68), zone);
		clock.pass(DAY_MS / 8);
		await tenant.record(cards(185, 5), zone);
		expect(await tenant.cases()).toMatchObject([
			{ state: 'closed', findingCount: 117 },
			{ state: 'open', findingCount: 68 },
			{ state: 'open', findingCount: 5 },
		]);
	});

	it('takes a card whose security code turns up later back into its own case', async () => {
		await tenant.record(found('card', card(1)));
		clock.pass(DAY_MS);
		await tenant.record(found('card', { ...card(1), cvv: '123' }, { status: 'escalated' }));
		expect(await tenant.cases()).toMatchObject([{ priority: 'P1', findingCount: 1 }]);
	});

	it('counts all its cards in its title, also those that it does not read', async () => {
		await tenant.record(cards(0, 1234));
		const [batch] = await tenant.cases();
		const { title } = await describeCase(tenant.store.db, batch, { format: 'plain', timeZone: 'UTC' });
		expect(title).toBe('1,234 leaked cards under BIN 411111');
	});
});

describe('a device', () => {
	it('is one case by its name only within one watchlist', async () => {
		await tenant.record([
			found('credential', infection('kim', 'DESKTOP-01'), onList('north')),
			found('credential', infection('lee', 'DESKTOP-01'), onList('south')),
		]);
		await tenant.record(found('credential', infection('kim', 'DESKTOP-01', 'vpn'), onList('north')));
		expect((await tenant.cases()).map(({ findingCount }) => findingCount).sort()).toEqual([1, 2]);
	});

	it('is one case by its hardware ID in any watchlist', async () => {
		await tenant.record(found('credential', infection('kim'), { ...onList('north'), hardwareId: 'one' }));
		await tenant.record(found('credential', infection('lee'), { ...onList('south'), hardwareId: 'one' }));
		expect(await tenant.cases()).toMatchObject([{ findingCount: 2 }]);
	});
});
