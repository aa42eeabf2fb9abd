import { execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, waitFor } from '../../../dev/n8n';
import { removeFolder, temporaryFolder } from '../../../dev/n8n/cleanup';
import { findProgram } from './programs';

/** Debian keeps PostgreSQL's server programs off PATH, in a folder for each version. */
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export interface Server {
	/** What n8n needs to use it. */
	env: Record<string, string>;
	stop(): Promise<void>;
}

export async function serve(
	program: string,
	args: string[],
	readyLine: RegExp,
	options: SpawnOptions & { cwd: string },
) {
	// The ready line must come in English. Samba ends when its input does, and so never outlives a killed test.
	const child = spawn(program, args, { ...options, env: { LC_ALL: 'C' }, stdio: 'pipe' });
	const ended = once(child, 'close');
	let output = '';
	for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));

	async function stop(): Promise<void> {
		// On SIGTERM, PostgreSQL would wait for its clients to leave.
		child.kill('SIGINT');
		await ended;
		removeFolder(options.cwd);
	}

	await waitFor(`${program} to start`, () => readyLine.test(output) || child.exitCode !== null).catch(
		() => {},
	);
	if (readyLine.test(output)) return stop;
	await stop();
	throw new Error(`${program} didn't start:\n${output}`);
}

function postgresProgram(name: string): string {
	const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
	return findProgram(
		[name],
		versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
	);
}

/** PostgreSQL refuses to run as root, so root hands the folder to an account without rights. */
function postgresAccount(folder: string): { uid?: number; gid?: number } {
	if (process.getuid?.() !== 0) return {};
	const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
	chownSync(folder, uid, gid);
	return { uid, gid };
}

export async function startPostgres(): Promise<Server> {
	const cwd = temporaryFolder('postgres');
	const options = { cwd, ...postgresAccount(cwd) };
	const setUp = ['--username=n8n', '--auth=trust', '--encoding=UTF8', '--locale=C', '--no-sync'];
	execFileSync(postgresProgram('initdb'), ['-D', cwd, ...setUp], { ...options, stdio: 'pipe' });

	const port = String(await freePort());
	// No socket file (-k) and no fsync (-F).
	const args = ['-D', cwd, '-h', '127.0.0.1', '-p', port, '-k', '', '-F'];
	return {
		stop: await serve(postgresProgram('postgres'), args, /ready to accept connections/, options),
		env: {
			DB_TYPE: 'postgresdb',
			DB_POSTGRESDB_HOST: '127.0.0.1',
			DB_POSTGRESDB_PORT: port,
			DB_POSTGRESDB_DATABASE: 'postgres',
			DB_POSTGRESDB_USER: 'n8n',
		},
	};
}

export async function startRedis(): Promise<Server> {
	const port = String(await freePort());
	const args = ['--bind', '127.0.0.1', '--port', port, '--save', ''];
	const options = { cwd: temporaryFolder('redis') };
	return {
		stop: await serve(findProgram(['redis-server']), args, /Ready to accept connections/, options),
		env: { QUEUE_BULL_REDIS_HOST: '127.0.0.1', QUEUE_BULL_REDIS_PORT: port },
	};
}
