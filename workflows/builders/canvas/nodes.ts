import type { INode, INodeParameters } from 'n8n-workflow';

/** A node that has no place on a canvas yet. */
export interface Step extends Omit<INode, 'id' | 'position'> {
	/** The required parameters that only the user can know. n8n flags them until they are filled in. */
	blanks?: string[];
	/** It is there for its pickers, and has no connection. */
	holdsSettings?: boolean;
}

export type Settings = Partial<Omit<Step, 'name' | 'type' | 'parameters'>>;

/** `=`, so that n8n evaluates it, and one expression. */
export const expr = (code: string) => `={{ ${code} }}`;

/** The code for the first item of a node's latest run. */
export const jsonOf = ({ name }: Pick<Step, 'name'>) => `$('${name}').first().json`;

export const byId = (value: string) => ({ __rl: true, mode: 'id', value });

/** A From List picker that the user has yet to fill in. */
export const UNPICKED = { __rl: true, mode: 'list', value: '' };

/** Makes the builder of one node type. A type without a package is one of n8n's own. */
export function nodeType(type: string, typeVersion: number) {
	const fullType = type.includes('.') ? type : `n8n-nodes-base.${type}`;
	return (name: string, parameters: INodeParameters = {}, settings: Settings = {}): Step => ({
		name,
		type: fullType,
		typeVersion,
		parameters,
		...settings,
	});
}

export const threatIntel = nodeType('n8n-nodes-threat-intel.threatIntel', 2);
export const httpRequest = nodeType('httpRequest', 4.2);
export const noOp = nodeType('noOp', 1);

/** Polls every five minutes. */
export function threatIntelTrigger(name: string, parameters: INodeParameters): Step {
	const pollTimes = { item: [{ mode: 'everyX', value: 5, unit: 'minutes' }] };
	return nodeType('n8n-nodes-threat-intel.threatIntelTrigger', 2)(name, { pollTimes, ...parameters });
}

/** Output 0 is "done", and output 1 the batch. */
export const loop = (name: string, batchSize = 1) =>
	nodeType('splitInBatches', 3)(name, { batchSize, options: {} });

export const stop = (name: string, errorMessage: string) =>
	nodeType('stopAndError', 1)(name, { errorMessage });

/** The start of a workflow that others call. */
export const whenCalled = (name: string) =>
	nodeType('executeWorkflowTrigger', 1.1)(name, { inputSource: 'passthrough' });

export const call = nodeType('executeWorkflow', 1.2);

type FieldType = 'string' | 'number' | 'boolean' | 'array' | 'object';

/** Text, or a type and a value. */
export type Fields = Record<string, string | [FieldType, string | number | boolean]>;

/** Edit Fields. With `keep`, the item's other fields stay. */
export function set(
	name: string,
	fields: Fields,
	{ keep, ...settings }: Settings & { keep?: boolean } = {},
): Step {
	const assignments = Object.entries(fields).map(([field, given]) => {
		const [type, value] = typeof given === 'string' ? ['string', given] : given;
		return { id: field, name: field, type, value };
	});
	const parameters = { assignments: { assignments }, ...(keep && { includeOtherFields: true }), options: {} };
	return nodeType('set', 3.4)(name, parameters, settings);
}

function isTrue(id: string, code: string) {
	const operator = { type: 'boolean', operation: 'true', singleValue: true };
	return {
		options: { caseSensitive: true, leftValue: '', typeValidation: 'strict', version: 2 },
		conditions: [{ id, leftValue: expr(code), rightValue: '', operator }],
		combinator: 'and',
	};
}

/** If. `code` must give a boolean. Output 0 is true, and output 1 false. */
export const branch = (name: string, code: string, settings?: Settings) =>
	nodeType('if', 2.2)(name, { conditions: isTrue('condition', code), options: {} }, settings);

export const filter = (name: string, code: string, settings?: Settings) =>
	nodeType('filter', 2.2)(name, { conditions: isTrue('condition', code), options: {} }, settings);

/** Switch, with one named output for each case. The first whose code gives true wins. */
export function route(name: string, cases: Record<string, string>, settings?: Settings): Step {
	const values = Object.entries(cases).map(([outputKey, code]) => ({
		conditions: isTrue(outputKey, code),
		renameOutput: true,
		outputKey,
	}));
	return nodeType('switch', 3.2)(name, { rules: { values }, options: {} }, settings);
}
