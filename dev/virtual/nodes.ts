import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import {
	deepCopy,
	Workflow,
	type ICredentialDataDecryptedObject,
	type IDataObject,
	type IExecuteFunctions,
	type INode,
	type INodeParameters,
	type INodeTypes,
	type IPollFunctions,
} from 'n8n-workflow';
import type * as Action from '../../nodes/ThreatIntel/ThreatIntel.node';
import type * as Trigger from '../../nodes/ThreatIntel/ThreatIntelTrigger.node';

export interface NodeSetup {
	parameters: INodeParameters;
	typeVersion: number;
	credential: ICredentialDataDecryptedObject;
	helpers: object;
}

// With the extension, since tsx would take the codex file `.node.json` for the module.
const source = (name: string): unknown =>
	createRequire(__filename)(`../../nodes/ThreatIntel/${name}.node.ts`);
const { ThreatIntel } = source('ThreatIntel') as typeof Action;
const { ThreatIntelTrigger } = source('ThreatIntelTrigger') as typeof Trigger;

const TYPES = { action: new ThreatIntel(), trigger: new ThreatIntelTrigger() };
const typeNamed = (name: string) => TYPES[name as keyof typeof TYPES];
const nodeTypes: INodeTypes = {
	getByName: typeNamed,
	getByNameAndVersion: typeNamed,
	getKnownTypes: () => ({}),
};

/** n8n's own `Workflow` fills in the defaults and holds the static data. Expressions are not evaluated. */
function load(type: keyof typeof TYPES, setup: NodeSetup, id: string, staticData?: IDataObject) {
	const { typeVersion, credential, helpers } = setup;
	const parameters = structuredClone(setup.parameters);
	const node: INode = { id: 'node', name: 'Node', type, typeVersion, position: [0, 0], parameters };
	const workflow = new Workflow({ id, nodes: [node], connections: {}, active: true, nodeTypes, staticData });
	const context = {
		helpers,
		logger: { warn() {} },
		getNode: () => node,
		getWorkflow: () => ({ id, active: true }),
		getTimezone: () => 'UTC',
		getCredentials: async () => ({ ...credential }),
		getWorkflowStaticData: (scope: string) => workflow.getStaticData(scope, node),
		getNodeParameter: (name: string) =>
			name.split('.').reduce<unknown>((holder, part) => Object(holder)[part], node.parameters) ?? null,
	};
	return { workflow, context };
}

/** Gives the action node's output, or throws its error. */
export async function runAction(setup: NodeSetup, items: IDataObject[]): Promise<IDataObject[]> {
	const context = {
		...load('action', setup, randomUUID()).context,
		getInputData: () => items.map((json) => ({ json })),
		getExecutionCancelSignal: () => undefined,
		continueOnFail: () => false,
	};
	const [output = []] = await TYPES.action.execute.call(context as unknown as IExecuteFunctions);
	return output.map(({ json }) => json);
}

export interface PollResult {
	startedAt: number;
	endedAt: number;
	/** Null after a quiet poll or an error. An empty list is an empty execution. */
	items: IDataObject[] | null;
	/** The second output. */
	status: IDataObject[];
	error?: Error;
}

/** A published trigger in n8n's default mode, where only a poll that returns a list gets its state saved. */
export class VirtualTrigger {
	readonly warnings: string[] = [];
	budgetMs = 300_000;
	private activationMode = 'activate';
	private stored: IDataObject = {};
	private id = randomUUID();
	private loaded: ReturnType<typeof load>;

	constructor(private readonly setup: NodeSetup) {
		this.loaded = load('trigger', setup, this.id);
	}

	/** The workflow's static data, as n8n's database would hold it. */
	get saved(): string {
		return JSON.stringify(this.stored);
	}

	republish(changes: INodeParameters = {}): void {
		this.activationMode = 'update';
		this.setup.parameters = { ...this.setup.parameters, ...changes };
		this.loaded = load('trigger', this.setup, this.id, deepCopy(this.stored));
	}

	/** A new workflow ID leaves behind what the trigger keeps in the process. */
	restart(): void {
		this.id = randomUUID();
		this.republish();
		this.activationMode = 'init';
	}

	async poll(): Promise<PollResult> {
		const { workflow } = this.loaded;
		const context = {
			...this.loaded.context,
			getMode: () => 'trigger',
			getActivationMode: () => this.activationMode,
			getPollBudgetMs: () => this.budgetMs,
			logger: { warn: (message: string) => this.warnings.push(message), info() {}, debug() {} },
		};
		const startedAt = Date.now();
		try {
			const outputs = await TYPES.trigger.poll.call(context as unknown as IPollFunctions);
			if (outputs) this.stored = deepCopy(workflow.staticData);
			const [items = null, status = []] = outputs?.map((output) => output.map(({ json }) => json)) ?? [];
			return { startedAt, endedAt: Date.now(), items, status };
		} catch (error) {
			return { startedAt, endedAt: Date.now(), items: null, status: [], error: error as Error };
		}
	}
}
