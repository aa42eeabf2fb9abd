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
import { readReason, readUntil, typedText } from './fields';
import { changeTicked } from './ticked';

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

/** A row's value names the revision that was shown, so the decision covers nothing that comes later. */
export const rowValueOf = ({ id, revision }: { id: string; revision: number }): string => `${id} ${revision}`;

export async function decide(call: Call, form: URLSearchParams): Promise<FormResult> {
	const decision = readDecision(form);
	const change = readChange(call, form, decision);

	async function changeCase(tx: Transaction, item: string, key: string): Promise<void> {
		const [, caseId = '', revision] = /^([\da-f]{32}) (\d{1,15})$/.exec(item) ?? [];
		const row =
			(await readCase(tx.db, caseId)) ?? refuse('A case is no longer there', 'It has been deleted.');
		const outcome = await attempt(
			async () => await change(tx, caseId, { shownRevision: Number(revision), key }),
		);
		if (outcome instanceof Fault) throw outcome.about(row.name);
	}
	return await changeTicked(
		call,
		form,
		changeCase,
		(count) => `${DECISIONS[decision].done} ${counted(count, 'case')}.`,
	);
}
