import { OUTCOMES, type Outcome } from '../containment/states';
import type { Transaction } from '../store/transaction';
import { IMPORTED } from './entries';
import { importedKeyOf, type LogEntry } from './format';

interface Matter {
	directory: string;
	name: string;
	leaks: string[];
	outcome: Outcome;
	note?: string;
}

export async function replayOutcome(tx: Transaction, { caseId, key, data }: LogEntry<Matter>): Promise<void> {
	const text = data.note ?? `${data.name} in ${data.directory}: ${OUTCOMES[data.outcome]}`;
	await tx.append(IMPORTED.make(caseId, { text }, { key: importedKeyOf(caseId, key) }));
}
