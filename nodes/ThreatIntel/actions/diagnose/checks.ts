import { DATASETS } from '../../api/datasets';
import { attempt, Fault } from '../../core/fault';
import { countOf, textOf, type JsonRecord } from '../../core/json';
import { formatCount } from '../../core/limits';
import { openList, selectRecords } from '../../api/lists';
import { Fields } from '../../findings/fields';
import { NAMES } from '../../findings/identity/version1';
import { ParsedRecord } from '../../findings/record';
import { isUnder } from '../../findings/organisation';
import type { Run } from '../operation';

const MAX_COUNTED_CREDENTIALS = 20_000;

export type Check = { check: string; result: 'passed' | 'failed' | 'not checked'; detail: string };

async function countCredentials({ client, version, overrides: { credential } }: Run, domain: string) {
	const keyOf = (record: JsonRecord) =>
		new ParsedRecord('credential', record, { rules: version, overrides: credential }).key;
	const list = openList(client, DATASETS.getCredentials, { ...credential?.query, domain }, keyOf);
	const keys: string[] = [];
	for await (const records of selectRecords(list, {
		concurrency: client.concurrency,
		limit: 2 * MAX_COUNTED_CREDENTIALS,
	})) {
		for (const record of records) keys.push(keyOf(record));
	}
	return { listed: keys.length, distinct: new Set(keys).size };
}

/** Fails if paging hides credentials, or if the field taken for their ID does not tell them apart. */
export async function checkCredentialCount(
	run: Run,
	domain: string | undefined,
	stats: JsonRecord | undefined,
): Promise<Check> {
	const check = "The credentials that can be paged through match the statistics' credentialsCount";
	const expected = countOf(stats?.credentialsCount);
	if (!domain || expected === undefined)
		return { check, result: 'not checked', detail: 'There are no statistics to compare with.' };
	if (expected > MAX_COUNTED_CREDENTIALS) {
		const detail = `The domain has more than ${formatCount(MAX_COUNTED_CREDENTIALS)} credentials. Give a smaller one.`;
		return { check, result: 'not checked', detail };
	}
	const counted = await attempt(async () => await countCredentials(run, domain));
	if (counted instanceof Fault) {
		return {
			check,
			result: counted.isTransient ? 'not checked' : 'failed',
			detail: `Paging stopped: ${counted.code}.`,
		};
	}
	const { listed, distinct } = counted;
	const detail = `The statistics count ${expected}. Paging gave ${listed}, of which ${distinct} can be told apart.`;
	return { check, result: listed === expected && distinct === expected ? 'passed' : 'failed', detail };
}

/** Fails if the service ignores `domainId`, or if that is not the watched domain's own ID. */
export function checkExposureOwner(
	records: JsonRecord[],
	domainId: string | undefined,
	domain: string | undefined,
): Check {
	const check = 'Exposure records belong to the domain asked for';
	const hosts = records.flatMap((record) => new Fields(record).text(...NAMES.host.subject) ?? []);
	const named = hosts
		.map((host) => host.replace(/^\w+:\/\/|[:/].*/g, ''))
		.filter((host) => /\.[a-z]/i.test(host));
	const ids = records.flatMap((record) => textOf(record.domainid) ?? []);
	if (!domain || named.length + ids.length === 0)
		return { check, result: 'not checked', detail: 'There are no records to look at.' };

	const otherIds = ids.filter((id) => id !== domainId).length;
	const otherHosts = named.filter((host) => !isUnder(new Set([domain]), host)).length;
	const detail = `Of ${records.length} records, ${otherIds} carry another domain ID and ${otherHosts} name a host outside the domain.`;
	return { check, result: otherIds + otherHosts === 0 ? 'passed' : 'failed', detail };
}
