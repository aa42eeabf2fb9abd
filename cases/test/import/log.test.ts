import { logDigestOf } from '../../src/import/format';
import { importLog } from '../../src/import/log';
import { passTime } from '../../src/store/clock';
// Release 0.2.0 wrote these logs, and says beside each history what its cases were. Never regenerate them.
import releasedRows from '../fixtures/case-log-1.json';
import HISTORIES from '../fixtures/case-logs-1.json';
import { card, found, infection, password } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';

const tenant = useTenant();
const clock = useClock();

async function importRows(rows, { pageSize = 7, failsAfter = Infinity } = {}) {
	async function rowsAfter(rowId) {
		if (rowId >= failsAfter) throw new Error('n8n has stopped');
		return rows.filter(({ id }) => id > rowId).slice(0, pageSize);
	}
	const result = await importLog(
		tenant.store,
		{ tableId: 'log', rowsAfter },
		{ tenant: 'main', timeZone: 'UTC' },
	);
	await passTime(tenant.store);
	return result;
}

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

/** The row that release 0.2.0 wrote for a finding. */
function rowOf({ emissionId: key, ...finding }, id) {
	const row = {
		id,
		key,
		caseId: finding.group.id,
		type: 'found',
		actor: 'watch',
		format: '1',
		data: JSON.stringify(finding),
	};
	return { ...row, at: new Date().toISOString(), checksum: logDigestOf(key, row.caseId, 'found', row.data) };
}

it.each(HISTORIES)(
	'gives the cases, tickets and unreported news of history $seed',
	async ({ rows, endedAt, cases }) => {
		clock.set(endedAt);
		await importRows(rows);
		expect(await describeCases()).toEqual(cases);
	},
);

it('goes on where it was cut off, and changes nothing when it runs again', async () => {
	const [{ rows, endedAt, cases }] = HISTORIES;
	clock.set(endedAt);
	await expect(importRows(rows, { failsAfter: 20 })).rejects.toThrow('n8n has stopped');
	await importRows(rows);
	expect(await describeCases()).toEqual(cases);
	const entries = await tenant.rows('entries');
	expect(await importRows(rows)).toMatchObject({ rows: 0 });
	expect(await tenant.rows('entries')).toEqual(entries);
});

it('keeps who did what and when, and gives no note or event to hand out', async () => {
	clock.set('2026-06-20');
	await importRows(releasedRows);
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
	expect(await importRows(rows)).toEqual({ rows: rows.length, damagedRows: 1, firstDamagedRowIds: [10] });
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
	await importRows(ofBoth.map((finding, index) => rowOf(finding, index + 1)));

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
