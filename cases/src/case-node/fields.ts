import type { INodeProperties } from 'n8n-workflow';
import { parseToken, refuse, type Parser } from '../../../nodes/ThreatIntel/core/input';
import type { Database } from '../database/schema';
import { digestOf } from '../digest';
import { isCaseId } from '../store/entry';
import { spellTerm } from '../store/terms';
import type { OperationCall } from './operation';

export const CASE_ID: INodeProperties = {
	displayName: 'Case',
	name: 'caseId',
	type: 'string',
	required: true,
	default: '={{ $json.caseId }}',
	description: "The case's ID, its link, or the number of its ticket, such as SEC-12",
};

export const KEY: INodeProperties = {
	displayName: 'Key',
	name: 'key',
	type: 'string',
	default: '={{ $json.eventId }}',
	description:
		"A repeat with the same key changes nothing. Use the Case Trigger's eventId, since an item can come twice.",
};

/** Gives a case's ID, also out of its link, or else what may be a ticket's number. */
export const parseCaseName: Parser<string> = (value) => {
	const text = parseToken(value);
	return (/[?&]case=([\da-f]{32})\b/i.exec(text)?.[1] ?? text).toLowerCase();
};

export async function caseIdOf(db: Database, name: string): Promise<string> {
	if (isCaseId(name)) return name;
	const [one, other] = await db
		.selectFrom('caseTerms')
		.select('caseId')
		.where('value', '=', spellTerm('ticket', name))
		.where('type', '=', 'ticket')
		.limit(2)
		.execute();
	if (other) refuse('Several cases have a ticket with that number', "Give the case's ID.");
	return (
		one?.caseId ??
		refuse('No case has that ID or ticket', 'To search by account, device or host, use Get Many.')
	);
}

/** One event may lead to several steps, so a key holds for one node and one case or subject. */
export function readKey({ parameters, context }: OperationCall, about: string): string | undefined {
	const key = parameters.optional(KEY, parseToken);
	const { name, parameters: saved } = context.getNode();
	return key && digestOf(name, saved.operation, about, key);
}
