import { count, duration, expectCount, repeat, type Row } from '../report';
import { Scene } from './scene';

const BACKLOG = 5000;
const RUNS = 5;
/** Containment asks about no account whose password is newer than its leak. */
const WITH_OLD_PASSWORD = { passwordChangedAt: '2025-01-01T00:00:00Z' };

/** From the request that first lists a P1 until each system has heard of it. */
async function timeP1(scene: Scene): Promise<number[]> {
	const { sandbox, jira, slack, smtp, okta } = scene;
	sandbox.requests.length = 0;
	const [name = ''] = scene.leak(1, { victim_type: 'executive' });
	await okta.add({ name, ...WITH_OLD_PASSWORD });
	await scene.until('the poll', () => sandbox.requests.some(({ path }) => path.endsWith('/credentials')), 5);
	const start = performance.now();

	const textsOfEach = [
		() => jira.issues.map(({ fields }) => fields.summary),
		() => slack.messages,
		() => smtp.mails.map(({ source }) => source),
	];
	return await Promise.all(
		textsOfEach.map(async (texts) => {
			await scene.until(`news of ${name}`, () => texts().some((text) => text.includes(name)));
			return performance.now() - start;
		}),
	);
}

/** Tops the backlog up, so that tickets and containment are both hard at work on it. */
async function fillBacklog(scene: Scene): Promise<void> {
	const { database, okta } = scene;
	const lacking = BACKLOG - (await database.count("work where name = 'Jira'"));
	const cases = (await database.count('cases')) + lacking;
	for (const name of scene.leak(lacking)) await okta.add({ name, ...WITH_OLD_PASSWORD });
	await scene.until('the backlog', async () => (await database.count('cases')) === cases);
}

async function worstOfRuns(scene: Scene, prepare: () => Promise<void>): Promise<string> {
	const runs = await repeat(RUNS, async () => {
		await prepare();
		const times = await timeP1(scene);
		console.error(`    ${times.map(duration).join(', ')}`);
		return times;
	});
	const worst = (index: number) => duration(Math.max(...runs.map((times) => times[index] ?? NaN)));
	return `${worst(0)}, ${worst(1)} and ${worst(2)}`;
}

export const measureUrgent = (): Promise<Row[]> =>
	Scene.with({}, async (scene) => {
		await scene.watch();
		await scene.fileInJira({ ticketsPerHour: 100 * BACKLOG });
		await scene.alertInSlack();
		await scene.containInOkta();
		const alone = await worstOfRuns(scene, () => scene.untilIdle());
		let behind = '';
		const { stallMs } = await scene.probe(async () => {
			behind = await worstOfRuns(scene, () => fillBacklog(scene));
		});
		const urgent = scene.jira.tickets().filter(({ priority }) => priority === 'P1');
		expectCount('P1 tickets', urgent.length, 2 * RUNS);
		return [
			{
				measure: `From the poll that reads a P1 to its ticket, alert and approval request, the worst of ${RUNS}`,
				measured: alone,
			},
			{
				measure: `The same behind ${count(BACKLOG)} cases that are being filed and looked up`,
				measured: `${behind}; longest stall ${duration(stallMs)}`,
			},
		];
	});
