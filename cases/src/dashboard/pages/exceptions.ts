import { markup, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import { countExceptions, listExceptions, type ListedException } from '../../report/exceptions';
import { lastDayOf } from '../../report/history';
import { EXCEPTION_LABELS } from '../../store/entries';
import { MUTE_AHEAD } from '../actions/exceptions';
import type { Call, Page, Site } from '../call';
import { readPaging } from '../query';
import { choice, field, Form, submit } from './forms';
import { caseLink, legend, link, pager, section, soft, table, time } from './parts';
import { longDay } from './words';

const PAGE_SIZE = 50;

/** With a form, each row can be ticked. */
export function exceptionTable(site: Site, exceptions: ListedException[], form?: Form): Html {
	const rows = exceptions.map(({ key, kind, reason, author, until, mutes, case: brief }) => {
		const search = { page: 'cases', search: mutes ?? '', state: 'all', role: 'all' };
		const covers = brief ? caseLink(site, brief) : link(site, search, mutes);
		return [
			form ? form.tickable(key, brief?.title ?? mutes ?? '', covers) : covers,
			markup`${EXCEPTION_LABELS[kind]}: ${reason} <small>${author}</small>`,
			time(longDay(lastDayOf(until, site.zone))),
		];
	});
	return table('list', ['Covers', 'Why', 'Last day'], rows);
}

/** The table, and for a decider the form that ends what is ticked. */
export function endableExceptions(call: Call, exceptions: ListedException[]): Html {
	if (!call.may('decide')) return exceptionTable(call, exceptions);
	const form = new Form(call, 'endExceptions');
	return form.around([
		exceptions.length > 1 && legend(form.tickAll()),
		exceptionTable(call, exceptions, form),
		markup`<div class="stack controls">${form.text('Reason to end them', 'What they cover is open again at once.')}${submit('End the ticked exceptions')}</div>`,
	]);
}

function muteForm(call: Call): Html {
	const form = new Form(call, 'mute');
	const subject = form.valueOf('subject') ?? call.query.get('subject');
	const fields = [
		field(
			'Account or host',
			markup`<input type="text" name="subject" value="${subject}" required placeholder="e.g. test.user@example.com">`,
			'One whole name, and no pattern. Its findings stay quiet in every case, except an infection or a stolen session.',
		),
		form.text('Reason to mute it'),
		form.lastDay('What is still open afterwards comes back.'),
		choice('checkbox', 'ahead', 'yes', form.valueOf('ahead') !== null, MUTE_AHEAD),
		submit('Mute'),
	];
	return form.around(
		markup`<section id="mute" class="controls"><h2>Mute an account or host</h2><div class="stack">${fields}</div></section>`,
	);
}

export async function exceptionsPage(call: Call): Promise<Page> {
	const { db } = call.store;
	const paging = readPaging(call.query, PAGE_SIZE);
	const { inForce } = await countExceptions(db, call.now);
	const exceptions = await listExceptions(db, paging.size, paging.offset);
	const mayDecide = call.may('decide');
	return {
		title: 'Exceptions',
		subheading: 'Accepted risks, false positives and mutes, the next to end first',
		links: mayDecide && inForce > 0 && markup`<a href="#mute">Mute an account or host</a>`,
		body: [
			section(
				`${formatCount(inForce)} in force`,
				exceptions.length > 0 ? endableExceptions(call, exceptions) : soft('None.'),
				pager(call, paging, inForce > paging.offset + paging.size),
			),
			mayDecide && muteForm(call),
		],
	};
}
