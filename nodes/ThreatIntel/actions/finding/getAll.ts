import type { INodeProperties } from 'n8n-workflow';
import { Fault } from '../../core/fault';
import { isFrom, withZoneHint } from '../../n8n/dates';
import {
	holding,
	MAX_CONCURRENCY,
	OPTIONS,
	OUTPUT,
	readPresenter,
	REVEAL_SECRETS,
	SITE_OPTIONS,
	SPREADSHEET_SAFE,
	TEXT_FORMAT,
} from '../../n8n/output';
import { openScope } from '../../n8n/scope';
import { readFilters } from '../../n8n/scope/filters';
import {
	EVENTS,
	INCLUDE_EXECUTIVES,
	MIN_PRIORITY,
	MIN_SEVERITY,
	ROLE_FILTER,
	SCOPE_FIELDS,
} from '../../n8n/scope/parameters';
import { LIMIT_FIELDS, readLimit } from '../listFields';
import type { ItemOperation } from '../operation';
import { scan, type Search } from './collect';
import { firstFindings, firstGroups } from './select';

const SINCE: INodeProperties = {
	displayName: 'Since',
	name: 'since',
	type: 'dateTime',
	default: '',
	description:
		'Keep what the service found from this time on. Undated records are kept. Leave empty for all.',
};

const withWayOut = ({ code, message, cure, details }: Fault, failed: number) =>
	new Fault(
		code,
		message,
		`${cure} The findings are incomplete: ${failed} of the lists could not be read whole. With 'On Error' set to continue, the node gives the findings that it did read, and an error item for each such list.`,
		details,
	);

export const getAll: ItemOperation = {
	choice: {
		name: 'Get Many',
		action: 'Get many findings',
		description: 'List the current leaks and exposure across your watchlists, highest priority first',
	},
	fields: [
		{ ...EVENTS, options: EVENTS.options?.map((option) => ({ ...option, action: undefined })) },
		...SCOPE_FIELDS,
		withZoneHint(SINCE),
		...LIMIT_FIELDS,
		{ ...OUTPUT, default: 'finding' },
		holding(
			OPTIONS,
			INCLUDE_EXECUTIVES,
			MAX_CONCURRENCY,
			MIN_PRIORITY,
			MIN_SEVERITY,
			REVEAL_SECRETS,
			ROLE_FILTER,
			SPREADSHEET_SAFE,
			...SITE_OPTIONS,
			TEXT_FORMAT,
		),
	],

	async run(parameters, run) {
		const since = parameters.unlessUnset(SINCE, parameters.parsers.cutoff);
		const limit = readLimit(parameters);
		const passes = readFilters(parameters.within(OPTIONS));
		const { isGrouped, presentInTurns } = readPresenter(parameters, run);

		const { targets, organisation, failures, idleEvents, notices } = await openScope(
			parameters,
			run,
			run.workspace,
		);
		if (idleEvents[0]) throw idleEvents[0].fault;
		for (const notice of notices) run.notify('info', notice);

		const search: Search = {
			organisation,
			concurrency: run.client.concurrency,
			matches: (record) => isFrom(since, record),
		};
		// By their words, since a list that is read twice may fail twice.
		const faults = new Map<string, Fault>();
		const finds = await (isGrouped ? firstGroups : firstFindings)({
			async scan(take) {
				for (const fault of await scan(targets, search, take)) faults.set(fault.message, fault);
			},
			passes: (find) => passes(find.record, find),
			limit,
		});

		const gaps = [...failures.map(({ fault }) => fault), ...faults.values()];
		const items = await presentInTurns(finds);
		return [...items, ...gaps.map((fault) => withWayOut(fault, gaps.length))];
	},
};
