import { chain } from '../../n8n';
import { count, expectCount, type Row } from '../report';
import { BANK } from './findings';
import { CASES_NODES, Scene } from './scene';

const BATCHES = [
	{ batchSize: 1, items: 500 },
	{ batchSize: 100, items: 10_000 },
];

/** From the recording of the cards until the last one's execution has succeeded. */
async function deliver(scene: Scene, { batchSize, items }: (typeof BATCHES)[number]): Promise<Row> {
	const { database, sandbox, n8n } = scene;
	const name = `Batches of ${batchSize}`;
	const parameters = { name, on: 'findings', batchSize };
	const id = await scene.publish(
		chain(name, [
			{ name: 'On finding', type: `${CASES_NODES}.threatIntelCaseTrigger`, parameters },
			{ name: 'Step', type: 'n8n-nodes-base.noOp' },
		]),
	);
	const countDelivered = async () => {
		const [row] = await database.query(
			`select sum(data ->> 'count') as items from entries where type = 'delivery' and data ->> 'name' = '${name}'`,
		);
		return Number(row?.items);
	};

	const before = await database.count('findings');
	sandbox.records.addMany('card', BANK.bins[0], items);
	await scene.until('the cards', async () => (await database.count('findings')) > before);
	const start = performance.now();
	await scene.probe(() => scene.until('their delivery', async () => (await countDelivered()) >= items, 100));
	const perSecond = items / ((performance.now() - start) / 1000);
	await n8n.workflows.unpublish(id);
	expectCount('delivered items', await countDelivered(), items);
	return {
		measure: `Items delivered a second, of ${count(items)} cards with a Batch Size of ${batchSize}`,
		measured: count(Math.round(perSecond)),
	};
}

export const measureDeliveries = (): Promise<Row[]> =>
	Scene.with({ bank: 'day 400' }, async (scene) => {
		await scene.watch();
		const rows: Row[] = [];
		for (const batch of BATCHES) rows.push(await deliver(scene, batch));
		return rows;
	});
