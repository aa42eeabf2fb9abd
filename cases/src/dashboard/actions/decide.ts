import { attempt, Fault } from '../../../../nodes/ThreatIntel/core/fault';
import { isBlank, oneOf, refuse } from '../../../../nodes/ThreatIntel/core/input';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { addNote } from '../../store/changes';
import { acceptCase, closeCase } from '../../store/decisions';
import { MAX_NOTE_LENGTH } from '../../store/limits';
import { readCase } from '../../store/read';
import type { Transaction } from '../../store/transaction';
import type { Call } from '../call';
import { required } from '../query';
import type { FormResult } from '../results';
import { keyOf, readReason, readTicked, readUntil, resultOf, typedText } from './fields';

export const DECISIONS = {
	note: { label: 'Add a note', done: 'Added the note to' },
	close: { label: 'Close', done: 'Closed' },
	risk: { label: 'Accept the risk', done: 'Accepted the risk of' },
	falsePositive: { label: 'Mark as a false positive', done: 'Marked as a false positive:' },
};

export type Decision = keyof typeof DECISIONS;

type Change = (
	tx: Transaction,
	caseId: string,
	shown: { shownRevision: number; key: string },
) => Promise<unknown>;

function readDecision(form: URLSearchParams): Decision {
	if (isBlank(form.get('decision'))) refuse('No decision is chosen', 'Choose one.');
	return required(form, 'decision', 'Decision', oneOf(Object.keys(DECISIONS) as Decision[]));
}

function readChange(call: Call, form: URLSearchParams, decision: Decision): Change {
	if (decision === 'note') {
		const note = required(form, 'text', 'Note', typedText(MAX_NOTE_LENGTH));
		return async (tx, caseId, { key }) => await addNote(tx, caseId, note, key);
	}
	const reason = readReason(form);
	if (decision === 'close') {
		return async (tx, caseId, shown) =>
			(await closeCase(tx, caseId, { ...shown, reason })) ||
			refuse('Nothing in it is open', 'It is closed already, or an exception covers it.');
	}
	const until = readUntil(call, form);
	return async (tx, caseId, shown) =>
		await acceptCase(tx, caseId, { ...shown, kind: decision, reason, until });
}

/** A row's value is its case's ID and the revision that was shown. */
function parseRow(item: string): { item: string; caseId: string; shownRevision: number } {
	const [, caseId, revision] = /^([\da-f]{32}) (\d{1,15})$/.exec(item) ?? [];
	if (!caseId) refuse('The form names no case', 'Tick the cases again.');
	return { item, caseId, shownRevision: Number(revision) };
}

/** Each case has a write of its own, so one that is refused does not hold back the others. */
export async function decide(call: Call, form: URLSearchParams): Promise<FormResult> {
	const rows = readTicked(form).map(parseRow);
	const decision = readDecision(form);
	const change = readChange(call, form, decision);

	const refused = new Map<string, string>();
	for (const { item, caseId, shownRevision } of rows) {
		const row = await readCase(call.store.db, caseId);
		if (!row) {
			refused.set(item, 'One of the cases has been deleted.');
			continue;
		}
		const key = keyOf(call, form, item);
		const outcome = await attempt(
			async () =>
				await call.store.write({ actor: call.email }, async (tx) => {
					if (!(await tx.hasEntry(key))) await change(tx, caseId, { shownRevision, key });
				}),
		);
		if (outcome instanceof Fault) refused.set(item, `${row.name}: ${outcome.withCure}`);
	}
	const count = rows.length - refused.size;
	return resultOf(
		form,
		count > 0 ? `${DECISIONS[decision].done} ${counted(count, 'case')}.` : undefined,
		refused,
	);
}
