import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { countWaitingRequests, listWaitingRequests, type WaitingRequest } from '../../containment/approvals';
import { MAX_TICKED } from '../actions/ticked';
import type { Call, Page } from '../call';
import { readPaging } from '../query';
import { button, Form, hidden } from './forms';
import { factList, legend, link, pager, section, withBadge } from './parts';
import { moment } from './words';

function caseLinks(call: Call, { caseIds }: WaitingRequest): Content {
	const textOf = (index: number) => (caseIds.length > 1 ? `Case ${index + 1}` : 'Open it');
	return call.may('view') && caseIds.map((id, index) => markup`${link(call, { case: id }, textOf(index))} `);
}

function requestOf(call: Call, request: WaitingRequest, form?: Form): Html {
	const { id, priority, account, directory, facts, warnings, words, expiresAt } = request;
	// The first two say why it is asked and what approving does.
	const paragraphs = words.map((paragraph) => markup`<p>${paragraph}</p>`);
	const more = paragraphs.slice(2);
	const ownFacts = facts.filter(([label]) => label !== 'Priority');
	const name = withBadge(priority, markup`<b>${account}</b> in ${directory}`);
	return markup`<div class="request">
		<label class="ticked">${form && [form.checkbox(id, `${account} in ${directory}`), hidden('shown', id)]}${name}</label><div>
		${factList([...ownFacts, ['Answer by', expiresAt && moment(expiresAt, call)], ['Case', caseLinks(call, request)]])}
		${warnings.map((warning) => markup`<p class="notice">${warning}</p>`)}${paragraphs.slice(0, 2)}
		${more.length > 0 && markup`<details><summary>How to undo it, and its limits</summary>${more}</details>`}</div></div>`;
}

const answerButtons = (count: number) =>
	markup`<div class="buttons bar">${[
		button('answer', 'approve', 'Approve the ticked', { isPrimary: true }),
		button('answer', 'decline', 'Decline the ticked'),
		button('answer', 'approveAll', `Approve all ${formatCount(count)} on this page`),
	]}</div>`;

export async function approvalsPage(call: Call): Promise<Page> {
	const { db } = call.store;
	const paging = readPaging(call.query, MAX_TICKED);
	const total = await countWaitingRequests(db);
	const title = 'Approvals';
	if (total === 0) return { title, heading: 'No account waits for an approver' };

	const requests = await listWaitingRequests(db, { limit: paging.size, offset: paging.offset });
	const form = call.may('approve') && requests.length > 0 ? new Form(call, 'answer') : undefined;
	const list = section(
		'The most urgent first',
		form && legend(form.tickAll(), markup`<a href="#answer">Go to the buttons</a>`),
		requests.map((request) => requestOf(call, request, form)),
		form && [markup`<span id="answer"></span>`, answerButtons(requests.length)],
		pager(call, paging, total > paging.offset + paging.size),
	);
	return {
		title,
		heading: `${counted(total, 'account')} ${total === 1 ? 'waits' : 'wait'} for an approver`,
		subheading: call.may('approve')
			? 'An answer covers only what this page shows, and the first answer stands.'
			: "Only those under 'Approvers' in the Dashboard node can answer.",
		body: form?.around(list, { hasOneButton: false }) ?? list,
	};
}
