import { REAL_CLOCK } from '../../dev/virtual/clock';
import { toResponse } from '../../dev/virtual/http';
import { DATASETS } from '../../nodes/ThreatIntel/api/datasets';
import { LIMITS } from '../../nodes/ThreatIntel/core/limits';
import { watchlistOf } from './watchlists';

const { sleep } = REAL_CLOCK;
const DATASETS_BY_PATH = new Map(Object.values(DATASETS).map((dataset) => [dataset.path, dataset]));
const FAULTY_BODIES = { notAList: { message: 'Try again' }, errorIn200: { status: 'error', data: [] } };
/** Too little for another request. */
const LAST_MOMENT_MS = 100;

export const reply = ({ status = 200, body }, type = 'whole') =>
	toResponse({ type, status, headers: {}, body: Buffer.from(JSON.stringify(body)) });

export const onePage = (data) => reply({ body: { data, paging: { hasMore: false } } });

function faultyReply(fault) {
	if (fault === 'reset' || fault === 'hang') return toResponse({ type: fault });
	if (fault === 'cutOff') return reply({ body: { data: [] } }, 'cutOff');
	return reply(fault in FAULTY_BODIES ? { body: FAULTY_BODIES[fault] } : { status: fault, body: {} });
}

/** The requests of one poll, and what befalls them. */
export class Exchange {
	/** Targets that were refused a page. */
	readonly troubled = new Set();
	readonly served = [];
	requests = 0;
	wasLimited = false;
	/** The targets that the trigger knew of when it began to read, each with the value that it asks about. */
	targets;
	private listRequests = 0;
	private readonly startedAt = Date.now();
	/** By target and page: a fault that meets each further try too. */
	private readonly lastingFaults = new Map();
	private readonly mishaps = [];

	constructor(
		private readonly world,
		private readonly step,
	) {}

	async send({ url, qs, abortSignal }) {
		if (++this.requests > 5000) return this.world.breakRule('A poll never ended');
		const path = url.slice(url.indexOf('/api/'));
		const dataset = DATASETS_BY_PATH.get(path);
		if (!dataset) return await this.lookUp(path.split('/').at(-1));
		this.targets ??= this.world.beginReading();
		return await this.list(dataset.kind, qs[dataset.source], qs.page, abortSignal);
	}

	/** A page that was fetched ahead may still be playing its mishap when the poll ends. */
	async end() {
		await Promise.all(this.mishaps);
	}

	private async lookUp(watchlist) {
		const { world } = this;
		if (watchlist === 'executive') return await onePage([]);
		if (this.step.lookUpFails && watchlist === watchlistOf(world.history.kinds[1])) {
			world.failedLookUps.add(watchlist);
			return await faultyReply('reset');
		}
		const { rows, values } = world.watchlists.lookUp(watchlist);
		world.lookedUp.set(watchlist, values);
		world.failedLookUps.delete(watchlist);
		return await onePage(rows);
	}

	private async list(kind, value, page, signal) {
		const { watchlists, service, random } = this.world;
		const number = this.listRequests++;
		// Replies come back in any order.
		for (let turns = random.below(4); turns > 0; turns--) await null;
		if (number + 1 >= this.step.budget) await this.stall();
		const place = `${kind} ${value} ${page}`;
		const fault = (await this.playMishaps(number, place, signal)) ?? this.lastingFaults.get(place);
		if (signal.aborted) return await faultyReply('hang');

		const target = watchlists.targetAskedFor(kind, value);
		if (target === undefined) return await faultyReply(403);
		this.wasLimited ||= fault === 429;
		const answer = fault ? undefined : service.lists[target].reply(page);
		if (answer?.status !== 200) this.troubled.add(target);
		else
			for (const { serial, edition } of answer.body.data ?? answer.body)
				this.served.push({ target, serial, edition });
		return await (answer ? reply(answer) : faultyReply(fault));
	}

	/** What is under way is answered in the poll's last moment, and nothing after it. */
	private async stall() {
		const waitMs = this.startedAt + LIMITS.pollMs - LAST_MOMENT_MS - Date.now();
		await sleep(waitMs > 0 && this.step.budget > 0 ? waitMs : LIMITS.pollMs + 1);
	}

	/** Gives the fault among them. */
	private async playMishaps(number, place, signal) {
		let fault;
		for (const { atRequest, mishap } of this.step.during) {
			if (atRequest !== number || signal.aborted) continue;
			if (mishap.type === 'fault') {
				fault = mishap.fault;
				if (mishap.lasts) this.lastingFaults.set(place, fault);
			} else {
				this.mishaps.push(this.world.play(mishap));
				await this.mishaps.at(-1);
			}
		}
		return fault;
	}
}
