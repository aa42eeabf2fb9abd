import '../../sqlite/register';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { INodeParameters } from 'n8n-workflow';
import {
	byId,
	CASES_WORKFLOWS,
	CURRENT_VERSION,
	everySeconds,
	fillIn,
	readWorkflowFile,
	startN8n,
	waitFor,
	type Credential,
	type Entries,
	type Execution,
	type N8n,
	type WorkflowDefinition,
} from '../../n8n';
import { CasesDatabase } from '../../n8n/cases-database';
import { startSandbox, type Fields, type Sandbox } from '../../sandbox';
import { JIRA } from '../../stand-ins/jira';
import { Okta } from '../../stand-ins/okta';
import { Proxy } from '../../stand-ins/proxy';
import { Slack, SLACK_CHANNEL, SLACK_TOKEN } from '../../stand-ins/slack';
import { Smtp } from '../../stand-ins/smtp';
import { HEAP_MEGABYTES } from '../large';
import { PAGE_SIZE } from '../lists';
import { expectCount } from '../report';
import { APPROVER, BankJira } from './bank';
import { bankFile, jiraFileOf, TENANT, type BankName } from './databases';
import { BANK } from './findings';

export const CASES_NODES = 'n8n-nodes-threat-intel-cases';
export const JIRA_PROJECT = { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) };

const PATIENCE_MS = 15 * 60_000;

/** What `probe.mjs` has seen in n8n. */
export interface Reading {
	elapsedMs: number;
	/** The longest delay of the event loop, the time for which it was busy, and the part of that in SQLite. */
	stallMs: number;
	busyMs: number;
	databaseMs: number;
	/** The peak, uncollected garbage included. */
	heapMb: number;
	slowest: Array<[sql: string, ms: number]>;
}

interface SceneOptions {
	/** The tenant starts as a copy of this. */
	bank?: BankName;
	/** In place of this checkout's two. */
	packages?: string[];
	heapMb?: number;
}

/** A real n8n of its own, with the sandbox and a stand-in for each system. */
export class Scene {
	readonly database: CasesDatabase;
	private readonly credentials: Credential[] = [];
	private logins = 0;

	private constructor(
		readonly proxy: Proxy,
		readonly n8n: N8n,
		readonly sandbox: Sandbox,
		readonly jira: BankJira,
		readonly okta: Okta,
		readonly slack: Slack,
		readonly smtp: Smtp,
	) {
		this.database = new CasesDatabase(n8n, TENANT.tenant);
	}

	static async with<T>(options: SceneOptions, task: (scene: Scene) => Promise<T>): Promise<T> {
		const { bank, packages, heapMb = HEAP_MEGABYTES } = options;
		const proxy = new Proxy();
		const NODE_OPTIONS = `--max-old-space-size=${heapMb} --import="${join(__dirname, 'probe.mjs')}"`;
		const env = { ...(await proxy.start()), NODE_OPTIONS };
		const servers = await Promise.all([
			startN8n({ version: CURRENT_VERSION, withCases: true, packages, env }),
			startSandbox({ empty: true, pageSize: PAGE_SIZE }),
			new BankJira().start(),
			new Okta().start(),
			new Slack().start(),
			new Smtp().start(),
		]);
		try {
			const scene = new Scene(proxy, ...servers);
			const { jira, okta, slack } = scene;
			for (const { hosts, port } of [okta, slack]) for (const host of hosts) proxy.routes.set(host, port);
			if (bank) scene.restore(bank);
			await scene.setUp({ hasCases: packages?.length !== 1 });
			const result = await task(scene);
			const refusals = [jira, okta, slack].flatMap((standIn) => standIn.refusals);
			expectCount(`refusals (${refusals[0]})`, refusals.length, 0);
			return result;
		} finally {
			await Promise.all([...servers, proxy].map((server) => server.close()));
		}
	}

	async addCredential({ type, data }: Pick<Credential, 'type' | 'data'>): Promise<void> {
		this.credentials.push(await this.n8n.credentials.create(type, data));
	}

	/** Takes the name of a file in cases/workflows, or a workflow. Gives its ID. */
	async import(workflow: string | WorkflowDefinition, parameters?: Entries['parameters']): Promise<string> {
		const shipped = typeof workflow === 'string' ? readWorkflowFile(CASES_WORKFLOWS, workflow) : workflow;
		const filledIn = await fillIn(this.n8n, shipped, { credentials: this.credentials, parameters });
		return (await this.n8n.workflows.create(filledIn)).id;
	}

	async publish(workflow: string | WorkflowDefinition, parameters?: Entries['parameters']): Promise<string> {
		const id = await this.import(workflow, parameters);
		await this.n8n.workflows.publish(id);
		return id;
	}

	async run(id: string): Promise<Execution> {
		const execution = await this.n8n.workflows.run(id, { timeoutMs: PATIENCE_MS });
		if (execution.error) throw new Error(`A run failed: ${execution.error.message}`);
		return execution;
	}

	/** It polls every second, with no allowance. */
	async publishWatch(parameters?: INodeParameters): Promise<void> {
		const options = { requestsPerHour: 0, maxPerPoll: 10_000 };
		const threatIntelWatchTrigger = { pollTimes: everySeconds(1), options, ...parameters };
		await this.publish('watch.json', { threatIntelWatchTrigger });
	}

	/** Publishes the watch, and waits for its first chores, of which the daily copy is the last. */
	async watch(parameters?: INodeParameters): Promise<void> {
		await this.publishWatch(parameters);
		await this.until('the daily copy', () => fs.existsSync(`${this.database.file}.daily`));
	}

	async fileInJira(parameters: INodeParameters = {}): Promise<string> {
		return await this.publish('jira.json', { threatIntelCase: { ...JIRA_PROJECT, ...parameters } });
	}

	async alertInSlack(): Promise<string> {
		return await this.publish('alerts-slack.json', { Send: { channelId: byId(SLACK_CHANNEL) } });
	}

	async containInOkta(): Promise<string> {
		const threatIntelCase = { approvers: APPROVER, sender: `n8n@${BANK.domain}`, dryRun: false };
		return await this.publish('okta.json', { threatIntelCase });
	}

	/** The service gains staff logins, which are P2 unless `fields` make them worse. Gives the people's names. */
	leak(count: number, fields: Fields = {}): string[] {
		const names = Array.from({ length: count }, () => `person${++this.logins}x`);
		const loginOf = (name: string) => ({
			email: `${name}@${BANK.domain}`,
			password: `Secret-${name}`,
			url: 'https://sso.example.com',
			created_at: new Date().toISOString(),
			...fields,
		});
		this.sandbox.records.addRaw('credential', BANK.domain, names.map(loginOf));
		return names;
	}

	async until(what: string, check: () => boolean | Promise<boolean>, intervalMs = 20): Promise<void> {
		const checkWhileAlive = () => {
			process.kill(this.n8n.pid ?? NaN, 0);
			return check();
		};
		await waitFor(what, checkWhileAlive, { timeoutMs: PATIENCE_MS, intervalMs }).catch((error: Error) => {
			throw new Error(`${error.message}\n${fs.readFileSync(this.n8n.logFile, 'utf8').slice(-2000)}`);
		});
	}

	/** Until each built-in operation has run, and no published Name has anything left to do. */
	async untilIdle(): Promise<void> {
		const unfinished = () => `(
			select name from work join names using (name) where "isPublished" = 1 and "dueAt" <= ${Date.now()}
			union all select name from deliveries
			union all select name from names where "on" like '%Work' and successes = 0)`;
		await this.until('all work to end', async () => (await this.database.count(unfinished())) === 0, 50);
	}

	/** What n8n goes through during `task`. With BENCH_STATEMENTS=1 it prints the statements that took longest. */
	async probe(task: () => Promise<unknown>): Promise<Reading> {
		await this.takeReading();
		await task();
		const reading = await this.takeReading();
		if (process.env.BENCH_STATEMENTS) console.error(JSON.stringify(reading));
		return reading;
	}

	private async takeReading(): Promise<Reading> {
		const file = join(this.n8n.userFolder, 'reading.json');
		fs.rmSync(file, { force: true });
		process.kill(this.n8n.pid ?? NaN, 'SIGUSR2');
		await this.until('a reading', () => fs.existsSync(file), 5);
		return JSON.parse(fs.readFileSync(file, 'utf8')) as Reading;
	}

	private restore(bank: BankName): void {
		const source = bankFile(bank);
		fs.mkdirSync(dirname(this.database.file), { recursive: true });
		fs.copyFileSync(source, this.database.file);
		// Otherwise the first commit would wait for the whole copy to reach the disk.
		fs.writeFileSync(this.database.file, '', { flag: 'a', flush: true });
		this.jira.restore(fs.readFileSync(jiraFileOf(source), 'utf8'));
	}

	private async setUp({ hasCases }: { hasCases: boolean }): Promise<void> {
		const { sandbox, jira, okta, smtp, database } = this;
		sandbox.watchlists.watch('domain', BANK.domain);
		for (const bin of BANK.bins) sandbox.watchlists.watch('bin', bin);
		const credentials = [
			{ type: 'threatIntelApi', data: { baseUrl: sandbox.url, apiKey: sandbox.apiKey } },
			{ type: jira.credentialType, data: jira.credential() },
			{ type: 'slackApi', data: { accessToken: SLACK_TOKEN } },
			okta.credential,
			smtp.credential,
			...(hasCases ? [{ type: 'threatIntelCasesApi', data: database.credentialData(TENANT.accessKey) }] : []),
		];
		for (const credential of credentials) await this.addCredential(credential);
	}
}
