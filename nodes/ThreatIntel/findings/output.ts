import type { JsonRecord } from '../core/json';
import { mapInSteps, type Steps } from '../core/steps';
import { assessed, describe, recordOf, targetOf, type Described, type Find, type Style } from './finding';
import { partition, toGroup } from './group';
import { toOcsf } from './ocsf';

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
	const members = yield* mapInSteps(finds, (find) => {
		const assessment = assessed(find);
		if (targetOf(find) !== find.context.target) cutBins.set(find.context.target, targetOf(find));
		return { find, assessment };
	});
	type Member = (typeof members)[number];
	const keyOf = ({ find, assessment }: Member) => assessment.group.id + find.context.status;
	const describeMember = ({ find, assessment }: Member) =>
		describe(find, style, assessment, cutBins.get(find.context.target));
	const items: JsonRecord[] = [];
	for (const group of partition(members, keyOf))
		items.push(toGroup((yield* mapInSteps(group, describeMember)) as [Described], style));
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
