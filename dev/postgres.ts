import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from './loopback';
import { temporaryFolder } from './n8n/cleanup';
import { freePort } from './n8n/environment';
import { findProgram, serve } from './programs';

/** Debian keeps PostgreSQL's server programs off PATH, in a folder for each version. */
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export interface Postgres {
	host: string;
	port: number;
	/** A superuser, who may create more databases. */
	user: string;
	password: string;
	database: string;
	stop(): Promise<void>;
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
	const uid = Number(execFileSync('id', ['-u', 'nobody']));
	const gid = Number(execFileSync('id', ['-g', 'nobody']));
	chownSync(folder, uid, gid);
	return { uid, gid };
}

/** A real, empty PostgreSQL on loopback, which checks the password. */
export async function startPostgres(): Promise<Postgres> {
	const login = { user: 'tester', password: 'MARKED-postgres-41d7c0', database: 'postgres' };
	const cwd = temporaryFolder('postgres');
	const options = { cwd, ...postgresAccount(cwd) };
	writeFileSync(join(cwd, 'password'), login.password);
	const access = [`--username=${login.user}`, '--pwfile=password', '--auth=scram-sha-256'];
	const setUp = ['-D', 'data', '--encoding=UTF8', '--locale=C', '--no-sync', ...access];
	execFileSync(postgresProgram('initdb'), setUp, { ...options, stdio: 'pipe' });

	const port = await freePort();
	// No socket file (-k) and no fsync (-F).
	const args = ['-D', 'data', '-h', LOOPBACK, '-p', String(port), '-k', '', '-F'];
	const stop = await serve(postgresProgram('postgres'), args, /ready to accept connections/, options);
	return { host: LOOPBACK, port, ...login, stop };
}
