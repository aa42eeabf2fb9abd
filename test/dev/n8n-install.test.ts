import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder, temporaryFolder } from '../../dev/n8n/cleanup';
import { npm, runCommand } from '../../dev/n8n/command';
import { ensureInstalled } from '../../dev/n8n/install';
import { ensureNode24 } from '../../dev/n8n/node24';
import { chooseRelease } from '../../dev/n8n/release';

// A real install takes minutes and gigabytes.
jest.mock('../../dev/n8n/command');

let cache: string;
const releaseFor = (nodeMajor: number, env = {}) =>
	chooseRelease({ THREAT_INTEL_CACHE: cache, ...env }, nodeMajor);

beforeEach(() => {
	cache = temporaryFolder('cache');
	jest.mocked(npm).mockReset().mockResolvedValue();
	jest.spyOn(process.stderr, 'write').mockReturnValue(true);
});
afterEach(() => {
	jest.restoreAllMocks();
	removeFolder(cache);
});

test('the running Node decides the version', () => {
	expect(releaseFor(24).version).toBe('2.40.7');
	expect(releaseFor(20).version).toBe('1.123.81');
});

test('n8n 2 under an older Node needs a Node 24 beside it', () => {
	const env = { N8N_VERSION: '2.40.7' };
	expect(() => releaseFor(20, env)).toThrow('set N8N_NODE');
	expect(releaseFor(20, { ...env, N8N_NODE: process.execPath }).node).toBe(process.execPath);
});

test('an unfinished install starts afresh, and a finished one is kept', async () => {
	const release = releaseFor(20);
	jest.mocked(npm).mockRejectedValueOnce(new Error('interrupted'));
	await expect(ensureInstalled(release)).rejects.toThrow('interrupted');
	const leftover = join(release.folder, 'node_modules', 'half-written');
	mkdirSync(leftover, { recursive: true });

	await ensureInstalled(release);
	expect(existsSync(leftover)).toBe(false);

	jest.mocked(npm).mockClear();
	await ensureInstalled(release);
	expect(npm).not.toHaveBeenCalled();
});

test('an install that is still running is left alone', async () => {
	const release = releaseFor(20);
	mkdirSync(release.folder);
	writeFileSync(join(release.folder, '.installing'), String(process.pid));
	await expect(ensureInstalled(release)).rejects.toThrow(`Process ${process.pid} is installing`);
});

const PINNED = join(__dirname, '../../dev/n8n/versions');

test.each(readdirSync(PINNED))(
	'n8n %s is installed from a lockfile that pins every package and names no registry',
	async (version) => {
		const release = releaseFor(24, { N8N_VERSION: version });
		await ensureInstalled(release);
		expect(npm).toHaveBeenCalledWith(['ci', '--ignore-scripts'], release.folder);
		const { '': root, ...packages } = JSON.parse(
			readFileSync(join(release.folder, 'package-lock.json'), 'utf8'),
		).packages;
		expect(root.dependencies).toEqual({ n8n: version });
		expect(
			Object.keys(packages).filter(
				(name) => packages[name].resolved || !(packages[name].integrity || packages[name].inBundle),
			),
		).toEqual([]);
	},
);

test('an install from another lockfile is replaced', async () => {
	const release = await ensureInstalled(releaseFor(20));
	writeFileSync(join(release.folder, '.installed'), 'of an earlier lockfile');
	jest.mocked(npm).mockClear();
	await ensureInstalled(release);
	expect(npm).toHaveBeenCalledWith(['ci', '--ignore-scripts'], release.folder);
});

test('a version without a lockfile is refused with those that have one', async () => {
	await expect(ensureInstalled(releaseFor(24, { N8N_VERSION: '2.0.0' }))).rejects.toThrow(
		'Set N8N_VERSION to 1.123.81 or 2.40.7',
	);
});

test('a failed download says in a few lines what failed and what to try', async () => {
	const output = ['"npm ci" failed:', 'npm error code ENOSPC', ...Array(60).fill('npm error more')];
	jest.mocked(npm).mockRejectedValueOnce(new Error(output.join('\n')));
	const lines = await ensureInstalled(releaseFor(20)).catch(({ message }) => message.split('\n'));
	expect(lines).toHaveLength(6);
	expect(lines.join(' ')).toMatch(/could not download n8n 1\.123\.81.*ENOSPC.*3 GB of disk/);
});

test('the demo fetches a missing Node 24 with micromamba, or says what to install', async () => {
	jest.spyOn(console, 'error').mockReturnValue();
	const run = jest.mocked(runCommand).mockReset().mockResolvedValue();
	const env = { THREAT_INTEL_CACHE: cache };
	await ensureNode24(env, 24);
	await ensureNode24({ N8N_NODE: process.execPath }, 20);
	await ensureNode24(env, 20);
	expect(run.mock.calls).toMatchObject([
		['micromamba', expect.arrayContaining([join(cache, 'node-24'), 'nodejs=24']), expect.anything()],
	]);
	run.mockRejectedValue(Object.assign(new Error('spawn micromamba ENOENT'), { code: 'ENOENT' }));
	await expect(ensureNode24(env, 20)).rejects.toThrow(/needs Node.js 24.*install micromamba/);
});
