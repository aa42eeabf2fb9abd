import { randomBytes, scryptSync } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { toIso } from '../../../nodes/ThreatIntel/core/time';
import { digestOf } from '../digest';
import { guarded } from './faults';

/** Beside n8n's own database, and outside the folder that an upgrade of the package replaces. */
const folder = () => join(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n', 'threat-intel-cases');

export const pathInFolder = (name: string): string => join(folder(), name);

export const fileOf = (tenant: string): string => pathInFolder(`${tenant}.sqlite`);

export const copyOf = (tenant: string): string => `${fileOf(tenant)}.daily`;

const keyFileOf = (tenant: string) => pathInFolder(`${tenant}.key`);

export function makeFolder(): void {
	guarded(() => mkdirSync(folder(), { recursive: true, mode: 0o700 }));
}

/** The daily copy of a file that has been lost may be its only backup, so the new file's copy must not replace it. */
export function setCopyAside(tenant: string): void {
	const path = copyOf(tenant);
	const time = toIso(Date.now()).replace(/\D/g, '').slice(0, 14);
	if (existsSync(path)) guarded(() => renameSync(path, `${path}.until-${time}`));
}

/** n8n reads each setting from the environment, or from the file that its `_FILE` form names. */
function settingOf(name: string): string | undefined {
	const path = process.env[`${name}_FILE`];
	return process.env[name] ?? (path && readFileSync(path, 'utf8').trim());
}

/** In these installations n8n's folder may not outlast its container, or is not shared between its processes. */
export function refuseUnsafeFolder(): void {
	const isQueued = settingOf('EXECUTIONS_MODE') === 'queue' || process.argv[2] === 'worker';
	if (!isQueued && settingOf('DB_TYPE') !== 'postgresdb') return;
	throw new Fault(
		'input',
		`The built-in database cannot be used, since this n8n runs ${isQueued ? 'in queue mode' : 'on PostgreSQL'}`,
		"Set 'Database' to PostgreSQL in the Threat Intel Cases credential. Case > Import moves existing cases there.",
	);
}

const hashOf = (accessKey: string, salt: string) => scryptSync(accessKey, salt, 32).toString('hex');

/** The hash is slow on purpose, so each right key is hashed once in a process. */
const rightKeys = new Set<string>();

function setAccessKey(path: string, accessKey: string): void {
	const salt = randomBytes(16).toString('hex');
	writeFileSync(`${path}.new`, `${salt}:${hashOf(accessKey, salt)}`, { mode: 0o600, flush: true });
	renameSync(`${path}.new`, path);
}

/** The key's hash has a file of its own, so that whoever can reach the folder can reset it. */
export function checkAccessKey(tenant: string, accessKey: string, { maySet }: { maySet: boolean }): void {
	const path = keyFileOf(tenant);
	if (!existsSync(path) && maySet) guarded(() => setAccessKey(path, accessKey));
	if (!existsSync(path)) {
		throw new Fault(
			'key',
			`The tenant '${tenant}' has no Access Key`,
			"Unpublish its Watch Trigger and publish it again, which sets the credential's key.",
		);
	}

	const stored = guarded(() => readFileSync(path, 'utf8'));
	const [salt = '', hash] = stored.split(':');
	const attempt = digestOf(stored, accessKey);
	if (rightKeys.has(attempt) || hashOf(accessKey, salt) === hash) {
		rightKeys.add(attempt);
		return;
	}
	throw new Fault(
		'key',
		`The Access Key is not that of the tenant '${tenant}'`,
		`Enter the key with which the tenant was made, or name another tenant. To reset the key, delete threat-intel-cases/${tenant}.key in n8n's folder and publish the Watch Trigger again.`,
	);
}
