import {
	parseEmail,
	parsePhrase,
	refuse,
	tryParse,
	type Parser,
} from '../../../../nodes/ThreatIntel/core/input';
import { oneLine } from '../../../../nodes/ThreatIntel/core/text';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { endExceptionOf, muteSubject } from '../../store/decisions';
import { MAX_SUBJECT_LENGTH } from '../../store/limits';
import type { Transaction } from '../../store/transaction';
import type { Call } from '../call';
import { required } from '../query';
import type { FormResult } from '../results';
import { keyOf, readReason, readUntil, typedText } from './fields';
import { changeTicked } from './ticked';

export const MUTE_AHEAD = 'Mute it even if it has no open finding yet';

const parseSubject: Parser<string> = (value) => {
	const text = typedText(MAX_SUBJECT_LENGTH)(value);
	return oneLine(tryParse(parseEmail, text) ?? parsePhrase(text), MAX_SUBJECT_LENGTH);
};

/** A mute that covers nothing is most often a typo, so it has to be asked for. */
export async function mute(call: Call, form: URLSearchParams): Promise<FormResult> {
	const subject = required(form, 'subject', 'Account or host', parseSubject);
	const terms = { reason: readReason(form), until: readUntil(call, form), key: keyOf(call, form, subject) };
	const covered = await call.store.write({ actor: call.email }, async (tx) => {
		const count = await muteSubject(tx, subject, terms);
		if (count === 0 && !form.has('ahead'))
			refuse(`A mute of ${subject} would match no finding`, `Check its spelling, or tick '${MUTE_AHEAD}'.`);
		return count;
	});
	const effect = covered === false ? '' : ` That covers ${counted(covered, 'finding')} now.`;
	return { done: `Muted ${subject}.${effect}`, refusals: [] };
}

/** A row's value is the exception's key, so one that has replaced it meanwhile is left alone. */
export async function endExceptions(call: Call, form: URLSearchParams): Promise<FormResult> {
	const reason = readReason(form);

	async function end(tx: Transaction, item: string, key: string): Promise<void> {
		const row = await tx.db.selectFrom('exceptions').selectAll().where('key', '=', item).executeTakeFirst();
		if (!row || row.endedAt !== null)
			refuse(
				`The exception${row ? ` "${row.reason}"` : ''} had already ended or been replaced`,
				'This page shows those in force.',
			);
		const target = row.subject === null ? { caseId: row.caseId } : { subject: row.subject };
		await endExceptionOf(tx, target, { reason, key });
	}
	return await changeTicked(call, form, end, (count) => `Ended ${counted(count, 'exception')}.`);
}
