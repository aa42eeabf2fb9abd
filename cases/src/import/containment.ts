import { importOutcome } from '../containment/imported';
import { loginsOf } from '../containment/leaks';
import type { MeasureName } from '../containment/request';
import { OUTCOMES, type Outcome } from '../containment/states';
import { selectFindings, toCaseFinding } from '../store/read';
import type { Transaction } from '../store/transaction';
import { IMPORTED } from './entries';
import { importedKeyOf, logDigestOf, type LogEntry } from './format';

interface Account {
	directory: string;
	name: string;
}

interface Ended extends Account {
	/** For each login, a digest of it and of its finding's key. */
	leaks: string[];
	outcome: Outcome;
	held?: MeasureName[];
	isDryRun?: boolean;
	note?: string;
}

/** The key of the entry that ends a request is the request's, with this after it. */
const END_OF_REQUEST = / end$/;

/** A request is only history, so no old approval is carried out. It keeps the account's ID for `replayOutcome`. */
export async function replayAsked(
	tx: Transaction,
	{ caseId, key, data }: LogEntry<Account & { accountId: string }>,
): Promise<void> {
	const { name, directory, accountId } = data;
	const text = `Asked whether to contain ${name} in ${directory}`;
	await tx.append(IMPORTED.make(caseId, { text, accountId }, { key: importedKeyOf(caseId, key) }));
}

export async function replayOutcome(tx: Transaction, { caseId, key, data }: LogEntry<Ended>): Promise<void> {
	const { directory, name, outcome, held, isDryRun } = data;
	const requestKey = importedKeyOf(caseId, key.replace(END_OF_REQUEST, ''));
	const request = await tx.db
		.selectFrom('entries')
		.select('data')
		.where('key', '=', requestKey)
		.executeTakeFirst();
	const rows = await selectFindings(tx.db)
		.innerJoin('importedFindings', 'importedFindings.finding', 'findings.id')
		.select('importedFindings.key')
		.where('importedFindings.caseId', '=', caseId)
		.execute();
	const leaks = rows.flatMap(({ key: findingKey, ...row }) => {
		const finding = toCaseFinding(row);
		const isMeant = (login: string) => data.leaks.includes(logDigestOf(findingKey, login));
		return loginsOf(finding.found)
			.filter(isMeant)
			.map((login) => ({ finding, login }));
	});
	const accountId = request && IMPORTED.dataOf(request).accountId;
	await importOutcome(tx, { directory, outcome, leaks, accountName: name, accountId, held, isDryRun });

	const text = [`${name} in ${directory}: ${OUTCOMES[outcome]}`, data.note].filter(Boolean).join('. ');
	await tx.append(IMPORTED.make(caseId, { text }, { key: importedKeyOf(caseId, key) }));
}
