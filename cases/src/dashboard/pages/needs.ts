import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { countWaitingRequests } from '../../containment/approvals';
import { countParked, listParked, type ParkedItem } from '../../delivery/parked';
import { countNeedy, listNeedy, type NeedyCase } from '../../report/needs';
import { isCaseId } from '../../store/entry';
import { rowValueOf } from '../actions/parked';
import type { Call, Page, Site } from '../call';
import { readPaging } from '../query';
import { button, Form } from './forms';
import { caseLink, legend, link, pager, section, soft, table, ticketLink, time, withBadge } from './parts';
import { duration } from './words';

const PAGE_SIZE = 50;

export const approvalsLink = (site: Site, count: number): Content =>
	count > 0 && link(site, { page: 'approvals' }, `${counted(count, 'account')} waiting for an approver`);

export function needyTable(site: Site, cases: NeedyCase[]): Html {
	const rows = cases.map((one) => [
		caseLink(site, one),
		one.need,
		one.openSince === null ? 'Not open' : time(duration(site.now - one.openSince)),
		ticketLink(one.ticket),
	]);
	return table('list', ['Case', 'Why', 'Open for', 'Ticket'], rows);
}

/** With a form, each row can be ticked. */
export function parkedTable(site: Site, items: ParkedItem[], form?: Form): Html {
	const rows = items.map((item) => {
		const { caseId, priority, label, name, error, attempts, parkedAt } = item;
		const what = withBadge(priority, isCaseId(caseId) ? link(site, { case: caseId }, label) : label);
		return [
			form ? form.tickable(rowValueOf(item), `${name}: ${label}`, what) : what,
			markup`${name} <small>After ${counted(attempts, 'attempt')}: ${error}</small>`,
			time(duration(site.now - parkedAt)),
		];
	});
	return table('list', ['Item', 'Fails in', 'Parked for'], rows);
}

async function parkedSection(call: Call): Promise<Content> {
	const total = await countParked(call.store.db);
	if (total === 0) return undefined;
	const paging = readPaging(call.query, PAGE_SIZE, 'parked');
	const items = await listParked(call.store.db, paging.size, paging.offset);
	const form = call.may('decide') ? new Form(call, 'parked') : undefined;
	const list = section(
		`${counted(total, 'item')} that a workflow keeps failing on`,
		legend(
			markup`<span>Mend the cause, and retry. An item that you skip is never delivered.</span>`,
			form?.tickAll(),
		),
		parkedTable(call, items, form),
		form &&
			markup`<div class="buttons">${button('choice', 'retry', 'Retry the ticked', { isPrimary: true })}${button('choice', 'skip', 'Skip the ticked')}</div>`,
		pager(call, paging, total > paging.offset + paging.size),
	);
	return form?.around(list, { hasOneButton: false }) ?? list;
}

export async function needsPage(call: Call): Promise<Page> {
	const { db } = call.store;
	const paging = readPaging(call.query, PAGE_SIZE);
	const { total } = await countNeedy(db);
	const cases = await listNeedy(db, paging.size, paging.offset);
	return {
		title: 'Needs a person',
		subheading: 'Open P1s, and what the workflows cannot do by themselves',
		links: approvalsLink(call, await countWaitingRequests(db)),
		body: [
			await parkedSection(call),
			section(
				counted(total, 'case'),
				cases.length > 0 ? needyTable(call, cases) : soft('None.'),
				pager(call, paging, total > paging.offset + paging.size),
			),
		],
	};
}
