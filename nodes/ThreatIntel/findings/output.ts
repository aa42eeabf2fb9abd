import type { JsonRecord } from '../core/json';
import { mapInSteps, type Steps } from '../core/steps';
import { describe, recordOf, targetOf, type Find, type Style } from './finding';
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

/** One item must not hold a long BIN at all where it is cut for one of its cards. */
function withShortBins(finds: Find[]): Find[] {
	const cut = new Map(
		finds
			.filter((find) => targetOf(find) !== find.context.target)
			.map((find) => [find.context.target, targetOf(find)]),
	);
	if (cut.size === 0) return finds;
	return finds.map(({ record, context }) => ({
		record,
		context: { ...context, target: cut.get(context.target) ?? context.target },
	}));
}

const OUTPUTS = {
	record: oneByOne(toRecord),
	finding: oneByOne((find, style) => describe(find, style).finding),
	ocsf: oneByOne(toOcsf),
	*group(finds: Find[], style: Style): Steps<JsonRecord[]> {
		const described = yield* mapInSteps(withShortBins(finds), (find) => describe(find, style));
		const groups = partition(described, ({ finding }) => finding.group.id + finding.status);
		return yield* mapInSteps(groups, (members) => toGroup(members, style));
	},
};

export type Output = keyof typeof OUTPUTS;

export const OUTPUT_NAMES = Object.keys(OUTPUTS) as Output[];

export const presentInSteps = (output: Output, finds: Find[], style: Style): Steps<JsonRecord[]> =>
	OUTPUTS[output](finds, style);
