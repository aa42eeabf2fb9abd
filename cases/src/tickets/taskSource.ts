import { oneOf } from '../../../nodes/ThreatIntel/core/input';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { DAY_MS, MINUTE_MS, toIso } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { TEXT_FORMATS } from '../../../nodes/ThreatIntel/findings/formats';
import { OPTIONS, TEXT_FORMAT } from '../../../nodes/ThreatIntel/n8n/output';
import type { DeliveryRow } from '../database/tables/deliveries';
import { queueDeliveries, selectDeliveries } from '../delivery/queue';
import { sampleCase } from '../delivery/sample';
import type { Feed, Source, SourceSetup } from '../delivery/source';
import { hasLiveTicket } from '../delivery/sources/hints';
import { hasPassed } from '../delivery/waits';
import { digestOf } from '../digest';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';
import type { Transaction } from '../store/transaction';
import { readPoll, savePoll } from './poll';
import { startTicketRun } from './queue';
import { numberField, parseAmount, policyFields, readPolicy } from './settings';
import { parsePicked, textField } from './systems/fields';
import { OURS, type Destination } from './systems/system';
import { CLOCK_MARGIN_MS, destinationFor, finishTask, queueTasks, toTaskItem } from './tasks';
import type { TicketSetup } from './ticket';

/** They fit the smallest ticket system that we know, with room for the mark. */
const LIMITS = { title: 160, description: 3950, comment: 4000 };
/** Waits are stored as times, so the run is started anew this often, which notices a clock that has gone back. */
const START_EVERY_MS = 10 * MINUTE_MS;

const PROJECT = textField(
	'project',
	'Project',
	'',
	"Where tickets go, in any words. Each task has it under 'destination'.",
);
const GROUP = textField('group', 'Group', '', "Each task has it under 'destination'");
const ASSIGNEE = textField('assignee', 'Assignee', '', "Each task has it under 'destination'");

const CHECK_EVERY = numberField(
	'checkMinutes',
	'Check Every (Minutes)',
	0,
	"How often a task 'check' asks the workflow for the tickets that people have changed. Zero is never, for a workflow that hears of them by a webhook.",
);

class TaskFeed implements Feed {
	private readonly settings: Omit<TicketSetup, 'store'>;
	private readonly destination: Destination;
	private readonly checkEveryMs: number;
	private startedAt?: number;
	private checkedAt?: number;
	/** The last store that it was given. `onDelivered` gets none, and always follows a `toItem`. */
	private store?: Store;

	constructor({ parameters, name }: SourceSetup) {
		const format = parameters.within(OPTIONS).orDefault(TEXT_FORMAT, oneOf(TEXT_FORMATS));
		this.settings = { ...readPolicy(parameters), system: name, format, limits: LIMITS };
		this.destination = { project: parameters.optional(PROJECT, parsePicked) };
		this.checkEveryMs = parameters.orDefault(CHECK_EVERY, parseAmount) * MINUTE_MS;
	}

	async collect(store: Store): Promise<boolean> {
		const setup = this.setupFor(store);
		if (hasPassed(START_EVERY_MS, this.startedAt)) {
			await startTicketRun(setup, setup.system, [this.settings, this.destination]);
			this.startedAt = Date.now();
		}
		if (this.checkEveryMs > 0 && hasPassed(this.checkEveryMs, this.checkedAt)) await this.queueChecks(store);
		return await queueTasks(setup);
	}

	async toItem(store: Store, delivery: DeliveryRow): Promise<JsonRecord | undefined> {
		if (delivery.caseId === WATCH) return JSON.parse(delivery.data) as JsonRecord;
		return await toTaskItem(this.setupFor(store), delivery, this.destination);
	}

	async onDelivered(tx: Transaction, delivery: DeliveryRow, outcome: 'done' | 'handedOver'): Promise<void> {
		if (delivery.caseId === WATCH || !this.store) return;
		await finishTask(tx, this.setupFor(this.store), delivery, outcome === 'handedOver');
	}

	sample(): JsonRecord {
		const { caseId, title, description, priority, kind, url } = sampleCase();
		const { system, timeZone } = this.settings;
		return {
			action: 'create',
			system,
			caseId,
			ticket: null,
			destination: destinationFor({}, this.destination),
			title,
			description,
			priority,
			kind,
			labels: [OURS, kind],
			dueOn: localDay(Date.now() + DAY_MS, timeZone),
			ref: caseId,
			url,
			mark: `${OURS}-${caseId.slice(0, 16)}`,
			mayExist: false,
			since: toIso(Date.now()),
		};
	}

	private setupFor(store: Store): TicketSetup {
		this.store = store;
		return { ...this.settings, store };
	}

	/** One for each project. A check stays queued until it is delivered, so `since` leaves no gap after an outage. */
	private async queueChecks(store: Store): Promise<void> {
		const { system, routes } = this.settings;
		const now = Date.now();
		this.checkedAt = now;
		const isQueued = await selectDeliveries(store.db, system, WATCH).executeTakeFirst();
		if (isQueued || !(await hasLiveTicket(store.db))) return;

		const poll = await readPoll(store.db, system);
		const { createdAt } = await store.db.selectFrom('tenant').select('createdAt').executeTakeFirstOrThrow();
		const since = toIso(Math.min(poll.changesListedAt ?? createdAt, now) - CLOCK_MARGIN_MS);
		const fallback = this.destination.project;
		const projects = new Set([fallback, ...routes.map(({ destination }) => destination.project ?? fallback)]);
		const checks = [...projects].map((project) => ({
			eventId: digestOf(system, project, now),
			caseId: WATCH,
			priority: 'P1' as const,
			label: "Ticket task 'check'",
			data: { action: 'check', system, destination: destinationFor({ project }, {}), since },
		}));
		await store.write({ actor: system }, async ({ db }) => {
			await queueDeliveries(db, system, checks);
			await savePoll(db, { ...poll, changesListedAt: now });
		});
	}
}

export const ticketTasks: Source = {
	choice: {
		name: 'Ticket Tasks',
		action: 'On ticket task',
		description: 'What to create, comment, update, close or reopen in a ticket system of your own',
	},
	fields: [PROJECT, CHECK_EVERY, ...policyFields([PROJECT, GROUP, ASSIGNEE], [TEXT_FORMAT])],
	followsCases: true,
	keepsOrder: true,
	open: (setup) => new TaskFeed(setup),
};
