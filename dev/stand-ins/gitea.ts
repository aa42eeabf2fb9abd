import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { listenOnLoopback, LOOPBACK } from '../loopback';
import { freePort, waitFor } from '../n8n';
import { temporaryFolder } from '../n8n/cleanup';
import { cacheFolder } from '../n8n/release';
import { findProgram, serve } from '../programs';

export interface Issue {
	number: number;
	title: string;
	body: string;
	state: 'open' | 'closed';
	comments: number;
}

const OWNER = 'security';
const REPOSITORY = 'findings';

const configOf = (folder: string, port: number) => `
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = ${LOOPBACK}
HTTP_PORT = ${port}
ROOT_URL = http://${LOOPBACK}:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${join(folder, 'gitea.db')}
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;

/** A real Gitea on loopback, whose API is that of GitHub. Workflows reach it through a relay that can fail. */
export class Gitea {
	readonly project = `${OWNER}/${REPOSITORY}`;
	readonly received: Array<{ method: string; url: string; body: string }> = [];
	readonly refusals: string[] = [];
	port = 0;
	/** The relay then answers 503. */
	isDown = false;
	/** So many of the next writes reach Gitea, and lose their reply. */
	repliesToLose = 0;
	private address = '';
	private token = '';
	private stop?: () => Promise<void>;
	private readonly relay = createServer((request, response) => {
		this.pass(request, response).catch(() => response.destroy());
	});

	get credential() {
		const server = `http://${LOOPBACK}:${this.port}/api/v1`;
		return { type: 'githubApi', data: { server, user: OWNER, accessToken: this.token } };
	}

	async start(): Promise<this> {
		const bin = join(cacheFolder(process.env), 'gitea', 'bin');
		const program = findProgram(['gitea'], [bin]);
		const cwd = temporaryFolder('gitea');
		const port = await freePort();
		const config = ['--config', join(cwd, 'app.ini')];
		const options = { cwd, env: { PATH: `${bin}:${process.env.PATH}`, HOME: cwd, USER: 'gitea' } };
		writeFileSync(join(cwd, 'app.ini'), configOf(cwd, port));
		this.address = `http://${LOOPBACK}:${port}`;
		this.stop = await serve(program, ['web', ...config], /Listen: http/, options);

		const user = ['--username', OWNER, '--email', `${OWNER}@example.com`, '--random-password'];
		const access = ['--must-change-password=false', '--access-token', '--access-token-scopes', 'all'];
		const args = ['admin', 'user', 'create', ...config, ...user, ...access];
		const { stdout } = await promisify(execFile)(program, args, options);
		this.token = /\b[\da-f]{40}\b/.exec(stdout)?.[0] ?? '';
		await waitFor('Gitea to listen', () => this.api('GET', '/version').catch(() => false));
		await this.api('POST', '/user/repos', { name: REPOSITORY, private: true });
		this.port = await listenOnLoopback(this.relay);
		return this;
	}

	async close(): Promise<void> {
		this.relay.close().closeAllConnections();
		await once(this.relay, 'close');
		await this.stop?.();
	}

	/** Oldest first. */
	async issues(): Promise<Issue[]> {
		const issues = await this.api<Issue[]>('GET', `/repos/${this.project}/issues?state=all`);
		return issues.sort((a, b) => a.number - b.number);
	}

	async comments(number: number): Promise<string[]> {
		const path = `/repos/${this.project}/issues/${number}/comments`;
		return (await this.api<Array<{ body: string }>>('GET', path)).map(({ body }) => body);
	}

	/** As a person would. */
	async edit(number: number, changes: Partial<Issue>): Promise<void> {
		await this.api('PATCH', `/repos/${this.project}/issues/${number}`, changes);
	}

	private async api<Reply>(method: string, path: string, body?: object): Promise<Reply> {
		const headers = { authorization: `token ${this.token}`, 'content-type': 'application/json' };
		const reply = await fetch(`${this.address}/api/v1${path}`, {
			method,
			headers,
			body: JSON.stringify(body),
		});
		if (!reply.ok) throw new Error(`Gitea answered ${method} ${path} with ${reply.status}`);
		return (await reply.json()) as Reply;
	}

	private async pass(request: IncomingMessage, response: ServerResponse): Promise<void> {
		const { method = 'GET', url = '/' } = request;
		const body = await text(request);
		this.received.push({ method, url, body });
		if (this.isDown) return void response.writeHead(503).end();

		const headers = {
			authorization: request.headers.authorization ?? '',
			'content-type': 'application/json',
		};
		const reply = await fetch(this.address + url, {
			method,
			headers,
			body: method === 'GET' ? undefined : body,
		});
		const replyBody = await reply.text();
		if (!reply.ok) this.refusals.push(`${method} ${url}: ${reply.status} ${replyBody}`);
		if (method !== 'GET' && this.repliesToLose > 0) {
			this.repliesToLose--;
			return void response.destroy();
		}
		const link = reply.headers.get('link') ?? '';
		response.writeHead(reply.status, { 'content-type': 'application/json', link }).end(replyBody);
	}
}
