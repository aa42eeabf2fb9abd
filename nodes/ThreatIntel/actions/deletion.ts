import type { INodeProperties } from 'n8n-workflow';
import type { EntryRoute } from '../api/watchlists';
import { Fault } from '../core/fault';
import { listOf, type Parser } from '../core/input';
import { countOf } from '../core/json';
import type { Locator } from '../n8n/locators';
import type { Parameters } from '../n8n/reader';
import type { ItemOperation, Run } from './operation';
import { OPTIONS_OF_WRITE, requestOne } from './requests';

const IDS: INodeProperties = {
	displayName: 'IDs',
	name: 'ids',
	type: 'string',
	default: '',
	placeholder: 'e.g. 12, 15',
	hint: 'To delete several at once',
	description: 'The IDs to delete, as Get Many gives them: one, several separated by commas, or an array',
};

type Id = string | number;
type Deletion = { deleted: boolean; requested: number; count: number; warning?: string };

export async function deleteMany(
	parameters: Parameters,
	run: Run,
	{ path }: EntryRoute,
	ids: Id[],
): Promise<Deletion> {
	const result = await requestOne(parameters, run, { method: 'POST', path: `${path}/delete`, body: { ids } });
	const count = countOf(result.count);
	if (count === undefined) {
		throw new Fault(
			'unreadable',
			'The service did not say how many entries it deleted',
			'Use Get Many to see what is there now.',
		);
	}
	const requested = ids.length;
	if (count >= requested) return { deleted: true, requested, count };
	const warning = `Only ${count} of ${requested} were deleted. The others may not exist, or may not be yours.`;
	return { deleted: false, requested, count, warning };
}

export function deleteOperation(
	choice: ItemOperation['choice'],
	locator: Locator,
	parseId: Parser<Id>,
	...notices: INodeProperties[]
): ItemOperation {
	// A name of its own, so that what was picked for another operation is not carried over into this one.
	const field = {
		...locator.field,
		name: 'toDelete',
		required: false,
		description: `The ${locator.noun} to delete`,
	};
	return {
		choice,
		fields: [...notices, field, IDS, OPTIONS_OF_WRITE],
		isWrite: true,
		async run(parameters, run) {
			const ids = new Set(parameters.required(IDS, listOf(parseId)));
			const picked = await run.directory.optional(parameters, { ...locator, field });
			if (picked) ids.add(parseId(picked));
			if (ids.size === 0)
				parameters.refuse(IDS, 'is empty', `Pick the ${locator.noun} to delete, or give at least one ID.`);
			return [await deleteMany(parameters, run, locator.route, [...ids])];
		},
	};
}
