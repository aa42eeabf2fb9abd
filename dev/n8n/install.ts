import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder } from './cleanup';
import { npm } from './command';
import { chooseRelease, type Release } from './release';
import { buildSqlite } from './sqlite-driver';

const PROGRESS_INTERVAL_MS = 15_000;
const SHOWN_ERROR_LINES = 4;
/** A lockfile for each version. Its manifest overrides xlsx, which n8n takes from a CDN and not from a registry. */
const PINNED = join(__dirname, 'versions');

const report = (line: string) => process.stderr.write(`${line}\n`);

async function step(label: string, work: () => Promise<void>): Promise<void> {
	const startedAt = Date.now();
	report(`  ${label}`);
	const timer = setInterval(
		() => report(`    still working after ${Math.round((Date.now() - startedAt) / 1000)} s`),
		PROGRESS_INTERVAL_MS,
	);
	await work().finally(() => clearInterval(timer));
}

function isRunning(pid: number): boolean {
	try {
		return process.kill(pid, 0);
	} catch {
		return false;
	}
}

/** Two installs at once would delete each other's files. The lock of one that died doesn't count. */
function takeLock(lockFile: string): void {
	const holder = existsSync(lockFile) ? Number(readFileSync(lockFile, 'utf8')) : 0;
	if (holder > 0 && isRunning(holder)) {
		throw new Error(`Process ${holder} is installing n8n. Wait for it, or delete ${lockFile} if it isn't.`);
	}
	writeFileSync(lockFile, String(process.pid));
}

function lockfileOf({ version }: Release): string {
	const lockfile = join(PINNED, version, 'package-lock.json');
	if (existsSync(lockfile)) return readFileSync(lockfile, 'utf8');
	throw new Error(
		`There is no lockfile for n8n ${version}. Set N8N_VERSION to ${readdirSync(PINNED).join(' or ')}, ` +
			'or add one as docs/architecture.md says.',
	);
}

async function download({ version, folder }: Release): Promise<void> {
	await npm(['ci', '--ignore-scripts'], folder).catch((error: Error) => {
		const reasons = error.message.split('\n').filter((line) => /^npm (error|ERR!) \S/.test(line));
		throw new Error(
			[
				`npm could not download n8n ${version}:`,
				...(reasons.length > 0 ? reasons.slice(0, SHOWN_ERROR_LINES) : [error.message]),
				'Check the network, "npm config get registry" and that 3 GB of disk are free. Then run the command again.',
			].join('\n'),
		);
	});
}

async function install(release: Release): Promise<void> {
	// npm would take the half-written packages of an interrupted install for complete ones.
	removeFolder(join(release.folder, 'node_modules'));
	cpSync(join(PINNED, release.version), release.folder, { recursive: true });
	await step('1/2 Downloading packages', () => download(release));
	await step('2/2 Building sqlite3', () => buildSqlite(release));
}

/** Installs n8n into the cache, unless a finished install of the same lockfile is there. */
export async function ensureInstalled(release = chooseRelease()): Promise<Release> {
	const digest = hash('sha256', lockfileOf(release));
	const marker = join(release.folder, '.installed');
	if (existsSync(marker) && readFileSync(marker, 'utf8') === digest) return release;

	const lockFile = join(release.folder, '.installing');
	mkdirSync(release.folder, { recursive: true });
	takeLock(lockFile);
	rmSync(marker, { force: true });
	report(
		`Installing n8n ${release.version} into ${release.folder}. This happens once, and takes minutes and 3 GB.`,
	);
	await install(release).finally(() => rmSync(lockFile, { force: true }));
	writeFileSync(marker, digest);
	return release;
}
