import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { PollContext } from 'n8n-core';
import type { IDataObject, INode, INodeParameters, Workflow, WorkflowActivateMode } from 'n8n-workflow';
import { additionalDataOf, connect, loadWorkflow, nodeOf, TRIGGER, type NodeSetup } from './workflow';

const DEFAULT_BUDGET_MS = 300_000;

/** n8n's ways of keeping a trigger's state. The durable ones load it afresh for each scheduled poll. */
const STORAGES = {
	n8n1: { budgetMs: undefined, isDurable: false, hasCursors: false },
	default: { budgetMs: DEFAULT_BUDGET_MS, isDurable: false, hasCursors: false },
	durableScheduler: { budgetMs: 36_000, isDurable: true, hasCursors: false },
	durableCursors: { budgetMs: 36_000, isDurable: true, hasCursors: true },
};

export type Storage = keyof typeof STORAGES;

/** What n8n's database holds of a workflow. */
export interface Database {
	staticData?: IDataObject;
	/** By node ID. */
	cursors?: Record<string, IDataObject>;
}

export interface PollOptions {
	mode?: 'trigger' | 'manual';
	/** A durable n8n has loaded the poll's state before it saved that of the workflow's last poll. */
	isLoadedEarly?: boolean;
}

export interface PollResult {
	startedAt: number;
	endedAt: number;
	/** Null after a quiet poll or an error. An empty list is an empty execution. */
	items: IDataObject[] | null;
	/** The second output. */
	status: IDataObject[];
	error?: Error;
	/** Meanwhile n8n has crashed, or n8n 2 has registered the trigger anew, so nothing of it counts. */
	isDiscarded: boolean;
}

/** A trigger as n8n has registered it, with a copy of the workflow of its own. */
interface Registration {
	workflow: Workflow;
	node: INode;
	mode: WorkflowActivateMode;
	hasPolled: boolean;
}

const copy = <Data>(data: Data): Data => data && JSON.parse(JSON.stringify(data));

/** A published workflow in one n8n. */
export class VirtualWorkflow {
	readonly triggers: VirtualTrigger[] = [];
	/** A new one leaves behind all that the nodes keep in the process, as a restart does. */
	id: string = randomUUID();
	/** As it was before the last poll ended. */
	databaseBefore: Database;

	constructor(
		readonly storage: Storage = 'default',
		public database: Database = {},
	) {
		this.databaseBefore = database;
	}

	restart(): void {
		this.id = randomUUID();
		this.databaseBefore = this.database;
		for (const trigger of this.triggers) trigger.register('init');
	}
}

/** The trigger node in n8n-core's own poll context, with a model of when n8n loads and saves its state. */
export class VirtualTrigger {
	readonly warnings: string[] = [];
	/** Of a scheduled poll. Undefined as in n8n 1. */
	budgetMs: number | undefined;
	private registration!: Registration;

	constructor(
		readonly setup: NodeSetup,
		readonly workflow = new VirtualWorkflow(),
	) {
		this.budgetMs = STORAGES[workflow.storage].budgetMs;
		workflow.triggers.push(this);
		this.register('activate');
	}

	/** The workflow's static data, as the text in n8n's database. */
	get saved(): string {
		return JSON.stringify(this.workflow.database.staticData ?? {});
	}

	/** The copy of the static data that the running trigger holds. */
	get staticData(): IDataObject {
		return this.registration.workflow.staticData;
	}

	get activationMode(): WorkflowActivateMode {
		return this.registration.mode;
	}

	get isActivationDue(): boolean {
		return !this.registration.hasPolled;
	}

	register(mode: WorkflowActivateMode): void {
		const { id, triggers, database } = this.workflow;
		const node = nodeOf(TRIGGER, this.setup);
		const workflow = loadWorkflow(TRIGGER, {
			id,
			nodes: triggers.map((trigger) => (trigger === this ? node : nodeOf(TRIGGER, trigger.setup))),
			staticData: copy(database.staticData),
			timezone: this.setup.settings.timezone,
		});
		this.registration = { workflow, node, mode, hasPolled: false };
	}

	/** As in n8n 2, the workflow's other triggers keep their copies. */
	republish(changes: INodeParameters = {}): void {
		this.setup.parameters = { ...this.setup.parameters, ...changes };
		this.register('update');
	}

	restart(): void {
		this.workflow.restart();
	}

	async poll({ mode = 'trigger', isLoadedEarly = false }: PollOptions = {}): Promise<PollResult> {
		const { registration, workflow: published } = this;
		const { isDurable, hasCursors } = STORAGES[published.storage];
		const isActivation = !registration.hasPolled;
		registration.hasPolled ||= mode === 'trigger';
		const database = isLoadedEarly && !isActivation ? published.databaseBefore : published.database;
		const workflow =
			isDurable && !isActivation ? reload(registration.workflow, database) : registration.workflow;
		const loadedCursor = database.cursors?.[registration.node.id] ?? {};
		const cursor = hasCursors ? copy(loadedCursor) : undefined;
		const budgetMs = isDurable && isActivation ? DEFAULT_BUDGET_MS : this.budgetMs;

		const context = new PollContext(
			workflow,
			registration.node,
			additionalDataOf(this.setup),
			mode,
			registration.mode,
		);
		const logger = { warn: (message: string) => this.warnings.push(message), info() {}, debug() {} };
		Object.defineProperty(context, 'logger', { value: logger });
		Object.assign(
			context,
			{ getPollBudgetMs: budgetMs && (() => budgetMs) },
			cursor && { resolveNodeStaticData: () => cursor },
		);
		connect(context, this.setup);
		const result = await pollIn(context);

		const isOutdated = registration !== this.registration;
		const isDiscarded = workflow.id !== published.id || (isOutdated && budgetMs !== undefined);
		if (!isDiscarded && mode === 'trigger') {
			published.databaseBefore = published.database;
			const savesQuietPoll = hasCursors ? !isActivation : isActivation;
			if (!result.error && (result.items || savesQuietPoll))
				this.save(
					workflow,
					cursor && !isDeepStrictEqual(cursor, loadedCursor) ? { [registration.node.id]: cursor } : {},
				);
		}
		return { ...result, isDiscarded };
	}

	/** Only an assignment to the static data makes n8n save it, and then whole. */
	private save({ staticData }: Workflow, cursors: Database['cursors']): void {
		const { database } = this.workflow;
		this.workflow.database = {
			staticData: staticData.__dataChanged ? copy(staticData) : database.staticData,
			cursors: { ...database.cursors, ...copy(cursors) },
		};
		staticData.__dataChanged = false;
	}
}

function reload({ id, nodes, timezone }: Workflow, { staticData }: Database): Workflow {
	return loadWorkflow(TRIGGER, { id, nodes: Object.values(nodes), staticData: copy(staticData), timezone });
}

async function pollIn(context: PollContext): Promise<Omit<PollResult, 'isDiscarded'>> {
	const startedAt = Date.now();
	try {
		const outputs = await TRIGGER.poll.call(context);
		const [items = null, status = []] = outputs?.map((output) => output.map(({ json }) => json)) ?? [];
		return { startedAt, endedAt: Date.now(), items, status };
	} catch (error) {
		return { startedAt, endedAt: Date.now(), items: null, status: [], error: error as Error };
	}
}
