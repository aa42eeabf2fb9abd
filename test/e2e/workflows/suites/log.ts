import { readFileSync } from 'node:fs';
import { waitFor } from '../../../../dev/n8n';
import { LOG_COLUMNS, toRow } from '../../../../nodes/ThreatIntel/cases/entry';
import { found, password } from '../../../cases/findings';
import { expectFailure, expectSuccess } from '../imported';
import { CaseLog } from '../log';
import { setups } from '../setups';
import { DOMAIN, TABLE_BYTES, type Stage } from '../stage';
import { Jira } from '../stand-ins/jira';
import { createTable, deleteTables, findTable, type Row } from '../tables';

export function describeLog(stage: Stage): void {
	describe('the case log', () => {
		test('is read past damaged and foreign rows, which are reported', async () => {
			const jira = await stage.start(new Jira());
			const log = new CaseLog(stage.n8n);
			await log.append([found('credential', password('ann'))]);
			const damaged = { ...toRow(found('credential', password('bob'))), data: '{"id":' } as Row;
			await (await findTable(stage.n8n, log.name)).insert([damaged, { actor: 'Typed by hand' }]);
			await log.append([found('credential')]);
			// n8n's By Name would write here.
			const copy = await createTable(stage.n8n, [...LOG_COLUMNS], [], `${log.name}-copy`);

			expectSuccess(await (await stage.import(setups.jira(jira.url))).run());
			expect(jira.issues).toHaveLength(2);
			expect(await log.until('damaged')).toMatchObject([{ data: { count: 2, firstRowIds: [2, 3] } }]);
			expect(readFileSync(stage.n8n.logFile, 'utf8')).toContain('Skipped 2 damaged or foreign rows');
			expect(await copy.rows()).toEqual([]);
		});

		test('fails with its cure while the tables are full, and then gets what it missed', async () => {
			const log = new CaseLog(stage.n8n);
			const watch = await stage.import({ ...setups.watch(), options: { heartbeatHours: 5 / 3600 } });
			await watch.publish();
			await log.until('baseline');
			await createTable(stage.n8n, ['text'], [{ text: 'x'.repeat(TABLE_BYTES) }], 'threat-intel-filler');
			stage.sandbox.records.add('credential', DOMAIN, { victim_type: 'employee' });
			const failed = await waitFor('the failure with the finding', async () =>
				(await stage.n8n.executions.list(watch.id)).find(
					({ runData }) => runData.Findings[0].data?.main[0]?.length,
				),
			);
			expectFailure(failed, "n8n's data tables are full");
			expect(failed.error?.description).toContain('N8N_DATA_TABLES_MAX_SIZE_BYTES');

			await deleteTables(stage.n8n, 'threat-intel-filler');
			await log.until('found');
			expect(await log.cases()).toMatchObject([{ open: [{ origin: 'backfill' }] }]);
		});
	});
}
