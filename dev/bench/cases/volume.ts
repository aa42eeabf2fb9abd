import { everySeconds, releasedTarball } from '../../n8n';
import { releasedWorkflow } from '../../n8n/released';
import { besideRelease } from '../release';
import { count, expectCount, median, repeat, type Row } from '../report';
import { countInOldLog, createOldLog } from './old-log';
import { JIRA_PROJECT, Scene } from './scene';

const FINDINGS = 5000;
const BACKLOG = 500;
const RUNS = 3;

/** The same job, in the workflows of either version. */
interface Version {
	watch(): Promise<unknown>;
	/** Gives the workflow's ID. */
	fileInJira(): Promise<string>;
	countFindings(): number | Promise<number>;
}

const today = (scene: Scene): Version => ({
	watch: () => scene.watch(),
	fileInJira: () => scene.fileInJira({ ticketsPerHour: FINDINGS }),
	countFindings: () => scene.database.count('findings'),
});

const release = (scene: Scene): Version => ({
	async watch() {
		await createOldLog(scene.n8n, []);
		const Findings = { pollTimes: everySeconds(1), options: { requestsPerHour: 0, maxPerPoll: FINDINGS } };
		await scene.publish(releasedWorkflow('watch.json'), { Findings });
		await scene.until('the baseline', () => countInOldLog(scene.n8n, 'status') > 0);
	},
	fileInJira: () =>
		scene.publish(releasedWorkflow('jira.json'), {
			'Every minute': { rule: { interval: [{ field: 'seconds', secondsInterval: 5 }] } },
			'Project and issue type': JIRA_PROJECT,
			Tickets: { ticketsPerHour: FINDINGS },
		}),
	countFindings: () => countInOldLog(scene.n8n, 'found'),
});

/** From the poll's first request for them until the last is stored. */
async function timeRecording(scene: Scene, version: Version, findings: number): Promise<number> {
	const { requests } = scene.sandbox;
	const expected = (await version.countFindings()) + scene.leak(findings).length;
	requests.length = 0;
	await scene.until('the findings', async () => (await version.countFindings()) >= expected, 50);
	const ms = Date.now() - (requests.find(({ path }) => path.endsWith('/credentials'))?.startedAt ?? NaN);
	expectCount('findings', await version.countFindings(), expected);
	return ms;
}

/** From the first new ticket to the last. */
async function timeFiling(scene: Scene, version: Version): Promise<number> {
	const { issues } = scene.jira;
	await timeRecording(scene, version, BACKLOG);
	const id = await version.fileInJira();
	await scene.until('the tickets', () => issues.length >= BACKLOG);
	await scene.n8n.workflows.unpublish(id);
	await scene.until('its last run', async () => !(await scene.n8n.executions.isBusy(id)), 200);
	expectCount('tickets', issues.length, BACKLOG);
	return (issues.at(-1)?.createdAt ?? NaN) - (issues[0]?.createdAt ?? NaN);
}

const timeJobs = (versionOf: (scene: Scene) => Version) => async (scene: Scene) => {
	const version = versionOf(scene);
	await version.watch();
	const filing = await timeFiling(scene, version);
	return { filing, recording: median(await repeat(RUNS, () => timeRecording(scene, version, FINDINGS))) };
};

export async function measureVolume(): Promise<Row[]> {
	const ours = await Scene.with({}, timeJobs(today));
	const old = await Scene.with({ packages: [await releasedTarball()] }, timeJobs(release));
	return [
		{
			measure: `Reading and recording ${count(FINDINGS)} new logins`,
			measured: besideRelease({ today: ours.recording, release: old.recording }),
		},
		{
			measure: `Filing ${BACKLOG} cases in Jira`,
			measured: besideRelease({ today: ours.filing, release: old.filing }),
		},
	];
}
