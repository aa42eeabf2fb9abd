import type { IExecuteFunctions } from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { refuse } from '../../../nodes/ThreatIntel/core/input';
import { isRecord, textOf, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { openStore } from '../database/open';
import { readAddresses } from './addresses';
import { toSearch, wantedPage } from './query';
import { issueCode } from './visits';

/** Turns a production run of the form into the address to which the Form Ending sends the browser. */
export async function signIn(context: IExecuteFunctions): Promise<JsonRecord> {
	const { id, pagesUrl } = readAddresses(
		context,
		context.evaluateExpression('{{ $execution.resumeFormUrl }}', 0),
	);
	// A test run may have pinned data, and a retry repeats someone else's sign-in.
	if (context.getMode() !== 'webhook')
		refuse(
			'Only a production run of the form signs someone in',
			"Publish the workflow, and open the form's Production URL.",
		);
	const { user, formQueryParameters } = context.getInputData()[0]?.json ?? {};
	// It is not tidied, which could make it another's address.
	const email =
		(isRecord(user) && textOf(user.email)?.toLowerCase()) ||
		refuse('The form did not say who has signed in', "Set its 'Authentication' to n8n's own users.");

	const execution = context.getExecutionId();
	const code = await attempt(async () => await issueCode((await openStore(context)).db, id, email));
	// If this run failed, n8n's form would only ask to try again.
	if (code instanceof Fault)
		return { url: pagesUrl + toSearch({ failed: 1, execution }), error: code.withCure };
	return { url: pagesUrl + toSearch({ ...wantedPage(formQueryParameters), code, execution }) };
}
