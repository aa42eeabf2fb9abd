import type { INodeProperties } from 'n8n-workflow';
import { DATASETS, queryFor, type Dataset } from '../api/datasets';
import { parseWatchedDomain, someOf } from '../core/input';
import type { JsonRecord } from '../core/json';
import { openList } from '../api/lists';
import type { Find, FindingContext } from '../findings/finding';
import { NO_SITES, type Sites } from '../findings/organisation';
import { ParsedRecord } from '../records/record';
import { DOMAIN_ID, WATCHED_DOMAIN } from '../n8n/locators';
import {
	holding,
	OPTIONS,
	OUTPUT,
	readPresenter,
	readSites,
	REVEAL_SECRETS,
	SITE_OPTIONS,
	TEXT_FORMAT,
} from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import { isOfDomain } from '../n8n/scope';
import {
	checkResultSize,
	DATE_FILTERS,
	FILTERS,
	LIMIT_FIELDS,
	readDateRange,
	readLimit,
	readServiceFilters,
	SERVICE_FILTERS,
} from './listFields';
import type { ItemOperation, Run } from './operation';
import { additionalQuery, optionsOfRead, readRecords } from './requests';
import { requiredField, VALUES } from './values';

type OwnDataset = (typeof DATASETS)[keyof typeof DATASETS];

interface Extras {
	filters?: INodeProperties[];
	isDomainOptional?: boolean;
}

/** The domains, addresses, BINs or domain ID to ask the service about. Undefined stands for all domains. */
async function readValues(
	{ source }: OwnDataset,
	{ isDomainOptional }: Extras,
	parameters: Parameters,
	{ directory }: Run,
): Promise<Array<string | undefined>> {
	if (source === 'domainId')
		return [await directory[isDomainOptional ? 'optional' : 'required'](parameters, WATCHED_DOMAIN)];
	const { field, parse } = VALUES[source];
	return parameters.required(field, someOf(source === 'domain' ? parseWatchedDomain : parse));
}

interface Setting {
	domain?: string;
	context: FindingContext;
}

/** A plain record needs no look-up. */
const NO_SETTING: Setting = {
	context: {
		status: 'new',
		target: '',
		watchlists: [],
		organisation: { domains: new Set(), executives: new Set(), ...NO_SITES, isComplete: false },
		now: 0,
	},
};

/** Looks the name up, since the label that From List saved may be another domain's by now. */
async function domainNameOf(id: string, { workspace }: Run): Promise<string | undefined> {
	const { fault } = await workspace.listing('domainId');
	// The domain is part of a finding's ID, so going on without it would file the finding twice.
	if (fault?.isTransient) throw fault.about('Looking up the watched domains');
	return await workspace.domainName(id);
}

/** What the trigger would know about the same target, so that both give the same findings. */
async function lookUpSetting(
	dataset: Dataset,
	value: string | undefined,
	sites: Sites,
	run: Run,
): Promise<Setting> {
	const { kind, source } = dataset;
	const { workspace } = run;
	const [name, watchlists, organisation] = await Promise.all([
		value && source === 'domainId' ? domainNameOf(value, run) : value,
		value ? workspace.watchlistsOf(source, value) : [],
		workspace.organisation(sites, value && source === 'domain' ? [value] : [], {
			hasPeople: kind === 'credential',
			hasVictims: kind === 'ransomware',
		}),
	]);
	const target = name ?? (value ? `domain ID ${value}` : 'all domains');
	return {
		domain: isOfDomain(dataset) ? name : undefined,
		context: { status: 'new', target, watchlists, organisation, now: Date.now() },
	};
}

function sourceField({ source }: OwnDataset, { isDomainOptional }: Extras): INodeProperties {
	if (source !== 'domainId')
		return { ...requiredField(VALUES[source]), hint: 'It must be covered by one of your watchlists' };
	return isDomainOptional ? { ...DOMAIN_ID, hint: 'Leave empty for all' } : { ...DOMAIN_ID, required: true };
}

export const fieldsOfList = (
	{ kind, isDated }: Pick<Dataset, 'kind' | 'isDated'>,
	serviceFilters = SERVICE_FILTERS,
) => [
	...LIMIT_FIELDS,
	OUTPUT,
	holding(FILTERS, ...serviceFilters, ...(isDated ? DATE_FILTERS : [])),
	optionsOfRead(REVEAL_SECRETS, TEXT_FORMAT, ...(kind === 'credential' ? SITE_OPTIONS : [])),
];

/** What to list. The values are asked for last, so that nothing is looked up for an item that will be refused. */
interface ListRequest {
	dataset: Dataset;
	values(): Promise<Array<string | undefined>>;
	serviceFilters?: INodeProperties[];
}

export async function listRecords(
	{ dataset, values, serviceFilters }: ListRequest,
	parameters: Parameters,
	run: Run,
): Promise<JsonRecord[]> {
	const { client } = run;
	const overrides = run.overrides[dataset.kind];
	const filters = parameters.within(FILTERS);
	const range = readDateRange(filters);
	const query = {
		...overrides?.query,
		...additionalQuery(parameters),
		...readServiceFilters(filters, serviceFilters),
		...range.query,
	};
	const limit = readLimit(parameters);
	const { output, isGrouped, presentInTurns } = readPresenter(parameters, run);
	const sites = readSites(parameters.within(OPTIONS));
	const parse = (record: JsonRecord, domain?: string) =>
		new ParsedRecord(dataset.kind, record, { overrides, domain });

	const victims = new Set<string>();
	const keeps = (record: JsonRecord) => {
		if (!range.isOpen && !range.includes(parse(record))) return false;
		if (dataset.kind === 'port') return output === 'record' || parse(record).isFinding;
		if (dataset.kind !== 'ransomware') return true;
		// Several keywords or domains can find one victim.
		const { key } = parse(record);
		return !victims.has(key) && Boolean(victims.add(key));
	};

	const pages: JsonRecord[][] = [];
	const toGroup: Find[][] = [];
	let count = 0;
	for (const value of await values()) {
		if (count >= limit) break;
		let setting = output === 'record' ? NO_SETTING : undefined;
		const asked = value ? { ...query, ...queryFor(dataset, value) } : query;
		const list = openList(client, dataset, asked, (record) => parse(record).key);
		const length = client.lengthOf(dataset.path, asked);

		await readRecords(run, list, { limit: limit - count, keeps, length }, async (records) => {
			count += records.length;
			checkResultSize(count);
			const { domain, context } = (setting ??= await lookUpSetting(dataset, value, sites, run));
			const finds = records.map((record) => ({ record: parse(record, domain), context }));
			if (isGrouped) toGroup.push(finds);
			// Each page is masked while the next ones are still on their way.
			else pages.push(await presentInTurns(finds));
		});
	}
	return isGrouped ? await presentInTurns(toGroup.flat()) : pages.flat();
}

/** The operation that lists the records of one of the service's own datasets. */
export function recordsOperation(
	name: keyof typeof DATASETS,
	choice: ItemOperation['choice'],
	extras: Extras = {},
): ItemOperation {
	const dataset = DATASETS[name];
	const serviceFilters = [...SERVICE_FILTERS, ...(extras.filters ?? [])];
	return {
		choice,
		fields: [sourceField(dataset, extras), ...fieldsOfList(dataset, serviceFilters)],
		async run(parameters, run) {
			const values = async () => await readValues(dataset, extras, parameters, run);
			return await listRecords({ dataset, values, serviceFilters }, parameters, run);
		},
	};
}
