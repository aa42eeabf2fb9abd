/*
 * A real n8n 2 with both packages. Each test gets its own sandbox, Jira stand-in, tenant and credentials:
 *
 *   const stage = useStage();                      // or useStage({ heapMb: 512 }), or useStage({ workers: 2 })
 *   test('a leak gets a ticket', async () => {
 *     await stage.watch();                         // publishes watch.json, and waits for its baseline
 *     await stage.fileInJira();                    // publishes jira.json
 *     await stage.addCredential({ type: 'slackApi', data });
 *     await stage.publish('alerts-slack.json', { Send: { channelId } });
 *     stage.sandbox.records.add('credential', `kim@${DOMAIN}`);
 *     await stage.until('a ticket', () => stage.jira.issues.length === 1);
 *   });
 *
 * Parameters go by a node's name or by the end of its type. Each node gets the credentials that it asks for.
 * `stage.database.query(sql)` reads the tenant's tables.
 * `stage.start(new Slack())` starts a further stand-in, and sends n8n there if it has a fixed host.
 */
import { readFileSync } from 'node:fs';
import {
	byId,
	CASES_WORKFLOWS,
	everySeconds,
	fillIn,
	readWorkflowFile,
	startN8n,
	waitFor,
	type Credential,
	type Entries,
	type N8n,
	type N8nOptions,
	type WorkflowDefinition,
} from '../../../../dev/n8n';
import { CasesDatabase } from '../../../../dev/n8n/cases-database';
import { startSandbox, type Sandbox } from '../../../../dev/sandbox';
import { Jira, JIRA } from '../../../../dev/stand-ins/jira';
import { Proxy } from '../../../../dev/stand-ins/proxy';
import type { StandIn } from '../../../../dev/stand-ins/server';
import { Imported } from '../../../../test/e2e/workflows/imported';

export const API_KEY = 'MARKED-key-7c1e5b90d3a4';
export const FINGERPRINT_SECRET = 'MARKED-fingerprint-2f8a6d41';
export const ACCESS_KEY = 'MARKED-access-key-60b3e9f1a7';
export const DOMAIN = 'example.com';
export const BIN = '411111';
export const CASES_CREDENTIAL = 'threatIntelCasesApi';

type Parameters = NonNullable<Entries['parameters']>;

export class Stage {
	n8n: N8n;
	sandbox: Sandbox;
	jira: Jira;
	tenant: string;
	database: CasesDatabase;
	/** The running test's, by type. */
	credentials: Record<string, Credential> = {};
	/** Those of earlier tests too, for the secret search. */
	readonly sandboxes: Sandbox[] = [];
	readonly standIns: StandIn[] = [];
	private readonly proxy = new Proxy();
	private readonly openStandIns: StandIn[] = [];
	private readonly imports: Imported[] = [];

	async open(options: N8nOptions = {}): Promise<void> {
		const env = { ...(await this.proxy.start()), ...options.env };
		this.n8n = await startN8n({ withCases: true, ...options, env });
	}

	async close(): Promise<void> {
		await this.n8n?.close();
		await this.proxy.close();
	}

	async setScene(): Promise<void> {
		const seed = this.sandboxes.length + 1;
		this.tenant = `tenant-${seed}`;
		this.database = new CasesDatabase(this.n8n, this.tenant);
		this.sandbox = await startSandbox({ empty: true, acceptedKey: API_KEY, seed });
		this.sandboxes.push(this.sandbox);
		this.sandbox.watchlists.watch('domain', DOMAIN);
		this.sandbox.watchlists.watch('bin', BIN);
		this.jira = await this.start(new Jira());

		this.credentials = {};
		const service = { baseUrl: this.sandbox.url, apiKey: API_KEY, fingerprintSecret: FINGERPRINT_SECRET };
		await this.addCredential({ type: 'threatIntelApi', data: service });
		await this.addCredential({
			type: 'jiraSoftwareCloudApi',
			data: { domain: this.jira.url, email: JIRA.email, apiToken: JIRA.apiToken },
		});
		await this.addCredential({ type: CASES_CREDENTIAL, data: this.casesCredentialData() });
	}

	/** Gives what the stand-ins refused. */
	async clearScene(): Promise<string[]> {
		for (const imported of this.imports.splice(0)) await imported.unpublish();
		const standIns = this.openStandIns.splice(0);
		this.proxy.routes.clear();
		await Promise.all([this.sandbox, ...standIns].map((server) => server.close()));
		return standIns.flatMap(({ refusals }) => refusals);
	}

	/** The built-in database, or in queue mode the PostgreSQL that n8n has. */
	casesCredentialData(): Credential['data'] {
		return this.database.credentialData(ACCESS_KEY);
	}

	/** Later imports get it, in place of any other of its type. */
	async addCredential({ type, data }: Pick<Credential, 'type' | 'data'>): Promise<Credential> {
		this.credentials[type] = await this.n8n.credentials.create(type, data);
		return this.credentials[type];
	}

	async start<Started extends StandIn>(standIn: { start(): Promise<Started> }): Promise<Started> {
		const started = await standIn.start();
		for (const host of started.hosts ?? []) this.proxy.routes.set(host, started.port);
		this.standIns.push(started);
		this.openStandIns.push(started);
		return started;
	}

	/** Takes the name of a file in cases/workflows, or a workflow of the test's own. */
	async import(workflow: string | WorkflowDefinition, parameters: Parameters = {}): Promise<Imported> {
		const shipped = typeof workflow === 'string' ? readWorkflowFile(CASES_WORKFLOWS, workflow) : workflow;
		const definition = await fillIn(this.n8n, shipped, {
			credentials: Object.values(this.credentials),
			parameters,
		});
		const imported = new Imported(this.n8n, (await this.n8n.workflows.create(definition)).id);
		this.imports.push(imported);
		return imported;
	}

	async publish(workflow: string | WorkflowDefinition, parameters: Parameters = {}): Promise<Imported> {
		const imported = await this.import(workflow, parameters);
		await imported.publish();
		return imported;
	}

	/** It polls every second. What the sandbox gains from then on is news. */
	async watch(parameters: Parameters[string] = {}): Promise<Imported> {
		const options = { requestsPerHour: 0, ...(parameters.options as object) };
		const imported = await this.publish('watch.json', {
			threatIntelWatchTrigger: { pollTimes: everySeconds(1), ...parameters, options },
		});
		await this.until('the baseline', () => this.database.hasBaseline());
		return imported;
	}

	async fileInJira(parameters: Parameters[string] = {}): Promise<Imported> {
		const picked = { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) };
		return await this.publish('jira.json', { threatIntelCase: { ...picked, ...parameters } });
	}

	/** If the wait is in vain, the error has the failed executions and the end of n8n's log. */
	async until<Result>(what: string, check: () => Result | Promise<Result>, timeoutMs = 60_000) {
		try {
			return await waitFor(what, check, { timeoutMs });
		} catch (failure) {
			const executions = await Promise.all(this.imports.map(({ id }) => this.n8n.executions.list(id)));
			const errors = new Set(executions.flat().flatMap(({ error }) => error?.message ?? []));
			const log = readFileSync(this.n8n.logFile, 'utf8').slice(-2000);
			throw new Error([failure.message, ...errors, log].join('\n'));
		}
	}
}

/** One n8n for the file, and a new scene for each test. A test fails if a stand-in refused a request. */
export function useStage(options: N8nOptions = {}): Stage {
	const stage = new Stage();
	beforeAll(() => stage.open(options));
	afterAll(() => stage.close());
	beforeEach(() => stage.setScene());
	afterEach(async () => expect(await stage.clearScene()).toEqual([]));
	return stage;
}
