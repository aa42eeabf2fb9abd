import type { INodeProperties } from 'n8n-workflow';
import { DATASETS, type Dataset } from '../api/datasets';
import type { JsonRecord } from '../core/json';
import { openList, selectRecords } from '../api/lists';
import type { FindingContext } from '../findings/finding';
import { ParsedRecord } from '../findings/record';
import { DOMAIN_ID, WATCHED_DOMAIN } from '../n8n/locators';
import { holding, OUTPUT, readPresenter, REVEAL_SECRETS, TEXT_FORMAT } from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import {
	DATE_FILTERS,
	FILTERS,
	LIMIT_FIELDS,
	readDateRange,
	readLimit,
	readServiceFilters,
	SERVICE_FILTERS,
} from './listFields';
import type { ItemOperation, Run } from './operation';
import { additionalQuery, optionsOfRead } from './requests';
import { requiredField, VALUES } from './values';

interface Extras {
	filters?: INodeProperties[];
	isDomainOptional?: boolean;
}

/** What to ask the service about, and what to call it in a finding. */
interface Question {
	query: JsonRecord;
	target: string;
	domain?: string;
}

async function readQuestion(
	{ source }: Dataset,
	extras: Extras,
	parameters: Parameters,
	run: Run,
): Promise<Question> {
	if (source !== 'domainId') {
		const value = parameters.required(VALUES[source].field, VALUES[source].parse);
		return { query: { [source]: value }, target: value, domain: source === 'domain' ? value : undefined };
	}
	const domain = await run.directory[extras.isDomainOptional ? 'optional' : 'required'](
		parameters,
		WATCHED_DOMAIN,
	);
	if (!domain) return { query: {}, target: 'all domains' };
	return {
		query: { domainId: domain.id },
		target: domain.name ?? `domain ID ${domain.id}`,
		domain: domain.name,
	};
}

function sourceField({ source }: Dataset, { isDomainOptional }: Extras): INodeProperties {
	if (source !== 'domainId')
		return { ...requiredField(VALUES[source]), hint: 'It must be covered by one of your watchlists' };
	return isDomainOptional ? { ...DOMAIN_ID, hint: 'Leave empty for all' } : { ...DOMAIN_ID, required: true };
}

/** The operation that lists one dataset's records. */
export function recordsOperation(
	name: keyof typeof DATASETS,
	choice: ItemOperation['choice'],
	extras: Extras = {},
): ItemOperation {
	const dataset: Dataset = DATASETS[name];
	const serviceFilters = [...SERVICE_FILTERS, ...(extras.filters ?? [])];

	return {
		choice,
		fields: [
			sourceField(dataset, extras),
			...LIMIT_FIELDS,
			OUTPUT,
			holding(FILTERS, ...serviceFilters, ...(dataset.isDated ? DATE_FILTERS : [])),
			optionsOfRead(REVEAL_SECRETS, TEXT_FORMAT),
		],

		async run(parameters, run) {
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
			const { present } = readPresenter(parameters, run);
			const question = await readQuestion(dataset, extras, parameters, run);

			const read = (record: JsonRecord) =>
				new ParsedRecord(dataset.kind, record, { rules: run.version, overrides });
			const list = openList(client, dataset, { ...query, ...question.query }, (record) => read(record).key);
			const keeps = (record: JsonRecord) => range.isOpen || range.includes(read(record).time);
			const organisation = {
				domains: new Set(question.domain ? [question.domain] : []),
				executives: new Set<string>(),
				staffSites: new Set<string>(),
				isComplete: true,
			};
			const context = {
				status: 'new',
				target: question.target,
				watchlists: [],
				organisation,
				now: Date.now(),
			} satisfies FindingContext;

			// Each page is masked while the next ones are still on their way.
			const pages: JsonRecord[][] = [];
			for await (const records of selectRecords(list, { concurrency: client.concurrency, limit, keeps })) {
				pages.push(present(records.map((record) => ({ record: read(record), context }))));
			}
			return pages.flat();
		},
	};
}
