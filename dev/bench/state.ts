import type { Order } from '../sandbox';
import { inVirtualTime } from '../virtual';
import {
	CARDS,
	CREDENTIALS,
	fill,
	isPage,
	itemsOf,
	LARGE,
	SERVICE,
	SMALL,
	takeBaseline,
	VULNERABILITIES,
	type List,
} from './lists';
import { count, expectCount, type Row } from './report';

const QUIET_POLLS = 20;

/** A settled trigger on one list: its state's size, and the requests of a quiet poll and of one with news. */
async function watch(list: List, size: number, order: Order = 'newestFirst') {
	return await inVirtualTime({ ...SERVICE, order }, async (world) => {
		const { requests, records } = world.sandbox;
		fill(world.sandbox, list, size);
		const trigger = world.publish({ events: [list.kind] });
		await takeBaseline(async () => await world.pollOnce(trigger));
		const bytesPerRecord = trigger.saved.length / size;

		const poll = async (news: number) => {
			requests.length = 0;
			records.addMany(list.kind, list.target, news);
			expectCount('findings', itemsOf([await world.pollOnce(trigger)]).length, news);
			const pages = requests.filter(isPage).length;
			return { pages, lookUps: requests.length - pages };
		};
		let quietPages = 0;
		let lookUps = 0;
		for (let polls = 0; polls < QUIET_POLLS; polls++) {
			const sent = await poll(0);
			quietPages = Math.max(quietPages, sent.pages);
			lookUps += sent.lookUps;
		}
		return { bytesPerRecord, quietPages, lookUps, burstPages: (await poll(10)).pages };
	});
}

function sizeRow(what: string, ...sizes: Array<{ bytesPerRecord: number }>): Row {
	const bytes = sizes.map(({ bytesPerRecord }) => bytesPerRecord);
	return {
		measure: `Bytes of state for each remembered ${what}`,
		measured: bytes.map((each, index) => `${each.toFixed(1)} at ${count(index ? LARGE : SMALL)}`).join(', '),
	};
}

export async function measureState(): Promise<Row[]> {
	const [logins, cards, flaws] = [
		await watch(CREDENTIALS, SMALL),
		await watch(CARDS, SMALL),
		await watch(VULNERABILITIES, SMALL),
	];
	const manyLogins = await watch(CREDENTIALS, LARGE);
	const bursts = [
		logins,
		flaws,
		await watch(CREDENTIALS, SMALL, 'oldestFirst'),
		await watch(VULNERABILITIES, SMALL, 'oldestFirst'),
	];
	const mostInBurst = Math.max(...bursts.map(({ burstPages }) => burstPages));
	const withoutTotal = Math.max(logins.quietPages, manyLogins.quietPages, cards.quietPages);
	return [
		{
			measure: 'Requests of a poll with nothing new, for each target',
			measured: `${flaws.quietPages} where the list has a total, ${withoutTotal} elsewhere`,
		},
		{
			measure: `Watchlist look-ups in ${QUIET_POLLS} such polls for credentials`,
			measured: String(logins.lookUps),
		},
		{
			measure: 'Requests of a poll with 10 new records at either end',
			measured: String(mostInBurst),
		},
		sizeRow('login', logins, manyLogins),
		sizeRow('card', cards),
		sizeRow('vulnerability', flaws),
	];
}
