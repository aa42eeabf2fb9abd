import { readFileSync } from 'node:fs';
import { search } from '../../../test/e2e/workflows/search';
import { testCrashes } from './support/crashes';
import { ACCOUNT, fileMarkedLeaks, JIRA_AUTHORIZATION, SECRETS } from './support/secrets';
import { CASES_CREDENTIAL, useStage } from './support/stage';

const stage = useStage({ heapMb: 512, env: { N8N_LOG_LEVEL: 'debug' } });

describe('on the built-in database', () => {
	test('a wrong Access Key fails publishing, with its cure', async () => {
		await stage.watch();
		const data = { ...stage.casesCredentialData(), accessKey: 'the key of someone else' };
		await stage.addCredential({ type: CASES_CREDENTIAL, data });
		const withCure = /The Access Key is not that of the tenant.*Enter the key with which the tenant was made/;
		await expect(stage.fileInJira()).rejects.toThrow(withCure);
		await expect(stage.watch({ name: 'Second watch' })).rejects.toThrow(withCure);
	});

	test('a mistyped tenant fails publishing, with its cure', async () => {
		await expect(stage.fileInJira()).rejects.toThrow(/has no tenant.*publish a Watch Trigger/);
	});

	testCrashes(stage);

	test("no secret is in the cases' database, n8n's database, its log or a ticket", async () => {
		await fileMarkedLeaks(stage);
		const files = [`${stage.database.file}-wal`, stage.database.file];
		expect(files.some((file) => readFileSync(file).includes(ACCOUNT))).toBe(true);
		// The place `files` is all else in n8n's folder, and so has each tenant's database and its daily copy.
		expect(search(stage, [ACCOUNT])).toMatchObject({ files: [ACCOUNT], standIns: [ACCOUNT] });
		expect(search(stage, [...SECRETS, JIRA_AUTHORIZATION])).toEqual({ standIns: [JIRA_AUTHORIZATION] });
	});
});
