import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { atExit } from './cleanup';
import { freePort, type Environment } from './environment';
import type { Release } from './release';
import { waitFor } from './wait';

const START_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 40_000;
const SHOWN_OUTPUT_LENGTH = 4000;

/** The health routes answer too early, before the REST routes exist and workflows are active. */
const READY_LINES = { start: 'Editor is now accessible', worker: 'n8n worker is now ready' };

/** Ends n8n when its parent is gone, even one that was killed and couldn't clean up. */
const EXIT_WITH_PARENT = 'data:text/javascript,process.on("disconnect", () => process.exit(1))';

export interface N8nProcess {
	pid: number | undefined;
	logFile: string;
	/** SIGKILL stands for a crash. */
	stop(signal?: 'SIGTERM' | 'SIGKILL'): Promise<void>;
}

interface Launch {
	release: Release;
	env: Environment;
	cwd: string;
	logFile: string;
}

export async function launch(
	command: keyof typeof READY_LINES,
	{ release, env, cwd, logFile }: Launch,
): Promise<N8nProcess> {
	const program = join(release.folder, 'node_modules', 'n8n', 'bin', 'n8n');
	const child = spawn(release.node, ['--import', EXIT_WITH_PARENT, program, command], {
		cwd,
		env: { N8N_RUNNERS_BROKER_PORT: String(await freePort()), ...env },
		stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
	});
	const cancelKill = atExit(() => child.kill('SIGKILL'));

	let recentOutput = '';
	let isReady = false;
	function record(chunk: Buffer | string): void {
		appendFileSync(logFile, chunk);
		isReady ||= (recentOutput + chunk).includes(READY_LINES[command]);
		recentOutput = (recentOutput + chunk).slice(-SHOWN_OUTPUT_LENGTH);
	}
	child.stdout?.on('data', record);
	child.stderr?.on('data', record);
	child.on('error', (error) => record(error.message));

	let hasEnded = false;
	const ended = new Promise((resolve) => child.once('close', resolve)).then(() => {
		hasEnded = true;
		cancelKill();
	});

	async function stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
		child.kill(signal);
		const lastResort = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
		await ended;
		clearTimeout(lastResort);
	}

	try {
		await waitFor('n8n to start', () => isReady || hasEnded, { timeoutMs: START_TIMEOUT_MS, intervalMs: 50 });
		if (hasEnded) throw new Error('n8n ended while starting');
	} catch (error) {
		await stop('SIGKILL');
		throw new Error(`${(error as Error).message}. Its last output:\n${recentOutput}`);
	}
	return { pid: child.pid, logFile, stop };
}
