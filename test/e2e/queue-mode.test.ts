import { readFileSync } from 'node:fs';
import { startN8n, type N8n, type N8nProcess } from '../../dev/n8n';
import { temporaryFolder } from '../../dev/n8n/cleanup';
import { seeded, startSandbox, type Sandbox } from '../../dev/sandbox';
import { found, password } from '../cases/findings';
import { followInstallSteps } from './support/install-steps';
import { startPostgres, startRedis, type Server } from './support/servers';
import { isN8n1 } from './support/version';
import { Watch } from './support/watch';
import { CaseLog } from './workflows/log';
import { setups } from './workflows/setups';
import { Stage } from './workflows/stage';
import { Jira } from '../../dev/stand-ins/jira';

/** As in containers, each worker has a folder of its own. */
const workerFolders = [temporaryFolder('worker'), temporaryFolder('worker')];

let postgres: Server;
let redis: Server;
let n8n: N8n;
let sandbox: Sandbox;
let workers: N8nProcess[];

beforeAll(async () => {
	sandbox = await startSandbox();
	postgres = await startPostgres();
	redis = await startRedis();
	const queueMode = { EXECUTIONS_MODE: 'queue', N8N_ENCRYPTION_KEY: 'shared-by-main-and-workers' };
	const install = async (main: string) => {
		const restarted = await followInstallSteps('Docker Compose and queue mode', {
			n8n: [main],
			'n8n-worker': workerFolders,
		});
		expect(restarted).toEqual(['n8n', 'n8n-worker']);
	};
	n8n = await startN8n({ env: { ...queueMode, ...postgres.env, ...redis.env }, install });
	workers = await Promise.all(workerFolders.map((folder) => n8n.startWorker(folder)));
});
afterAll(async () => {
	await n8n?.close();
	await Promise.all([postgres?.stop(), redis?.stop(), sandbox.close()]);
});

const leak = () => [
	...sandbox.records.addMany('credential', seeded.domains[0], 2),
	sandbox.records.add('card', seeded.bins[0]),
];

const hasRun = ({ logFile }: N8nProcess, executionId: string) =>
	readFileSync(logFile, 'utf8').includes(`Worker started execution ${executionId} `);

(isN8n1 ? test.skip : test)(
	'on two workers, overlapping runs make one ticket and one comment each',
	async () => {
		const stage = Object.assign(new Stage(), { n8n, sandbox });
		const jira = await new Jira().start();
		const log = new CaseLog(n8n);
		const leaks = (secret: string) =>
			[...'abcdefghijkl'].map((name) => found('credential', password(name, secret)));
		await log.append(leaks('Marked-First'));
		// Both copies start in the same second, and so race for the tables and the lease.
		const copies = [await stage.import(setups.jira(jira.url)), await stage.import(setups.jira(jira.url))];
		try {
			jira.searchLagMs = Infinity;
			await Promise.all(copies.map((copy) => copy.publish()));
			await log.until('filed', 12);
			await log.append(leaks('Marked-Second'));
			await log.until('updated', 24);
		} finally {
			for (const copy of copies) await copy.unpublish();
			await jira.close();
		}
		expect(jira.tickets()).toMatchObject(Array(12).fill({ comments: { length: 1 } }));
		for (const { logFile } of workers)
			expect(readFileSync(logFile, 'utf8')).toContain('Worker started execution');
	},
);

test('in queue mode each finding comes once, though one of two workers stops', async () => {
	const trigger = await Watch.create(n8n, sandbox);
	const latestWorkers = async () => {
		const { id } = (await trigger.executions()).at(-1)!;
		return workers.filter((worker) => hasRun(worker, id));
	};
	await trigger.publishAndAwaitBaseline();

	const before = leak();
	await trigger.expectOnlyEmitted(before);
	const busyWorkers = await latestWorkers();
	expect(busyWorkers).toHaveLength(1);

	await busyWorkers[0].stop();
	await trigger.expectOnlyEmitted([...before, ...leak()]);
	expect(await latestWorkers()).toEqual(workers.filter((worker) => worker !== busyWorkers[0]));
});
