import assert from 'node:assert/strict';
import { flawOn, found, password } from '../findings';

const textOf = ({ description, comments }) => [description, ...comments].join('\n');

/** One case as the world sees it: what was found, and what people did with its tickets. It knows nothing of the log. */
export class Subject {
	/** The site or host of each open finding, which a ticket's text names. */
	private readonly open = new Set<string>();
	private readonly all = new Set<string>();
	/** What stood on a ticket when a person closed it. */
	private readonly seen = new Set<string>();
	private readonly acts: string[] = [];
	private changes = 0;
	private finalIndex?: number;
	/** Set where a person's closing crossed a write whose outcome was lost, so that nobody can tell which was first. */
	isInDoubt = false;

	/** The hosts of a `flapping` flaw come back, and people leave its ticket alone. */
	constructor(
		readonly name: string,
		readonly type: 'leak' | 'flaw' | 'flapping',
	) {}

	/** Gives the entry for a finding that comes or goes. */
	change(random) {
		const fresh = `${this.name}${++this.changes}x`;
		if (this.type === 'leak') {
			this.open.add(fresh);
			this.all.add(fresh);
			return found('credential', {
				...password(this.name, `Marked-${fresh}`),
				url: `https://${fresh}.example.com`,
			});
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

	/** A person closes or reopens its latest ticket. */
	act(desk, random): void {
		const index = desk.tickets().findLastIndex(({ title }) => title.includes(this.name));
		const ticket = desk.tickets()[index];
		if (!ticket || this.type === 'flapping' || index === this.finalIndex) return;
		if (!ticket.isOpen) {
			desk.reopenTicket(index);
			this.acts.push('reopen');
			return;
		}
		const shown = [...this.open].filter((name) => textOf(ticket).includes(name));
		const how = random.pick(shown.length > 0 ? ['done', 'done', 'wontDo', 'forGood'] : ['done']);
		desk.closeTicket(index, how);
		for (const name of shown) this.seen.add(name);
		this.acts.push(how);
		if (how === 'forGood') this.finalIndex = index;
	}

	/** Undefined where either would be right. */
	private get shouldBeOpen(): boolean | undefined {
		const isUnseen = [...this.open].some((name) => !this.seen.has(name));
		const wasReopened = this.acts.includes('reopen');
		if (this.isInDoubt) return undefined;
		if (this.type === 'leak') return isUnseen || this.acts.at(-1) === 'reopen';
		if (this.acts.includes('wontDo')) return wasReopened ? undefined : false;
		if (isUnseen) return true;
		return this.acts.at(-1) === 'reopen' ? undefined : false;
	}

	/** Each ticket has its `firstDescription` too. Gives what was checked, for the count. */
	check(allTickets): string {
		const tickets = allTickets.filter(({ title }) => title.includes(this.name));
		const finals = this.acts.filter((act) => act === 'forGood').length;
		assert.ok(tickets.length <= 1 + finals, `${this.name} has ${tickets.length} tickets`);
		const openTickets = tickets.filter(({ isOpen }) => isOpen);
		const expected = this.shouldBeOpen;
		if (expected !== undefined)
			assert.equal(openTickets.length, Number(expected), `open tickets of ${this.name}`);

		for (const { comments, firstDescription } of tickets) {
			assert.ok(comments.length <= this.changes, `${this.name} has more comments than news`);
			if (this.type === 'flapping' || this.acts.includes('wontDo')) continue;
			const news = [firstDescription, ...comments.map((text) => text.replace(/^No longer found.*/m, ''))];
			for (const name of this.all)
				assert.ok(news.filter((text) => text.includes(name)).length <= 1, `${name} was told twice`);
		}
		if (this.type === 'leak')
			for (const name of this.all) assert.ok(tickets.map(textOf).join().includes(name), `${name} was lost`);
		if (expected && this.acts.length === 0) {
			const listed = [...this.all].filter((name) => openTickets[0].description.includes(name));
			assert.deepEqual(listed.sort(), [...this.open].sort(), `the description of ${this.name}`);
		}
		return expected === undefined ? 'either' : expected ? 'open' : 'closed';
	}
}
