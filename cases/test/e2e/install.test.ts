import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CASES_WORKFLOWS, packedTarball } from '../../../dev/n8n';
import { listWorkflowFiles, readWorkflowFile } from '../../../dev/n8n/workflow-files';
import { followInstallSteps } from '../../../test/e2e/support/install-steps';
import { expectToFit } from '../../../test/support/workflow-files';
import manifest from '../../package.json';
import { CASES_CREDENTIAL, DOMAIN, useStage } from './support/stage';

const WHAT_RUNS = [
	/^(package\.json|README\.md|LICENSE)$/,
	/^dist\/(bundle\.js|THIRD-PARTY-LICENSES\.txt)$/,
	/^dist\/(credentials|nodes)\/[\w/]+\.(credentials\.js|node\.js|node\.json)$/,
	/^dist\/icons\/[\w.]+\.svg$/,
	/^workflows\/[\w/-]+\.json$/,
];

const NODES = ['Case', 'CaseTrigger', 'Dashboard', 'WatchTrigger'].map(
	(name) => `${manifest.name}.threatIntel${name}`,
);

const stage = useStage({
	install: async (home) => void (await followInstallSteps('Docker', { n8n: [home] }, { withCases: true })),
});

test('the tarball holds what runs and the workflow files, and nothing else', async () => {
	const listing = execFileSync('tar', ['-tzf', await packedTarball('cases')], { encoding: 'utf8' });
	const files = listing.match(/(?<=^package\/).+/gm);
	const { credentials, nodes } = manifest.n8n;
	const codexFiles = nodes.map((file) => `${file}on`);
	const workflows = listWorkflowFiles(CASES_WORKFLOWS).map((file) => `workflows/${file}`);
	expect(files).toEqual(
		expect.arrayContaining([...credentials, ...nodes, ...codexFiles, ...workflows, 'LICENSE']),
	);
	expect(files.filter((file) => !WHAT_RUNS.some((pattern) => pattern.test(file)))).toEqual([]);
});

test('installed by the steps for Docker and with no registry, both packages load, serve their icons and file a ticket', async () => {
	const { n8n, sandbox, jira } = stage;
	const installed = readdirSync(join(n8n.userFolder, '.n8n', 'nodes', 'node_modules'));
	expect(installed.filter((name) => !name.startsWith('.'))).toEqual([
		'n8n-nodes-threat-intel',
		manifest.name,
	]);

	const types = [
		...(await n8n.rest.file('/types/nodes.json')),
		...(await n8n.rest.file('/types/credentials.json')),
	];
	for (const name of [...NODES, CASES_CREDENTIAL]) {
		const { iconUrl } = types.find((type) => type.name === name);
		for (const path of [iconUrl.light, iconUrl.dark])
			expect(await n8n.rest.file(`/${path}`)).toMatch(/^<svg/);
	}

	await stage.watch();
	await stage.fileInJira();
	sandbox.records.add('credential', `kim@${DOMAIN}`, { victim_type: 'employee', severity: 'high' });
	await stage.until('a ticket', () => jira.issues.length === 1);
});

test("every workflow file imports untouched, and fits the descriptions of this n8n's nodes", async () => {
	for (const file of listWorkflowFiles(CASES_WORKFLOWS)) {
		const workflow = readWorkflowFile(CASES_WORKFLOWS, file);
		expect((await stage.n8n.workflows.create(workflow)).nodes).toMatchObject(workflow.nodes);
		for (const node of workflow.nodes) expectToFit(node, await stage.n8n.describe(node));
	}
});
