import { readFileSync } from 'node:fs';
import { testCrashes } from './support/crashes';
import { ACCOUNT, fileMarkedLeaks, JIRA_AUTHORIZATION, SECRETS } from './support/secrets';
import { ACCESS_KEY, CASES_CREDENTIAL, useStage } from './support/stage';

const stage = useStage({ workers: 2, heapMb: 512 });

/** Every row of the cases' tables and of n8n's own, as text. */
async function dumpPostgres(): Promise<string> {
	const tables = await stage.database.query(
		"select schemaname, tablename from pg_tables where schemaname = 'public' or schemaname like 'threat_intel_%'",
	);
	const selects = tables.map(
		({ schemaname, tablename }) => `select t::text from "${schemaname}"."${tablename}" t`,
	);
	return JSON.stringify(await stage.database.query(selects.join(' union all ')));
}

describe('in queue mode with two workers, on PostgreSQL', () => {
	test('the built-in database fails publishing, with its cure', async () => {
		await stage.addCredential({ type: CASES_CREDENTIAL, data: { tenant: 'main', accessKey: ACCESS_KEY } });
		const withCure = /cannot be used, since this n8n runs in queue mode.*Set 'Database' to PostgreSQL/;
		await expect(stage.watch()).rejects.toThrow(withCure);
		await expect(stage.fileInJira()).rejects.toThrow(withCure);
	});

	test('a wrong password fails publishing, with its cure', async () => {
		const data = { ...stage.casesCredentialData(), password: 'MARKED-wrong-password' };
		await stage.addCredential({ type: CASES_CREDENTIAL, data });
		await expect(stage.watch()).rejects.toThrow(/refuses the login.*Check 'User' and 'Password'/);
	});

	testCrashes(stage);

	test('the workers file the tickets, and no secret is in PostgreSQL or a log', async () => {
		await fileMarkedLeaks(stage);
		const workerLogs = stage.n8n.workers.map(({ logFile }) => readFileSync(logFile, 'utf8')).join();
		expect(workerLogs).toContain('Worker started execution');
		const stored = [await dumpPostgres(), readFileSync(stage.n8n.logFile, 'utf8'), workerLogs].join();
		const found = [ACCOUNT, JIRA_AUTHORIZATION, ...SECRETS].filter((text) => stored.includes(text));
		expect(found).toEqual([ACCOUNT]);
	});
});
