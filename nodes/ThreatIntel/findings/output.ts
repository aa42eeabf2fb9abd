import type { JsonRecord } from '../core/json';
import { mapInSteps, type Steps } from '../core/steps';
import { describe, recordOf, type Find, type Style } from './finding';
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

const OUTPUTS = {
	record: oneByOne(toRecord),
	finding: oneByOne((find, style) => describe(find, style).finding),
	ocsf: oneByOne(toOcsf),
	*group(finds: Find[], style: Style): Steps<JsonRecord[]> {
		const described = yield* mapInSteps(finds, (find) => describe(find, style));
		const groups = partition(described, ({ finding }) => finding.group.id + finding.status);
		return yield* mapInSteps(groups, (members) => toGroup(members, style));
	},
};

export type Output = keyof typeof OUTPUTS;

export const OUTPUT_NAMES = Object.keys(OUTPUTS) as Output[];

export const presentInSteps = (output: Output, finds: Find[], style: Style): Steps<JsonRecord[]> =>
	OUTPUTS[output](finds, style);
