import type { Dataset } from '../api/datasets';
import { Fault } from '../core/fault';
import { readyToRankVictims, watchesOnLists } from '../n8n/scope/watches';
import type { Resource, Run } from './operation';
import { fieldsOfList, listRecords } from './records';

/** The watched values that the route is asked about, or one value for a route without a placeholder. */
async function valuesFor({ source }: Dataset, { workspace, notify }: Run): Promise<string[]> {
	const { watches, failures, isWhole } = await readyToRankVictims(
		workspace,
		await watchesOnLists(workspace, source),
	);
	if (!isWhole && failures[0]) throw failures[0].fault;
	for (const { fault } of failures) notify('warning', fault.withCure);
	if (watches.length > 0) return watches.map(({ value }) => value);
	throw new Fault(
		'noTargets',
		`The credential's Ransomware Route asks for a {${source}}, and your watchlists hold none`,
		'Add one to a watchlist, or take the placeholder out of the route.',
	);
}

export const ransomware: Resource = {
	choice: { name: 'Ransomware', description: 'The victims that ransomware groups name on their leak sites' },
	defaultOperation: 'getAll',
	notice: "This needs the credential's Ransomware Route, which you find in your provider's API reference.",
	operations: {
		getAll: {
			choice: {
				name: 'Get Many',
				action: 'Get many ransomware victims',
				description: 'List the victims that ransomware groups have named, with links to leak sites defanged',
			},
			fields: fieldsOfList({ kind: 'ransomware', isDated: true }),
			async run(parameters, run) {
				const { ransomware: dataset } = run;
				if (dataset instanceof Fault) throw dataset;
				return await listRecords(
					{ dataset, values: async () => await valuesFor(dataset, run) },
					parameters,
					run,
				);
			},
		},
	},
};
