import { inRealTime, type World } from '../virtual';
import { HEAP_MEGABYTES, inSmallHeap, serveOnDemand } from './large';
import { CREDENTIALS, fill, itemsOf, PAGE_SIZE, SERVICE, takeBaseline } from './lists';
import { count, duration, expectCount, type Row } from './report';
import { strainOf } from './strain';

const MAX_PER_POLL = 200;
const MAX_POLLS = 20;

const STEALER_LOG = {
	source: 'Stealer log',
	cookies: Array.from({ length: 10 }, (_, index) => ({
		name: `sid${index}`,
		value: `v${index}-`.repeat(35),
	})),
};

const DUMPS = {
	'200,000 fresh P3 logins with one P1 in the middle': { size: 200_000, p1At: 100_000, fields: {} },
	'30,000 fresh logins of 1.5 KB from stealer logs': { size: 30_000, p1At: 15_000, fields: STEALER_LOG },
};

type Dump = (typeof DUMPS)[keyof typeof DUMPS];

function bodyOf({ size, p1At, fields }: Dump, createdAt: string, page: number) {
	const first = (page - 1) * PAGE_SIZE;
	const data = Array.from({ length: first < size ? PAGE_SIZE : 0 }, (_, index) => ({
		id: first + index,
		email: `test.person${first + index}@mail.example`,
		password: `pw-${first + index}-x7Qz`,
		url: 'https://shop.example.com/login',
		victim_type: first + index === p1At ? 'executive' : 'customer',
		created_at: createdAt,
		...fields,
	}));
	return { data, paging: { hasMore: first + PAGE_SIZE < size } };
}

/** Polls until the P1 has come and the whole dump is counted. */
async function watch(world: World, dump: Dump): Promise<string> {
	fill(world.sandbox, CREDENTIALS, 0);
	const trigger = world.publish({ events: ['credential'] });
	await takeBaseline(async () => await trigger.poll());
	trigger.republish({ options: { heartbeatHours: 1e-9 } });
	const createdAt = new Date().toISOString();
	serveOnDemand(world.sandbox, (page) => bodyOf(dump, createdAt, page));

	let polls = 0;
	let p1Poll = 0;
	let known = 0;
	const { megabytes, stallMs } = await strainOf(async () => {
		while (polls++ < MAX_POLLS && (!p1Poll || known < dump.size)) {
			const result = await trigger.poll();
			const items = itemsOf([result]);
			expectCount('findings', items.length, MAX_PER_POLL);
			if (items.some(({ priority }) => priority === 'P1')) p1Poll = polls;
			known = polls * MAX_PER_POLL + (result.status[0]?.findings as { waiting: number }).waiting;
		}
	});
	expectCount('findings emitted or waiting', known, dump.size);
	if (!p1Poll) throw new Error(`The P1 had not come after ${count(MAX_POLLS)} polls`);
	return `The P1 in poll ${p1Poll}, ${megabytes.toFixed(0)} MB at the peak, longest stall ${duration(stallMs)}`;
}

export async function measureDump(): Promise<Row[]> {
	const rows: Row[] = [];
	for (const name of Object.keys(DUMPS))
		rows.push({
			measure: `${name}, in a heap of ${HEAP_MEGABYTES} MB`,
			measured: await inSmallHeap(__filename, name),
		});
	return rows;
}

if (require.main === module)
	void inRealTime(SERVICE, async (world) =>
		console.log(await watch(world, DUMPS[process.argv[2] as keyof typeof DUMPS])),
	);
