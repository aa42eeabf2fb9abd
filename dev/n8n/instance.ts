import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { INode, INodeTypeDescription } from 'n8n-workflow';
import { removeFolder, temporaryFolder } from './cleanup';
import { installCommunityPackages, packedTarball } from './community-package';
import { Credentials } from './credentials';
import { querySqlite, type Row } from './database';
import { baseEnvironment, freePort, type Environment } from './environment';
import { Executions } from './executions';
import { ensureInstalled } from './install';
import { launch, type N8nProcess } from './process';
import { startQueueServers, type QueueServers } from './queue-mode';
import { chooseRelease, CURRENT_VERSION, type Release } from './release';
import { Rest, type Owner } from './rest';
import { copyTemplate } from './template';
import { Workflows } from './workflows';

export interface N8nOptions {
	/** Added to the environment of n8n and its workers. */
	env?: Environment;
	/** By default the one that N8N_VERSION names, or else the newest that runs on this Node.js. */
	version?: string;
	/** Installs the cases package beside the root's, and so takes n8n 2. */
	withCases?: boolean;
	/** The community packages to install in place of this checkout's, as npm specs. */
	packages?: string[];
	/** Installs the packages in another way. */
	install?(userFolder: string): Promise<void>;
	/** Limits the JavaScript heap of n8n and of each worker. */
	heapMb?: number;
	/** Runs in queue mode, on a PostgreSQL and a Redis of its own, and starts this many workers. */
	workers?: number;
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
	readonly workers: N8nProcess[] = [];
	private workerCount = 0;
	private main: N8nProcess | undefined;

	constructor(
		readonly release: Release,
		port: number,
		env: Environment = {},
		/** Only in queue mode. */
		readonly queue?: QueueServers,
	) {
		this.url = `http://127.0.0.1:${port}`;
		this.env = { ...baseEnvironment(release, this.userFolder, port), ...queue?.env, ...env };
		this.rest = new Rest(this.url);
		this.credentials = new Credentials(this.rest);
		this.executions = new Executions(this.rest);
		this.workflows = new Workflows(this.rest, this.executions, !release.version.startsWith('1.'));
	}

	get pid(): number | undefined {
		return this.main?.pid;
	}

	/** Starts it again after `stop`, at the same address and with the same data. */
	async start(): Promise<void> {
		// After a crash, n8n would wait 10 s for nothing but this file.
		rmSync(join(this.userFolder, '.n8n', 'crash.journal'), { force: true });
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

	/** Kills n8n and its workers in the same instant, as a power cut would. Gives the function that starts them all again. */
	async crash(): Promise<() => Promise<void>> {
		const workers = this.workers.splice(0);
		await Promise.all([this.stop('SIGKILL'), ...workers.map((worker) => worker.stop('SIGKILL'))]);
		return async () => {
			await this.start();
			await Promise.all(workers.map(() => this.startWorker()));
		};
	}

	/** Adds or replaces community packages, which count from the next start. */
	async install(specs: string[]): Promise<void> {
		await installCommunityPackages(this.userFolder, specs);
	}

	async describe({ type, typeVersion }: Pick<INode, 'type' | 'typeVersion'>): Promise<INodeTypeDescription> {
		// n8n derives an agent's tool from a node, and lists it only in the editor's file of all types.
		if (type.endsWith('Tool')) {
			const types = await this.rest.file<INodeTypeDescription[]>('/types/nodes.json');
			const tool = types.find(({ name, version }) => name === type && [version].flat().includes(typeVersion));
			if (tool) return tool;
		}
		const nodeInfos = [{ name: type, version: typeVersion }];
		const [description] = await this.rest.request<[INodeTypeDescription]>('POST', '/node-types', {
			nodeInfos,
		});
		return description;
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
		await this.crash();
		await this.queue?.stop();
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

async function tarballsOfCheckout(withCases = false): Promise<string[]> {
	const root = await packedTarball('root');
	return withCases ? [root, await packedTarball('cases')] : [root];
}

/** Installs what is missing, starts n8n and signs its owner in. */
export async function startN8n(options: N8nOptions = {}): Promise<N8n> {
	const { withCases, install, heapMb, workers } = options;
	const version = options.version ?? (withCases ? CURRENT_VERSION : process.env.N8N_VERSION);
	const release = await ensureInstalled(chooseRelease({ ...process.env, N8N_VERSION: version }));
	const specs = options.packages ?? (await tarballsOfCheckout(withCases));
	const queue = workers === undefined ? undefined : await startQueueServers();
	const env = { ...(heapMb && { NODE_OPTIONS: `--max-old-space-size=${heapMb}` }), ...options.env };
	const n8n = new N8n(release, await freePort(), env, queue);
	try {
		await copyTemplate(release, n8n.userFolder, { ...queue?.env, ...env });
		if (install) await install(n8n.userFolder);
		else if (specs.length > 0) await n8n.install(specs);
		await n8n.start();
		await Promise.all(Array.from({ length: workers ?? 0 }, () => n8n.startWorker()));
		await n8n.rest.setUpOwner(n8n.owner);
		await n8n.rest.logIn(n8n.owner);
		return n8n;
	} catch (error) {
		await n8n.close();
		throw error;
	}
}
