import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packedTarball, startN8n } from '../../dev/n8n';
import { temporaryFolder } from '../../dev/n8n/cleanup';
import { seeded, startSandbox } from '../../dev/sandbox';
import { commandsUnder, followInstallSteps } from './support/install-steps';
import { ACTION_TYPE, CREDENTIAL_TYPE, PACKAGE, TRIGGER_TYPE } from './support/nodes';
import { Watch } from './support/watch';

const CHECKOUT = resolve(__dirname, '../..');

/** From a git URL, npm first installs all the development tools, which takes long on a busy machine. */
const INSTALL_TIMEOUT_MS = 900_000;

interface Description {
	name: string;
	iconUrl: { light: string; dark: string };
}

const WHAT_RUNS = [
	/^(package\.json|README\.md|LICENSE)$/,
	/^dist\/(credentials|nodes)\/[\w/.]+\.js$/,
	/^dist\/nodes\/[\w/]+\.node\.json$/,
	/^workflows\/[\w-]+\.json$/,
	/^dist\/icons\/[\w.]+\.svg$/,
];

test('the tarball holds what runs and the workflow files, and nothing else', async () => {
	const listing = execFileSync('tar', ['-tzf', await packedTarball()], { encoding: 'utf8' });
	const files = listing.match(/(?<=^package\/).+/gm) ?? [];
	const { n8n } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
	const workflows = readdirSync(join(CHECKOUT, 'workflows')).flatMap((file) =>
		file.endsWith('.json') ? `workflows/${file}` : [],
	);
	expect(workflows).not.toEqual([]);
	expect(files).toEqual(expect.arrayContaining([...n8n.credentials, ...n8n.nodes, ...workflows, 'LICENSE']));
	expect(files.filter((file) => !WHAT_RUNS.some((pattern) => pattern.test(file)))).toEqual([]);
});

async function installInContainer(home: string) {
	expect(await followInstallSteps('Docker', { n8n: [home] }, { withCases: false })).toEqual(['n8n']);
}

test.each(['Docker', 'Without Docker'])(
	'the steps under "%s" replace an earlier build of the same version',
	async (heading) => {
		const [home, build] = [temporaryFolder('home'), temporaryFolder('build')];
		const installedLicence = () =>
			readFileSync(join(home, '.n8n/nodes/node_modules', PACKAGE, 'LICENSE'), 'utf8');
		execFileSync('tar', ['-xzf', await packedTarball()], { cwd: build });
		writeFileSync(join(build, 'package', 'LICENSE'), 'Earlier');
		execFileSync('tar', ['-czf', 'earlier.tgz', 'package'], { cwd: build });

		await followInstallSteps(heading, { n8n: [home] }, { rootTarball: join(build, 'earlier.tgz') });
		expect(installedLicence()).toBe('Earlier');
		await followInstallSteps(heading, { n8n: [home] });
		expect(installedLicence()).toMatch(/^MIT/);
	},
);

test("the README's steps are those for Docker", () => {
	expect(readFileSync(join(CHECKOUT, 'README.md'), 'utf8')).toContain(commandsUnder('Docker'));
});

test.concurrent.each([
	['the steps for Docker', { install: installInContainer }],
	// npm builds the last commit in a clone of its own.
	['a git URL', { packages: [`git+${pathToFileURL(CHECKOUT)}`] }],
])(
	'installed by %s, the package loads, serves its icons and emits a finding',
	async (_, options) => {
		const n8n = await startN8n(options);
		const sandbox = await startSandbox();
		try {
			const installed = readdirSync(join(n8n.userFolder, '.n8n', 'nodes', 'node_modules'));
			expect(installed.filter((name) => !name.startsWith('.'))).toEqual([PACKAGE]);

			const lists = await Promise.all(
				['nodes', 'credentials'].map((kind) => n8n.rest.file<Description[]>(`/types/${kind}.json`)),
			);
			const names = [ACTION_TYPE, `${ACTION_TYPE}Tool`, TRIGGER_TYPE, CREDENTIAL_TYPE];
			const ours = lists.flat().filter(({ name }) => names.includes(name));
			expect(ours.map(({ name }) => name).sort()).toEqual(names);
			for (const path of ours.flatMap(({ iconUrl }) => [iconUrl.light, iconUrl.dark])) {
				expect(await n8n.rest.file(`/${path}`)).toMatch(/^<svg/);
			}

			const trigger = await Watch.create(n8n, sandbox);
			await trigger.publishAndAwaitBaseline();
			await trigger.expectEmitted([sandbox.records.add('credential', seeded.domains[0])]);
		} finally {
			await Promise.all([n8n.close(), sandbox.close()]);
		}
	},
	INSTALL_TIMEOUT_MS,
);
