import type { JsonRecord } from '../core/json';
import { mapInSteps, type Steps } from '../core/steps';
import { describe, recordOf, targetOf, type Described, type Find, type Style } from './finding';
import { partition, toGroup } from './group';
import { toOcsf } from './ocsf';
import { groupOf } from './priority';

const oneByOne =
	(convert: (find: Find, style: Style) => JsonRecord) =>
	(finds: Find[], style: Style): Steps<JsonRecord[]> =>
		mapInSteps(finds, (find) => convert(find, style));

/** A record alone could not tell that it is gone, is back or is old news. */
function toRecord({ record, context: { status } }: Find, style: Style): JsonRecord {
	const fields = recordOf(record, style);
	return status === 'new' || status === 'escalated' ? fields : { ...fields, status };
}

/** Group by group, so that what their texts are made from is short-lived. */
function* toGroups(finds: Find[], style: Style): Steps<JsonRecord[]> {
	// No item may hold a long BIN at all where it is cut for one of its cards.
	const cutBins = new Map<string, string>();
	const keys = yield* mapInSteps(finds, (find) => {
		const { record, context } = find;
		record.prepare();
		if (targetOf(find) !== context.target) cutBins.set(context.target, targetOf(find));
		const { id } = groupOf(record, context.target);
		return context.status === 'new' ? id : id + context.status;
	});
	const items: JsonRecord[] = [];
	for (const members of partition(finds, (_, index) => keys[index] ?? '')) {
		const described = yield* mapInSteps(members, (find) =>
			describe(find, style, cutBins.get(find.context.target)),
		);
		items.push(toGroup(described as [Described], style));
	}
	return items;
}

const OUTPUTS = {
	record: oneByOne(toRecord),
	finding: oneByOne((find, style) => describe(find, style).finding),
	ocsf: oneByOne(toOcsf),
	group: toGroups,
};

export type Output = keyof typeof OUTPUTS;

export const OUTPUT_NAMES = Object.keys(OUTPUTS) as Output[];

export const presentInSteps = (output: Output, finds: Find[], style: Style): Steps<JsonRecord[]> =>
	OUTPUTS[output](finds, style);
