import type { INodeProperties } from 'n8n-workflow';
import { record as recordItems, RECORD_STEPS } from '../../cases/watch/record';
import { Fault } from '../../core/fault';
import { numberIn, oneOf, parseBoolean, parseObject } from '../../core/input';
import { isRecord, type Json, type JsonRecord } from '../../core/json';
import { PRIORITIES } from '../../findings/priorityTable';
import { STAFF_SITES } from '../../n8n/output';
import type { Parameters } from '../../n8n/reader';
import {
	EVENTS,
	INCLUDE_EXECUTIVES,
	MIN_PRIORITY,
	MIN_SEVERITY,
	ROLE_FILTER,
	SCOPE_FIELDS,
} from '../../n8n/scope/parameters';
import type { CaseOperation } from './operation';

const KEEP_DAYS: INodeProperties = {
	displayName: 'Keep Days',
	name: 'keepDays',
	type: 'number',
	typeOptions: { minValue: 30 },
	default: 400,
	description:
		'How long a case stays in the log after its last entry. One with an open ticket, an open flaw or a live exception always stays.',
};

const DAY_ONE_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	displayName: 'Lowest Priority on Day One',
	name: 'dayOnePriority',
	default: 'P2',
	description: 'Day one records the existing cases of this priority and above',
};

const RECORD_TESTS: INodeProperties = {
	displayName: 'Record Test Runs',
	name: 'recordTests',
	type: 'boolean',
	default: false,
	description:
		"Whether a run from the editor records its findings too. The trigger's samples then get real tickets.",
};

const parametersOf = (name: string, displayName: string): INodeProperties => ({
	displayName,
	name,
	type: 'hidden',
	default: '',
});
const WATCHED = parametersOf('watched', "The Trigger's Parameters");
const LISTED = parametersOf('listed', "The Listing's Parameters");

/** Each parameter that decides which findings there are, by its label. */
function scopeOf(parameters: JsonRecord): Array<[label: string, value: string]> {
	const valuesIn = (holder: Json | undefined, fields: INodeProperties[]) =>
		fields.map(({ name, displayName, default: initial }): [string, string] => {
			const value = (isRecord(holder) ? holder[name] : undefined) ?? initial;
			return [displayName, [isRecord(value) ? value.value : value].flat().sort().join()];
		});
	const options = [INCLUDE_EXECUTIVES, MIN_PRIORITY, MIN_SEVERITY, ROLE_FILTER, STAFF_SITES];
	return [...valuesIn(parameters, [EVENTS, ...SCOPE_FIELDS]), ...valuesIn(parameters.options, options)];
}

function readMismatch(parameters: Parameters): Fault | undefined {
	const [watched, listed] = [WATCHED, LISTED].map((field) => parameters.optional(field, parseObject));
	if (!watched || !listed) return undefined;
	const [label] = scopeOf(watched).find(([, value], index) => value !== scopeOf(listed)[index]?.[1]) ?? [];
	const cure = `Give '${label}' the same value in both, so that day one and catching up record only what is watched.`;
	return label
		? new Fault('input', `'List findings' differs from the trigger in '${label}'`, cure)
		: undefined;
}

export const record: CaseOperation = {
	choice: {
		name: 'Record',
		action: 'Record findings in the case log',
		description: "Append the trigger's findings and Status to the case log, and fill its gaps",
	},
	fields: [KEEP_DAYS, DAY_ONE_PRIORITY, RECORD_TESTS, WATCHED, LISTED],
	steps: RECORD_STEPS,
	start: (parameters, { log, input, isTest }) =>
		recordItems(log, input, {
			keepDays: parameters.required(KEEP_DAYS, numberIn(30)),
			dayOnePriority: parameters.required(DAY_ONE_PRIORITY, oneOf(PRIORITIES)),
			recordsTests: parameters.required(RECORD_TESTS, parseBoolean),
			isTest,
			mismatch: readMismatch(parameters),
		}),
};
