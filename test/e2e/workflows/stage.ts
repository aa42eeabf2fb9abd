import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { INodeParameters } from 'n8n-workflow';
import { everySeconds, fillIn, startN8n, type Credential, type N8n } from '../../../dev/n8n';
import { startSandbox, type Sandbox } from '../../../dev/sandbox';
import { credentialFor, TRIGGER_TYPE } from '../support/nodes';
import { Imported } from './imported';
import { Proxy } from '../../../dev/stand-ins/proxy';
import { readShipped } from './shipped';
import { deleteTables } from './tables';
import type { StandIn } from '../../../dev/stand-ins/server';

export const API_KEY = 'MARKED-key-7c1e5b90d3a4';
export const FINGERPRINT_SECRET = 'MARKED-fingerprint-2f8a6d41';
export const DOMAIN = 'example.com';
export const BIN = '411111';

/** What a user fills in after the import. */
export interface Setup {
	file: string;
	credentials?: Array<Pick<Credential, 'type' | 'data'>>;
	/** By node name: where the node reads or writes. */
	addresses?: Record<string, INodeParameters>;
	/** Added to the trigger's options. */
	options?: INodeParameters;
	/** Changes to the Threat Intel credential. */
	threatIntel?: Credential['data'];
}

/** One n8n for all tests, and for each test a fresh sandbox, its own stand-ins and its own imports. */
export class Stage {
	n8n!: N8n;
	sandbox!: Sandbox;
	/** Those of earlier tests too, for the secret search. */
	readonly sandboxes: Sandbox[] = [];
	readonly standIns: StandIn[] = [];
	private readonly proxy = new Proxy();
	private readonly openStandIns: StandIn[] = [];
	private readonly imports: Imported[] = [];

	/** The only folder that n8n 2 may write to by default. */
	get filesFolder(): string {
		return join(this.n8n.userFolder, '.n8n-files');
	}

	async open(): Promise<void> {
		this.n8n = await startN8n({
			env: {
				N8N_LOG_LEVEL: 'debug',
				...(await this.proxy.start()),
			},
		});
		mkdirSync(this.filesFolder);
	}

	async close(): Promise<void> {
		await this.n8n.close();
		await this.proxy.close();
	}

	async setScene(): Promise<void> {
		const seed = this.sandboxes.length + 1;
		this.sandbox = await startSandbox({ empty: true, acceptedKey: API_KEY, seed });
		this.sandboxes.push(this.sandbox);
		this.sandbox.watchlists.watch('domain', DOMAIN);
		this.sandbox.watchlists.watch('bin', BIN);
	}

	/** Returns what the scene's stand-ins refused. */
	async clearScene(): Promise<string[]> {
		for (const imported of this.imports.splice(0)) await imported.unpublish();
		if (!this.n8n.release.version.startsWith('1.')) await deleteTables(this.n8n, 'threat-intel-');
		const standIns = this.openStandIns.splice(0);
		this.proxy.routes.clear();
		await Promise.all([this.sandbox, ...standIns].map((server) => server.close()));
		return standIns.flatMap(({ refusals }) => refusals);
	}

	async start<Started extends StandIn>(standIn: { start(): Promise<Started> }): Promise<Started> {
		const started = await standIn.start();
		for (const host of started.hosts ?? []) this.proxy.routes.set(host, started.port);
		this.standIns.push(started);
		this.openStandIns.push(started);
		return started;
	}

	/** Imports a file, with nothing changed but credentials, addresses and how often it may poll. */
	async import({ file, credentials = [], addresses, options, threatIntel }: Setup): Promise<Imported> {
		const ours = await credentialFor(this.n8n, this.sandbox, {
			fingerprintSecret: FINGERPRINT_SECRET,
			...threatIntel,
		});
		const theirs = await Promise.all(
			credentials.map(({ type, data }) => this.n8n.credentials.create(type, data)),
		);
		const shipped = readShipped(file);
		const parameters = { ...addresses };
		if (shipped.nodes.some(({ type }) => type === TRIGGER_TYPE)) {
			parameters.threatIntelTrigger = {
				pollTimes: everySeconds(1),
				options: { requestsPerHour: 0, ...options },
			};
		}
		const definition = await fillIn(this.n8n, shipped, { credentials: [ours, ...theirs], parameters });
		const { id } = await this.n8n.workflows.create(definition);
		const imported = new Imported(this.n8n, id);
		this.imports.push(imported);
		return imported;
	}

	/** Imports and publishes a polling workflow, and waits for its baseline. */
	async watch(setup: Setup): Promise<Imported> {
		const imported = await this.import(setup);
		await imported.publish();
		expect(Object.keys((await imported.next()).runData)).toHaveLength(1);
		return imported;
	}
}
