import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { atExit, removeFolder } from './n8n/cleanup';
import { waitFor } from './n8n/wait';

/** The path of the first of these programs that is on PATH or in one of the further folders. */
export function findProgram(names: string[], furtherFolders: string[] = []): string {
	const folders = [...(process.env.PATH ?? '').split(delimiter), ...furtherFolders];
	const path = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
	if (!path) throw new Error(`This test needs ${names.join(' or ')} on PATH`);
	return path;
}

/** Starts a server, and gives the function that stops it and removes its folder. */
export async function serve(
	program: string,
	args: string[],
	readyLine: RegExp,
	options: SpawnOptions & { cwd: string },
) {
	// The ready line must come in English. Samba ends when its input does, and so never outlives a killed test.
	const child = spawn(program, args, { ...options, env: { ...options.env, LC_ALL: 'C' }, stdio: 'pipe' });
	const cancelKill = atExit(() => child.kill('SIGQUIT'));
	const ended = once(child, 'close').finally(cancelKill);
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
