import type { INodeParameters } from 'n8n-workflow';
import { inRealTime, type World } from '../virtual';
import { HEAP_MEGABYTES, inSmallHeap, serveOnDemand } from './large';
import { CREDENTIALS, fill, PAGE_SIZE } from './lists';
import { count, duration, type Row } from './report';
import { strainOf } from './strain';

const LOGINS = 300_000;

const READS: Record<string, INodeParameters> = {
	'Limit 10': { limit: 10 },
	'Limit 10, as groups': { limit: 10, output: 'group' },
	'Return All': { returnAll: true },
};

function bodyOf(page: number) {
	const first = (page - 1) * PAGE_SIZE;
	const data = Array.from({ length: first < LOGINS ? PAGE_SIZE : 0 }, (_, index) => ({
		id: first + index,
		email: `test.person${(first + index) % (LOGINS / 3)}@example.com`,
		password: `pw-${first + index}-x7Qz`,
		url: `https://app-${index}.example.com/login`,
		source: 'Combo list',
		created_at: '2026-03-01T10:00:00Z',
	}));
	return { data, paging: { hasMore: first + PAGE_SIZE < LOGINS } };
}

async function read({ sandbox }: World, run: () => Promise<unknown[]>): Promise<string> {
	fill(sandbox, CREDENTIALS, 0);
	serveOnDemand(sandbox, bodyOf);
	const start = performance.now();
	let outcome = '';
	const { megabytes } = await strainOf(async () => {
		outcome = await run().then(
			({ length }) => `${count(length)} items`,
			({ message }: Error) => `"${message.split('\n')[0]}"`,
		);
	});
	return `${outcome} in ${duration(performance.now() - start)}, with ${megabytes.toFixed(0)} MB at the peak`;
}

export async function measureGetMany(): Promise<Row[]> {
	const rows: Row[] = [];
	for (const name of Object.keys(READS)) {
		const measure = `Finding > Get Many of ${count(LOGINS)} logins in a heap of ${HEAP_MEGABYTES} MB: ${name}`;
		rows.push({ measure, measured: await inSmallHeap(__filename, name) });
	}
	return rows;
}

if (require.main === module) {
	const parameters = { resource: 'finding', operation: 'getAll', events: ['credential'] };
	void inRealTime({ empty: true }, async (world) => {
		const run = async () => await world.run({ ...parameters, ...READS[process.argv[2] ?? ''] });
		console.log(await read(world, run));
	});
}
