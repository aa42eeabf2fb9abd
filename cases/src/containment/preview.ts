import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { partition } from '../../../nodes/ThreatIntel/findings/group';
import { selectFindings, toCaseFinding } from '../store/read';
import { decide } from './decide';
import { leakOf, loginsOf, type Leak } from './leaks';
import { lookUp, reasonToSkip } from './lookUp';
import { probe, type Setup } from './run';
import { planOf } from './texts';

const MAX_FINDINGS = 100;
const MAX_LOGINS = 10;

/** The most urgent open leaks that no run has dealt with for real. */
async function readOpenLeaks({ store, directory, settings }: Setup): Promise<Leak[]> {
	const rows = await selectFindings(store.db)
		.innerJoin('cases', 'cases.id', 'findings.caseId')
		.where('cases.state', '=', 'open')
		.where('cases.kind', '=', 'credential')
		.where('cases.role', '!=', 'customer')
		.where('findings.state', '=', 'open')
		.where(({ not, exists, selectFrom }) =>
			not(
				exists(
					selectFrom('leakChecks')
						.select('login')
						.whereRef('leakChecks.findingId', '=', 'findings.id')
						.where('directory', '=', directory.name)
						.where('outcome', '!=', 'new')
						.where('settings', 'is', null),
				),
			),
		)
		.orderBy('cases.priority')
		.orderBy('cases.openedAt', 'desc')
		.limit(MAX_FINDINGS)
		.execute();
	return rows
		.map(toCaseFinding)
		.flatMap((finding) => loginsOf(finding.found).map((login) => leakOf(finding, login, settings)))
		.filter((leak) => !reasonToSkip(leak, settings));
}

async function foresee({ directory, settings }: Setup, leaks: [Leak, ...Leak[]]): Promise<JsonRecord> {
	const [{ term }] = leaks;
	const found = await lookUp(directory, term);
	if ('outcome' in found) return { account: term, would: found.outcome, text: found.why };
	const { account } = found;
	const verdict = decide(account, leaks, settings.protectedAccounts);
	if ('outcome' in verdict) return { account: account.name, would: verdict.outcome, text: verdict.why };
	const text = [verdict.why, ...planOf(account, verdict.measures)].join(' ');
	return { account: account.name, would: settings.isDryRun ? 'dryRun' : 'contain', text };
}

/** A test run. It checks both connections and shows what would become of the most urgent leaks, and writes nothing. */
export async function preview(setup: Setup): Promise<JsonRecord[]> {
	const directory = setup.directory.name;
	await probe(setup.directory);
	await setup.mailer.verify();
	const text = `${directory} and the mail server can be reached. This is a test run, so nothing is changed or sent.`;
	const output: JsonRecord[] = [{ action: 'checked', directory, text }];
	for (const leaks of partition(await readOpenLeaks(setup), ({ term }) => term).slice(0, MAX_LOGINS)) {
		const [{ priority, finding }] = leaks;
		output.push({
			action: 'preview',
			directory,
			priority,
			caseId: finding.caseId,
			...(await foresee(setup, leaks)),
		});
	}
	return output;
}
