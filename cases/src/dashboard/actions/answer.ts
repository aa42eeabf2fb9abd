import { oneOf } from '../../../../nodes/ThreatIntel/core/input';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { answerRequests } from '../../containment/approvals';
import type { Call } from '../call';
import { required } from '../query';
import type { FormResult } from '../results';
import { readTicked, resultOf } from './ticked';

/** "All" means the requests that the page listed, and none that has come since. */
export async function answer({ store, email }: Call, form: URLSearchParams): Promise<FormResult> {
	const choice = required(form, 'answer', 'Answer', oneOf(['approve', 'decline', 'approveAll']));
	const ids = readTicked(form, choice === 'approveAll' ? 'shown' : 'item');
	const isApproved = choice !== 'decline';
	const results = await store.write(
		{ actor: email },
		async (tx) => await answerRequests(tx, ids, { approver: email, isApproved }),
	);

	const refused = new Map<string, string>();
	for (const { id, account, directory, refusal } of results)
		if (refusal) refused.set(id, account ? `${account} in ${directory}: ${refusal}` : refusal);
	const count = ids.length - refused.size;
	const done = `${isApproved ? 'Approved' : 'Declined'} ${counted(count, 'request')}.`;
	return resultOf(form, count > 0 ? done : undefined, refused);
}
