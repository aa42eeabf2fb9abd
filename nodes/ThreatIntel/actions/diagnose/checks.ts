import { DATASETS } from '../../api/datasets';
import { attempt, Fault } from '../../core/fault';
import { countOf, textOf, type JsonRecord } from '../../core/json';
import { formatCount } from '../../core/limits';
import { selectRecords } from '../../api/lists';
import { Fields } from '../../records/read/fields';
import { NAMES } from '../../records/read/fieldNames';
import { openTarget } from '../../n8n/scope';
import { hostKey, isUnder } from '../../core/hosts';
import type { Run } from '../operation';
import { overridesWith, TELL_PROVIDER, WIDEN_PAGES, type Problem } from './problem';

const MAX_COUNTED_CREDENTIALS = 20_000;

export interface CrossCheck {
	check: string;
	result: 'passed' | 'failed' | 'not checked';
	detail: string;
	problem?: Problem;
	/** What kept it from its end. */
	failure?: { route: string; fault: Fault };
}

async function countCredentials(run: Run, domain: string) {
	const { list } = openTarget(DATASETS.getCredentials, { value: domain, name: domain }, run);
	const keys: string[] = [];
	const selection = { concurrency: run.client.concurrency, limit: 2 * MAX_COUNTED_CREDENTIALS };
	await selectRecords(list, selection, (records) => keys.push(...records.map(list.keyOf)));
	return { listed: keys.length, distinct: new Set(keys).size };
}

function problemOfCount(
	{ overrides }: Run,
	expected: number,
	{ listed, distinct }: { listed: number; distinct: number },
): Problem | undefined {
	if (listed !== expected) {
		return {
			level: 'attention',
			cause: `The statistics count ${expected} credentials for the domain, and paging gives ${listed}.`,
			cure: `The statistics may lag, so run this again later. If paging still gives fewer: ${WIDEN_PAGES} ${TELL_PROVIDER}`,
		};
	}
	if (distinct === listed) return undefined;
	return {
		level: 'attention',
		cause: `Only ${distinct} of ${listed} credentials can be told apart, so a trigger would take the rest for repeats.`,
		cure: `Unless the service lists records twice, pick the fields that make a record unique from the route's "fields". Paste this JSON into the credential's Field Overrides, with their names in place of FIELD.`,
		fieldOverrides: overridesWith(overrides, 'credential', { id: ['FIELD'] }),
	};
}

/** Fails if paging hides credentials, or if the field taken for their ID does not tell them apart. */
export async function checkCredentialCount(
	run: Run,
	domain: string | undefined,
	stats: JsonRecord | undefined,
): Promise<CrossCheck> {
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
			failure: { route: `GET ${DATASETS.getCredentials.path}`, fault: counted },
		};
	}
	const { listed, distinct } = counted;
	const detail = `The statistics count ${expected}. Paging gave ${listed}, of which ${distinct} can be told apart.`;
	const problem = problemOfCount(run, expected, counted);
	return { check, result: problem ? 'failed' : 'passed', detail, problem };
}

/** Fails if the service ignores `domainId`, or if that is not the watched domain's own ID. */
export function checkExposureOwner(
	records: JsonRecord[],
	domainId: string | undefined,
	domain: string | undefined,
): CrossCheck {
	const check = 'Exposure records belong to the domain asked for';
	const hosts = records.flatMap((record) => new Fields(record).text(...NAMES.host.subject) ?? []);
	const named = hosts.map(hostKey).filter((host) => /\.[a-z]/.test(host));
	const ids = records.flatMap((record) => textOf(record.domainid) ?? []);
	if (!domain || named.length + ids.length === 0)
		return { check, result: 'not checked', detail: 'There are no records to look at.' };

	const otherIds = ids.filter((id) => id !== domainId).length;
	const otherHosts = named.filter((host) => !isUnder(new Set([domain]), host)).length;
	const detail = `Of ${records.length} records, ${otherIds} carry another domain ID and ${otherHosts} name a host outside the domain.`;
	if (otherIds + otherHosts === 0) return { check, result: 'passed', detail };
	const problem: Problem = {
		level: 'attention',
		cause: `Exposure records may belong to another domain than the one asked for. ${detail}`,
		cure: `Run Exposure > Get Hosts for the domain. Hosts of a supplier that serves it are no fault. ${TELL_PROVIDER}`,
	};
	return { check, result: 'failed', detail, problem };
}
