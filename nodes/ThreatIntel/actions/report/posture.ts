import { DATASETS, ROUTES } from '../../api/datasets';
import { toResource } from '../../api/envelope';
import { attempt, Fault } from '../../core/fault';
import { parseDomain, tryParse } from '../../core/input';
import { isRecord, parseJson, textOf } from '../../core/json';
import { oneLine } from '../../core/text';
import { localDay } from '../../core/zone';
import { partition } from '../../findings/group';
import type { Parameters } from '../../n8n/reader';
import type { Watch } from '../../n8n/scope/watches';
import type { BatchOperation, Run } from '../operation';
import { postureMail, type Posture, type Totals } from './postureMail';
import { allWatched, findsOf } from './watched';

const VULNERABILITIES = DATASETS.getVulnerabilities;

const figure = (value: unknown) => oneLine(textOf(value) ?? 'Unknown', 40);

/** A domain that is on two watchlists has two IDs. */
async function totalsOf(domain: string, ids: Watch[], run: Run): Promise<Totals> {
	const reply = await attempt(async () =>
		toResource(await run.client.request({ method: 'GET', path: ROUTES.leakStats, query: { domain } })),
	);
	if (reply instanceof Fault) throw reply.about(`Statistics of ${domain}`);
	const severities = (await findsOf(VULNERABILITIES, ids, run)).map(({ record }) => record.severity);
	return {
		'Leak risk': figure(reply.riskScore),
		'Leaked credentials': figure(reply.credentialsCount),
		'People affected': figure(reply.victimsCount),
		'Leaked documents': figure(reply.documentsCount),
		'Critical vulnerabilities': severities.filter((severity) => severity === 'critical').length,
		'High vulnerabilities': severities.filter((severity) => severity === 'high').length,
		'All vulnerabilities': severities.length,
	};
}

/** A row that someone has spoiled counts as no row, and the next write mends it. */
function lastReportIn({ input }: Parameters, zone: string): Array<[string, Posture['last']]> {
	const domain = tryParse(parseDomain, input.domain);
	const totals = parseJson(String(input.totals));
	const time = new Date(input.updatedAt as string | Date).getTime();
	return domain && isRecord(totals) && time ? [[domain, { totals, day: localDay(time, zone) }]] : [];
}

export const posture: BatchOperation = {
	choice: {
		name: 'Posture',
		action: 'Make a posture report',
		description: "Write a mail with each watched domain's totals, and their change since the last report",
	},
	fields: [
		{
			displayName:
				"To show the change, keep the output's <code>rows</code> in a data table, and give that table's rows as input next time.",
			name: 'inputNotice',
			type: 'notice',
			default: '',
		},
	],

	async runOnAll(items, run) {
		const [first] = items;
		if (!first) return [];
		const { zone } = first.parsers;
		const last = new Map(items.flatMap((parameters) => lastReportIn(parameters, zone)));
		const watched = await allWatched(VULNERABILITIES, run);
		const postures = await Promise.all(
			partition(watched, ({ name = '' }) => name).map(async (ids): Promise<Posture> => {
				const domain = ids[0].name;
				if (!domain) {
					const cure = 'Correct or delete the entry.';
					throw new Fault('input', `A watched domain (ID ${figure(ids[0].value)}) has no usable name`, cure);
				}
				return { domain, totals: await totalsOf(domain, ids, run), last: last.get(domain) };
			}),
		);
		const rows = postures.map(({ domain, totals }) => ({ domain, totals: JSON.stringify(totals) }));
		return [{ item: 0, json: { ...postureMail(postures, localDay(Date.now(), zone)), rows } }];
	},
};
