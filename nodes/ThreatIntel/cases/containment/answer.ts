import { markup } from '../../core/html';
import { isRecord, textOf, type JsonRecord } from '../../core/json';
import { isCaseId, type Entry } from '../entry';
import { entriesOf, type Log } from '../log';
import type { Task } from '../task';
import { ANSWERED, ASKED, keyOf, LAPSED, type Asked } from './entries';
import { accountIn, requestIdOf, requestPage, timeOf } from './texts';

export const DECISIONS = { approve: 'Approve', decline: 'Decline' };

const LAPSES = {
	unanswered: ['Too late', 'Nobody answered in time, and nothing was changed. Contain the account by hand.'],
	replaced: ['There are newer facts', 'This request was replaced. See the latest mail about the account.'],
	withdrawn: ['Withdrawn', 'Its case was closed, or the dry run was switched on. Nothing was changed.'],
} as const;

/** n8n's forms turn a backslash before an n into a line break, unless it is doubled. */
const forForm = (html: string) => html.replaceAll('\\n', '\\\\n');

const ending = (title: string, text: string): JsonRecord => ({
	page: 'ending',
	title,
	html: forForm(markup`${text}`.text),
});

function tellOf(answer: Entry): JsonRecord {
	if (LAPSED.is(answer)) {
		const [title, text] = LAPSES[answer.data.cause];
		return ending(title, text);
	}
	const verb = ANSWERED.is(answer) && answer.data.isApproved ? 'approved' : 'declined';
	return ending(`Already ${verb} by ${answer.actor}`, `That was at ${timeOf(answer.at)}, and it stands.`);
}

function* read(log: Log, id: string): Task<{ request?: Entry<Asked>; answer?: Entry }> {
	const [caseId = ''] = id.split('-');
	const entries = isCaseId(caseId) ? entriesOf(yield* log.readCase(caseId)) : [];
	const request = ASKED.in(entries).find((entry) => requestIdOf(entry) === id);
	return { request, answer: request && entries.find(({ key }) => key === keyOf('answer', request)) };
}

/** The page that follows a submit of the form: first the request, and then what became of the answer. */
export function* answerForm(
	log: Log,
	submit: JsonRecord,
	directory: string,
	approvers: string[],
): Task<JsonRecord> {
	const approver = isRecord(submit.user) ? textOf(submit.user.email)?.toLowerCase() : undefined;
	if (!approver || !approvers.includes(approver))
		return ending(
			'You are not an approver',
			"The address that you are signed in with is not among this workflow's approvers.",
		);

	const id = textOf(submit.request) ?? '';
	const { request, answer } = yield* read(log, id);
	if (request?.data.directory !== directory || request.caseId !== request.data.caseIds[0])
		return ending('No such request', 'Follow the whole link in the mail.');
	if (answer) return tellOf(answer);

	const account = accountIn(request.data);
	const isApproved = submit.decision === DECISIONS.approve;
	if (!isApproved && submit.decision !== DECISIONS.decline)
		return {
			page: 'request',
			title: `Contain ${account}?`,
			html: forForm(requestPage(request.data)),
			request: id,
		};

	const mine = ANSWERED.make(request.caseId, approver, { isApproved }, { key: keyOf('answer', request) });
	yield* log.append([mine]);
	// Of two answers at once, the one that the log holds first counts.
	const { answer: first = mine } = yield* read(log, id);
	if (first.actor !== approver || first.at !== mine.at) return tellOf(first);
	return isApproved
		? ending(
				'Approved',
				`${account} is contained within a minute or two, unless it has changed. A mail tells the result.`,
			)
		: ending('Declined', `${account} stays as it is.`);
}
