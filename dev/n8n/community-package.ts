import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../checkout';
import { atExit, removeFolder, temporaryFolder } from './cleanup';
import { npm, runCommand } from './command';
import { cacheFolder } from './release';

/** The commit of release 0.2.0. */
export const LAST_RELEASE = 'ed91a3c';

const KEEP_TARBALLS_MS = 24 * 3_600_000;
const SHARED_SOURCE = ['credentials', 'nodes', 'icons', 'gulpfile.js', 'tsconfig.json', 'package-lock.json'];
const SHIPPED = ['package.json', 'README.md', 'LICENSE', 'workflows'];
const CASES_SOURCE = [...SHIPPED, 'credentials', 'nodes', 'src'].map((path) => `cases/${path}`);

/** Each package's folder, and all that its tarball is made from. */
const PACKAGES = {
	root: { folder: CHECKOUT, source: [...SHARED_SOURCE, ...SHIPPED, 'tsconfig.build.json'] },
	cases: { folder: join(CHECKOUT, 'cases'), source: [...SHARED_SOURCE, ...CASES_SOURCE, 'dev/build'] },
};

export type PackageName = keyof typeof PACKAGES;

function filesAt(path: string): string[] {
	const stats = fs.statSync(join(CHECKOUT, path), { throwIfNoEntry: false });
	if (!stats?.isDirectory()) return stats ? [path] : [];
	return fs.readdirSync(join(CHECKOUT, path)).flatMap((name) => filesAt(`${path}/${name}`));
}

function digestOf(paths: string[]): string {
	const hash = createHash('sha256');
	for (const file of paths.flatMap(filesAt).sort()) {
		hash.update(`\0${file}\0`).update(fs.readFileSync(join(CHECKOUT, file)));
	}
	return hash.digest('hex').slice(0, 20);
}

function removeUnused(cache: string): void {
	for (const path of fs.readdirSync(cache).map((name) => join(cache, name))) {
		const usedAt = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
		if (usedAt < Date.now() - KEEP_TARBALLS_MS) removeFolder(path);
	}
}

/** `build` gives the folder to pack. The tarball is renamed into place, so several checkouts can share the cache. */
async function cachedTarball(name: string, build: () => Promise<string>): Promise<string> {
	const cache = join(cacheFolder(process.env), 'tarballs');
	const tarball = join(cache, `${name}.tgz`);
	if (!fs.existsSync(tarball)) {
		fs.mkdirSync(cache, { recursive: true });
		removeUnused(cache);
		const draft = fs.mkdtempSync(join(cache, 'draft-'));
		atExit(() => removeFolder(draft));
		// It is built here and not by `prepack`, which a user's ignore-scripts setting would skip.
		await npm(['pack', '--ignore-scripts', '--pack-destination', draft], await build());
		fs.renameSync(join(draft, ...fs.readdirSync(draft)), tarball);
		removeFolder(draft);
	}
	fs.utimesSync(tarball, new Date(), new Date());
	return tarball;
}

/** A package of this checkout. It is built again only when its source has changed. */
export async function packedTarball(name: PackageName = 'root'): Promise<string> {
	const { folder, source } = PACKAGES[name];
	return await cachedTarball(`${name}-${digestOf(source)}`, async () => {
		await npm(['run', 'build', name], CHECKOUT);
		return folder;
	});
}

/** The one package of release 0.2.0, built from the project's git history. */
export async function releasedTarball(): Promise<string> {
	return await cachedTarball(`release-${LAST_RELEASE}`, async () => {
		const folder = temporaryFolder('release');
		await runCommand('git', ['archive', '--output', join(folder, 'source.tar'), LAST_RELEASE], CHECKOUT);
		await runCommand('tar', ['-xf', 'source.tar'], folder);
		fs.symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
		await npm(['run', 'build'], folder);
		return folder;
	});
}

/** Adds or replaces packages. A spec is anything that npm installs, such as a tarball's absolute path or a git URL. */
export async function installCommunityPackages(userFolder: string, specs: string[]): Promise<void> {
	const folder = join(userFolder, '.n8n', 'nodes');
	fs.mkdirSync(folder, { recursive: true });
	await npm(['install', '--prefix', folder, '--legacy-peer-deps', ...specs], folder);
}
