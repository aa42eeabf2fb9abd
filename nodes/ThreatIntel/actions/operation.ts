import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import type { Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import type { Connection } from '../n8n/connection';
import type { Directory } from '../n8n/locators';
import type { Parameters } from '../n8n/reader';
import type { Workspace } from '../n8n/scope/workspace';

/** What all items of one execution share. */
export interface Run extends Connection {
	directory: Directory;
	workspace: Workspace;
}

/** An output item or a failure, with the input item that it came from. */
export type Outcome = { item: number } & ({ json: JsonRecord } | { fault: Fault });

interface Described {
	/** The entry in the Operation list, whose description an AI agent reads too. */
	choice: Omit<INodePropertyOptions, 'value'>;
	fields: INodeProperties[];
}

export interface ItemOperation extends Described {
	/** Writes go one at a time, in the order of the items. */
	isWrite?: boolean;
	/** A fault among the items is a part that failed while the others are good. */
	run(parameters: Parameters, run: Run): Promise<Array<JsonRecord | Fault>>;
}

/** An operation that needs to see all input items at once. */
export interface BatchOperation extends Described {
	runOnAll(items: Parameters[], run: Run): Promise<Outcome[]>;
}

export type Operation = ItemOperation | BatchOperation;

export interface Resource {
	choice: Omit<INodePropertyOptions, 'value'>;
	defaultOperation: string;
	/** Shown with each of its operations. */
	notice?: string;
	operations: Record<string, Operation>;
}
