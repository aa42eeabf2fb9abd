import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { removeFolder, temporaryFolder } from './cleanup';
import { installCommunityPackages, packedTarball } from './community-package';
import { Credentials } from './credentials';
import { querySqlite, type Row } from './database';
import { baseEnvironment, freePort, type Environment } from './environment';
import { Executions } from './executions';
import { ensureInstalled } from './install';
import { launch, type N8nProcess } from './process';
import type { Release } from './release';
import { Rest, type Owner } from './rest';
import { copyTemplate } from './template';
import { Workflows } from './workflows';

export interface N8nOptions {
	/** Added to the environment of n8n and its workers. */
	env?: Environment;
	/** The community packages to install, as npm specs. By default, this checkout's tarball. */
	packages?: string[];
	/** Installs the package in another way, in place of `packages`. */
	install?(userFolder: string): Promise<void>;
}

/** A real n8n on loopback, with a folder of its own that lasts until `close`. */
export class N8n {
	readonly url: string;
	readonly userFolder = temporaryFolder('n8n');
	readonly logFile = join(this.userFolder, 'n8n.log');
	/** Recent writes may still be in the `-wal` file beside it. */
	readonly databaseFile = join(this.userFolder, '.n8n', 'database.sqlite');
	/** n8n wants a capital and a digit in a password. */
	readonly owner: Owner = {
		email: 'owner@example.com',
		password: `Local1-${randomBytes(6).toString('hex')}`,
	};
	readonly rest: Rest;
	readonly credentials: Credentials;
	readonly executions: Executions;
	readonly workflows: Workflows;
	private readonly env: Environment;
	private readonly workers: N8nProcess[] = [];
	private workerCount = 0;
	private main: N8nProcess | undefined;

	constructor(
		readonly release: Release,
		port: number,
		env: Environment = {},
	) {
		this.url = `http://127.0.0.1:${port}`;
		this.env = { ...baseEnvironment(release, this.userFolder, port), ...env };
		this.rest = new Rest(this.url);
		this.credentials = new Credentials(this.rest);
		this.executions = new Executions(this.rest);
		this.workflows = new Workflows(this.rest, this.executions, !release.version.startsWith('1.'));
	}

	/** Starts it again after `stop`, at the same address and with the same data. */
	async start(): Promise<void> {
		this.main ??= await this.launch('start', this.logFile);
	}

	async stop(signal?: Parameters<N8nProcess['stop']>[0]): Promise<void> {
		await this.main?.stop(signal);
		this.main = undefined;
	}

	async restart(): Promise<void> {
		await this.stop();
		await this.start();
	}

	/** For queue mode. By default the worker shares the folder, and with it the packages and the encryption key. */
	async startWorker(userFolder = this.userFolder): Promise<N8nProcess> {
		const worker = await this.launch(
			'worker',
			join(this.userFolder, `worker-${++this.workerCount}.log`),
			userFolder,
		);
		this.workers.push(worker);
		return worker;
	}

	/** Goes to the SQLite database, for what the REST API doesn't show or take. */
	query(sql: string, values: string[] = []): Promise<Row[]> {
		return querySqlite(this.release, this.databaseFile, sql, values);
	}

	/** Ends every process without the wait for a graceful stop, since the data goes too. */
	async close(): Promise<void> {
		await Promise.all([this.stop('SIGKILL'), ...this.workers.map((worker) => worker.stop('SIGKILL'))]);
		removeFolder(this.userFolder);
	}

	private launch(
		command: 'start' | 'worker',
		logFile: string,
		userFolder = this.userFolder,
	): Promise<N8nProcess> {
		const env = { ...this.env, HOME: userFolder, N8N_USER_FOLDER: userFolder };
		return launch(command, { release: this.release, env, cwd: userFolder, logFile });
	}
}

/** Installs what is missing, starts n8n and signs its owner in. */
export async function startN8n({ env, packages, install }: N8nOptions = {}): Promise<N8n> {
	const specs = packages ?? [await packedTarball()];
	const n8n = new N8n(await ensureInstalled(), await freePort(), env);
	try {
		await copyTemplate(n8n.release, n8n.userFolder, env);
		if (install) await install(n8n.userFolder);
		else if (specs.length > 0) await installCommunityPackages(n8n.userFolder, specs);
		await n8n.start();
		await n8n.rest.setUpOwner(n8n.owner);
		await n8n.rest.logIn(n8n.owner);
		return n8n;
	} catch (error) {
		await n8n.close();
		throw error;
	}
}
