import { DAY_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { passTime } from '../../src/store/clock';
import { saveSettings } from '../../src/watch/dayOne';
import { sweep } from '../../src/watch/retention';
// Release 0.2.0 wrote these logs, and says beside each history what its cases were. Never regenerate them.
import releasedRows from '../fixtures/case-log-1.json';
import HISTORIES from '../fixtures/case-logs-1.json';
import { card, flawOn, found, infection, password } from '../support/findings';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { importRows, OldLog } from './support';

const tenant = useTenant();
const clock = useClock();

async function describeCases() {
	const [findings, tickets] = [await tenant.rows('findings'), await tenant.rows('tickets')];
	const described = (await tenant.cases()).map(({ id }) => {
		const own = findings.filter(({ caseId }) => caseId === id);
		const ticket = tickets.find(({ caseId }) => caseId === id);
		const unreported = own.filter(({ revision }) => revision > ticket?.reportedRevision).length;
		return {
			id,
			findings: own.map(({ findingId, priority, state }) => `${findingId} ${priority} ${state}`).sort(),
			tickets: ticket ? [`${ticket.name} ${ticket.state}`] : [],
			unreported: ticket?.state === 'open' ? unreported : undefined,
		};
	});
	return described.sort((a, b) => a.id.localeCompare(b.id));
}

it.each(HISTORIES)(
	'gives the cases, tickets and unreported news of history $seed',
	async ({ rows, endedAt, cases }) => {
		clock.set(endedAt);
		await importRows(tenant, rows);
		expect(await describeCases()).toEqual(cases);
	},
);

it('goes on where it was cut off, and changes nothing when it runs again', async () => {
	const [{ rows, endedAt, cases }] = HISTORIES;
	clock.set(endedAt);
	function onPage(rowId) {
		if (rowId >= 20) throw new Error('n8n has stopped');
	}
	await expect(importRows(tenant, rows, { onPage })).rejects.toThrow('n8n has stopped');
	await importRows(tenant, rows);
	expect(await describeCases()).toEqual(cases);
	const entries = await tenant.rows('entries');
	expect(await importRows(tenant, rows)).toMatchObject({ rows: 0 });
	expect(await tenant.rows('entries')).toEqual(entries);
});

it('keeps who did what and when, and gives no note or event to hand out', async () => {
	clock.set('2026-06-20');
	await importRows(tenant, releasedRows);
	const entries = await tenant.rows('entries');
	const { actor, at } = releasedRows.find(({ type }) => type === 'accepted');
	expect(entries.find(({ type }) => type === 'exceptionMade')).toMatchObject({ actor, at: Date.parse(at) });
	expect(entries.filter(({ origin, note }) => origin !== 'import' || note)).toEqual([]);
	expect((await tenant.cases()).map(({ state }) => state).sort()).toEqual(['accepted', 'closed', 'open']);
});

it('skips a damaged row, and names it', async () => {
	const rows = releasedRows.map((row) =>
		row.id === 10 ? { ...row, data: row.data.replace('P2', 'P4') } : row,
	);
	expect(await importRows(tenant, rows)).toEqual({
		rows: rows.length,
		damagedRows: 1,
		firstDamagedRowIds: [10],
	});
});

it("puts what both watches saw into the log's cases, and keeps what only the new one saw as news", async () => {
	const onList = { watchlists: [{ id: 'w1', name: 'Corporate' }] };
	const ofBoth = [
		found('card', card(1)),
		found('credential', infection('kim'), onList),
		found('credential', password('lee')),
	];
	const news = [
		found('card', card(2)),
		found('credential', infection('kim', 'LAPTOP-7', 'vpn'), onList),
		found('credential', password('lee', 'Second-Secret')),
	];
	await tenant.record([...ofBoth, ...news]);
	const log = new OldLog();
	log.found(...ofBoth);
	await importRows(tenant, log.rows);

	const findings = (await tenant.rows('findings')).sort((a, b) => a.revision - b.revision);
	const placeOf = ({ emissionId }) => findings.find(({ id }) => id === emissionId);
	expect(findings).toHaveLength(6);
	expect(ofBoth.map(placeOf)).toMatchObject(
		ofBoth.map(({ group }) => ({ caseId: group.id, origin: 'import' })),
	);
	expect(findings.slice(-2)).toMatchObject(
		news.slice(1).map(({ group }) => ({ caseId: group.id, origin: 'watch' })),
	);
	expect((await tenant.cases()).map(({ findingCount }) => findingCount).sort()).toEqual([1, 1, 2, 2]);
});

describe('a finding that the new watch has recorded too', () => {
	const flaw = (severity, status = 'new') => found('vulnerability', flawOn('vpn', severity), { status });
	const leak = (fields, status) => found('credential', { ...password('kim'), ...fields }, { status });
	const SESSION = { cookies: 'sid=Marked-Cookie' };

	/** Each step happens a minute after the last, in the old log or in the new watch. */
	async function findingsAfter(...steps) {
		const log = new OldLog();
		for (const [where, make] of steps) {
			clock.pass(MINUTE_MS);
			if (where === 'log') log.found(make());
			else await tenant.record(make());
		}
		await importRows(tenant, log.rows, { pageSize: 1 });
		return (await tenant.rows('findings')).map(
			({ priority, state, origin }) => `${priority} ${state} ${origin}`,
		);
	}

	it('stays open if it came back after the log had it as fixed', async () => {
		const steps = [
			['log', () => flaw('High')],
			['log', () => flaw('High', 'resolved')],
			['watch', () => flaw('High')],
		];
		expect(await findingsAfter(...steps)).toEqual(['P2 open watch']);
	});

	it('stays fixed if the log saw its fix last', async () => {
		const steps = [
			['watch', () => flaw('High')],
			['log', () => flaw('High')],
			['log', () => flaw('High', 'resolved')],
		];
		expect(await findingsAfter(...steps)).toEqual(['P2 resolved import']);
	});

	it('keeps a rise that only the new watch saw', async () => {
		const steps = [
			['log', () => flaw('High')],
			['watch', () => flaw('Critical', 'escalated')],
		];
		expect(await findingsAfter(...steps)).toEqual(['P1 open watch']);
	});

	it('is no news for a rise that both saw', async () => {
		const steps = [
			['log', () => leak({})],
			['log', () => leak(SESSION, 'escalated')],
			['watch', () => leak(SESSION, 'escalated')],
		];
		expect(await findingsAfter(...steps)).toEqual(['P1 open import']);
	});

	it('is imported though the watch has two entries of it, in a case with other news', async () => {
		const steps = [
			['log', () => leak({})],
			['watch', () => [leak({ password: 'Second-Secret' }), leak({})]],
			['watch', () => leak(SESSION, 'escalated')],
		];
		expect((await findingsAfter(...steps)).sort()).toEqual(['P1 open watch', 'P2 open watch']);
	});
});

it('loses no half-imported case to retention', async () => {
	await giveName(tenant, { name: 'Watch', on: 'watch' });
	await saveSettings(tenant.store, { name: 'Watch', keepDays: 30 });
	const log = new OldLog();
	log.found(found('credential', password('kim')));
	clock.pass(40 * DAY_MS);
	log.found(found('credential', password('kim', 'Second-Secret')));
	await importRows(tenant, log.rows, { pageSize: 1, onPage: () => sweep(tenant.store, Infinity) });
	expect(await tenant.cases()).toMatchObject([{ findingCount: 2 }]);
});

it('ends no old exception early when the watch looks at the clock in mid-import', async () => {
	const log = new OldLog();
	const [first, second] = ['vpn', 'mail'].map((host) => found('vulnerability', flawOn(host)));
	const terms = (days) => ({
		kind: 'risk',
		reason: 'Known',
		until: Date.now() + days * DAY_MS,
		covers: [first.emissionId],
	});
	log.found(first);
	log.append(first.group.id, 'accepted', terms(10));
	clock.pass(5 * DAY_MS);
	log.found(second);
	log.append(first.group.id, 'accepted', terms(90));
	clock.pass(30 * DAY_MS);
	await importRows(tenant, log.rows, { pageSize: 1, onPage: () => passTime(tenant.store) });
	expect(await tenant.cases()).toMatchObject([{ state: 'accepted', findingCount: 2 }]);
	expect(await tenant.entryTypes()).not.toContain('caseReopened');
});
