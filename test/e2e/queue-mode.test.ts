import { readFileSync } from 'node:fs';
import { startN8n, type N8n, type N8nProcess } from '../../dev/n8n';
import { temporaryFolder } from '../../dev/n8n/cleanup';
import { seeded, startSandbox, type Sandbox } from '../../dev/sandbox';
import { followInstallSteps } from './support/install-steps';
import { Watch } from './support/watch';

/** As in containers, each worker has a folder of its own. */
const workerFolders = [temporaryFolder('worker'), temporaryFolder('worker')];

let n8n: N8n;
let sandbox: Sandbox;
let workers: N8nProcess[];

beforeAll(async () => {
	sandbox = await startSandbox();
	const install = async (main: string) => {
		const restarted = await followInstallSteps('Docker Compose and queue mode', {
			n8n: [main],
			'n8n-worker': workerFolders,
		});
		expect(restarted).toEqual(['n8n', 'n8n-worker']);
	};
	n8n = await startN8n({ workers: 0, install });
	workers = await Promise.all(workerFolders.map((folder) => n8n.startWorker(folder)));
});
afterAll(async () => {
	await n8n?.close();
	await sandbox.close();
});

const leak = () => [
	...sandbox.records.addMany('credential', seeded.domains[0], 2),
	sandbox.records.add('card', seeded.bins[0]),
];

const hasRun = ({ logFile }: N8nProcess, executionId: string) =>
	readFileSync(logFile, 'utf8').includes(`Worker started execution ${executionId} `);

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
