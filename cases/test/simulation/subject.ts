import assert from 'node:assert/strict';
import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { flawOn, found, password } from '../support/findings';
import { textsOf } from '../tickets/support';

/** A closing that follows a comment this closely may count as having come first. */
const HASTY_MS = MINUTE_MS;

const isReopening = (comment) => comment.startsWith('This ticket was closed');

/** One case as the world sees it: what was found, and what people did with its tickets. It knows nothing of the store. */
export class Subject {
	/** The site or host of each open finding, which a ticket's text names. */
	private readonly open = new Set<string>();
	private readonly all = new Set<string>();
	/** What stood on a ticket when a person closed it. */
	private readonly seen = new Set<string>();
	private readonly acts: string[] = [];
	private readonly firstDescriptions = new Map<number, string>();
	private changes = 0;
	private finalIndex?: number;
	private commentedAt = -Infinity;
	private comments = 0;
	private wasClosed = false;
	private isClosedAsDone = false;
	private wasHasty = false;
	private chosenDueDay?: string;

	/** The hosts of a `flapping` flaw come back. People close neither its tickets nor those of a `hidden` leak. */
	constructor(
		readonly name: string,
		readonly type: 'leak' | 'hidden' | 'flaw' | 'flapping',
		private readonly system,
	) {}

	private get isLeak(): boolean {
		return this.type === 'leak' || this.type === 'hidden';
	}

	/** Gives a finding that comes or goes. */
	change(random) {
		const fresh = `${this.name}${++this.changes}x`;
		if (this.isLeak) {
			this.open.add(fresh);
			this.all.add(fresh);
			const fields = { ...password(this.name, `Marked-${fresh}`), url: `https://${fresh}.example.com` };
			return found('credential', fields);
		}
		const others = this.type === 'flapping' ? [`${this.name}1x`, `${this.name}2x`] : [fresh, ...this.open];
		const host = random.pick(others);
		const status = this.open.delete(host) ? 'resolved' : this.all.has(host) ? 'reopened' : 'new';
		if (status !== 'resolved') this.open.add(host);
		this.all.add(host);
		return found('vulnerability', flawOn(host, 'High', `Flaw ${this.name}`), {
			status,
			open: this.open.size,
		});
	}

	/** Call it after each write to the ticket system. */
	observe(allTickets): void {
		const tickets = this.ticketsAmong(allTickets);
		for (const { index, description } of tickets)
			if (!this.firstDescriptions.has(index)) this.firstDescriptions.set(index, description);
		const comments = tickets.flatMap((ticket) => ticket.comments).length;
		if (comments > this.comments) this.commentedAt = Date.now();
		this.comments = comments;
		this.wasClosed ||= tickets.some(({ isOpen }) => !isOpen);
		this.isClosedAsDone &&= !tickets.at(-1).isOpen;
	}

	/** A person does something to its latest ticket. Gives what, or undefined if there was nothing to do. */
	act(random, isDuringRun: boolean): string | undefined {
		const ticket = this.ticketsAmong().at(-1);
		if (!ticket || ticket.index === this.finalIndex) return undefined;
		if (this.type === 'hidden') return this.note(this.hide(ticket));
		if (ticket.isOpen && ticket.dueOn && random.below(4) === 0) {
			this.chosenDueDay = `2026-09-${10 + random.below(20)}`;
			this.system.moveDueDate(ticket.index, this.chosenDueDay);
			return 'moveDueDate';
		}
		if (this.type === 'flapping') return undefined;
		if (ticket.isOpen) return this.note(this.close(ticket, random));

		// A change of the resolution that crosses our reopening is lost to everyone, also to the person.
		if (this.isClosedAsDone && !isDuringRun && random.below(2) === 0) {
			this.system.closeTicket(ticket.index, 'wontDo');
			this.isClosedAsDone = false;
			this.acts.push('wontDo');
			return 'correct';
		}
		this.system.reopenTicket(ticket.index);
		this.isClosedAsDone = false;
		return this.note('reopen');
	}

	/** `stored` is what the database has of it. Gives what was checked, for the count. */
	check(stored): string {
		const tickets = this.ticketsAmong();
		const successors = this.acts.filter((act) => act === 'forGood' || act === 'hide').length;
		assert.ok(tickets.length <= 1 + successors, `${this.name} has ${tickets.length} tickets`);
		this.checkTexts(tickets);
		if (this.type === 'hidden') return this.checkHidden(tickets.at(-1), stored);

		const [open, ...moreOpen] = tickets.filter(({ isOpen }) => isOpen);
		assert.deepEqual(moreOpen, [], `${this.name} has several open tickets`);
		const expected = this.shouldBeOpen;
		if (expected !== undefined)
			assert.equal(open !== undefined, expected, `the ticket of ${this.name} is open`);
		assert.equal(stored.ticket?.state === 'open', open !== undefined, `the stored state of ${this.name}`);
		if (open?.dueOn) assert.equal(stored.ticket.dueOn, open.dueOn, `the stored due day of ${this.name}`);
		if (open && this.chosenDueDay && !this.wasClosed)
			assert.equal(open.dueOn, this.chosenDueDay, `the due day of ${this.name}`);
		if (open && this.acts.length === 0) {
			const listed = [...this.all].filter((name) => open.description.includes(name));
			assert.deepEqual(listed.sort(), [...this.open].sort(), `the description of ${this.name}`);
		}
		return expected === undefined ? 'either' : expected ? 'open' : 'closed';
	}

	/** After Days to Verify a Fix, no flaw that is still listed may pass for fixed. Gives whether there was one. */
	checkVerified(): boolean {
		if (this.isLeak || this.open.size === 0 || this.acts.includes('wontDo')) return false;
		assert.ok(this.ticketsAmong().at(-1).isOpen, `${this.name} is still listed, and its ticket is closed`);
		return true;
	}

	private ticketsAmong(tickets = this.system.tickets()) {
		return tickets.flatMap((ticket, index) => (ticket.title.includes(this.name) ? { ...ticket, index } : []));
	}

	private note(act: string): string {
		this.acts.push(act);
		return act;
	}

	private hide({ index, isMissing }): string {
		this.system.hideTicket(index, !isMissing);
		return isMissing ? 'show' : 'hide';
	}

	private close(ticket, random): string {
		const shown = [...this.open].filter((name) => textsOf(ticket).includes(name));
		const how = random.pick(shown.length > 0 ? ['done', 'done', 'wontDo', 'forGood'] : ['done']);
		this.system.closeTicket(ticket.index, how);
		for (const name of shown) this.seen.add(name);
		this.wasClosed = true;
		this.wasHasty ||= Date.now() - this.commentedAt < HASTY_MS;
		this.isClosedAsDone = how === 'done' && shown.length > 0;
		if (how === 'forGood') this.finalIndex = ticket.index;
		return how;
	}

	/** Undefined where either would be right. What nobody has seen or accepted always needs an open ticket. */
	private get shouldBeOpen(): boolean | undefined {
		const isUnseen = [...this.open].some((name) => !this.seen.has(name));
		const isReopened = this.acts.at(-1) === 'reopen';
		if (this.isLeak) return isUnseen || isReopened || (this.wasHasty ? undefined : false);
		if (this.acts.includes('wontDo')) return this.acts.includes('reopen') ? undefined : false;
		return isUnseen || (isReopened || this.wasHasty ? undefined : false);
	}

	private checkTexts(tickets): void {
		for (const { comments, index } of tickets) {
			const ofNews = comments.filter((comment) => !isReopening(comment));
			assert.ok(ofNews.length <= this.changes, `${this.name} has more comments than news`);
			const refs = comments.map((comment) => /^Ref \w+/m.exec(comment)[0]);
			assert.equal(new Set(refs).size, refs.length, `${this.name} has a comment twice`);
			// An ended exception brings findings back, and a ticket that was hidden as it was made is told of all when it is found.
			if (this.type === 'flapping' || this.acts.includes('wontDo') || this.acts.includes('hide')) continue;
			const news = [
				this.firstDescriptions.get(index),
				...ofNews.map((text) => text.replace(/^No longer found.*/m, '')),
			];
			for (const name of this.all)
				assert.ok(news.filter((text) => text.includes(name)).length <= 1, `${name} was reported twice`);
		}
		if (this.isLeak)
			for (const name of this.all) assert.ok(tickets.map(textsOf).join().includes(name), `${name} was lost`);
	}

	private checkHidden(ticket, stored): string {
		if (!ticket) return 'closed';
		assert.equal(stored.openCount, this.all.size, `the open findings of ${this.name}`);
		assert.ok(ticket.isOpen, `the ticket of ${this.name} is open`);
		assert.equal(
			stored.ticket.state,
			ticket.isMissing ? 'missing' : 'open',
			`the stored state of ${this.name}`,
		);
		if (ticket.isMissing)
			assert.ok(stored.hasNotice, `nobody was told that the ticket of ${this.name} is missing`);
		return ticket.isMissing ? 'missing' : 'open';
	}
}
