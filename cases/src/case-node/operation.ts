import type {
	IExecuteFunctions,
	INodeCredentialDescription,
	INodeProperties,
	INodePropertyOptions,
} from 'n8n-workflow';
import { refuse } from '../../../nodes/ThreatIntel/core/input';
import { textOf, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import type { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import type { Purpose } from '../database/open';
import type { On } from '../database/tables/names';
import type { Store } from '../store/store';
import type { Cause } from '../store/transaction';

/** The ID of the made-up case that a test run of the Case Trigger gives. Nothing is written for it. */
export const SAMPLE_CASE_ID = '0'.repeat(32);

/** What an operation is given for one input item. */
export interface OperationCall {
	context: IExecuteFunctions;
	parameters: Parameters;
	itemIndex: number;
	openStore(purpose?: Purpose): Promise<Store>;
	/** Names the workflow as the actor. */
	cause: Cause;
	timeZone: string;
	/** Whether the execution began with a test run's made-up item. */
	isAfterSample(): boolean;
}

export interface Operation {
	/** The entry in the Operation list, whose description an AI agent reads too. */
	choice: Omit<INodePropertyOptions, 'value'>;
	fields: INodeProperties[];
	/** Besides that of the cases. Each needs a `displayName`. */
	credentials?: INodeCredentialDescription[];
	/** Whether it runs for the first item alone, since it works through a whole queue or list. */
	runsOnce?: boolean;
	run(call: OperationCall): Promise<JsonRecord[]>;
}

export interface Resource {
	choice: Omit<INodePropertyOptions, 'value'>;
	defaultOperation: string;
	operations: Record<string, Operation>;
}

export const WORK_LABELS = {
	ticketWork: 'Ticket Work',
	containmentWork: 'Containment Work',
	knownExploitedWork: 'Known Exploited Flaws Work',
} satisfies Partial<Record<On, string>>;

/** The Case Trigger's item for a built-in operation. It only says that the Name has work, or that it is time to look. */
export interface WorkHint {
	name: string;
	/** A test run's item. The operation then checks its connection, shows what it would do, and writes nothing. */
	isSample: boolean;
}

export function readWorkHint(
	{ parameters: { input } }: OperationCall,
	on: keyof typeof WORK_LABELS,
): WorkHint {
	const name = textOf(input.name);
	if (name && input.on === on) return { name, isSample: input.caseId === SAMPLE_CASE_ID };
	return refuse(
		'This operation needs its own Case Trigger',
		`Put a Threat Intel Case Trigger right before it, with 'On' set to '${WORK_LABELS[on]}', and publish the workflow.`,
	);
}
