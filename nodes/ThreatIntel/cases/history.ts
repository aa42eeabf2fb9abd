import { isLeak } from '../core/kinds';
import { byPriority } from '../findings/priority';
import { digestOf, type Entry, type Remarks } from './entry';
import { ACCEPTED, judge, REVOKED, toException, type Exception, type Terms } from './exceptions';
import { ESCALATED, FOUND, likenessOf, type Found } from './found';
import { CLOSED, REOPENED } from './tickets/entries';

/** A finding over its life. Two passwords of one account are two findings, though they may share an `id`. */
export interface CaseFinding extends Found {
	/** Of the entry that last brought news of it. `settles` and `covers` name it, so they never reach later news. */
	key: string;
	foundAt: number;
	/** `settled`: a person or a containment has dealt with it. */
	state: 'open' | 'resolved' | 'settled' | 'accepted';
	/** `<slot>:<change>`. The slot stays, and the rest is new whenever its ticket should hear of it. */
	revision: string;
	changedAt: number;
	/** The one that covers it, or whose end has brought it back. */
	exception?: Exception;
}

export const slotOf = (revision: string): string => revision.split(':')[0] ?? '';

/** The key of the exception that closing a ticket as "won't do" makes. */
const isFromTicket = ({ key }: Exception): boolean => key.startsWith('ticket-');

/** Plays a case's entries, and keeps what became of its findings and exceptions. */
export class History {
	readonly findings = new Map<string, CaseFinding>();
	readonly exceptions: Exception[] = [];
	/** When the last open finding ceased to be so. */
	closedAt?: number;
	/** Each stretch in which a finding was open. */
	readonly spells: Array<{ from: number; to?: number; endedAs?: CaseFinding['state'] }> = [];
	private readonly settledOnTicket = new Set<CaseFinding>();
	private openCount = 0;
	private escalation?: Pick<Found, 'priority'>;

	private get live(): Exception[] {
		return this.exceptions.filter(({ end }) => !end);
	}

	play(entry: Entry): void {
		this.passTo(entry.at);
		if (FOUND.is(entry)) this.find(entry);
		if (ESCALATED.is(entry)) this.escalate(entry);
		if (ACCEPTED.is(entry)) this.accept(entry);
		if (REVOKED.is(entry)) {
			const exception = this.live.find(({ key }) => key === entry.data.exception);
			if (exception) this.end(exception, entry.at, 'revoked');
		}
		if (REOPENED.is(entry) && entry.data.byPerson) this.undoClosing(entry.at);
		this.settle(entry);
	}

	passTo(time: number): void {
		const over = this.live.filter(({ until }) => until <= time).sort((a, b) => a.until - b.until);
		for (const exception of over) this.end(exception, exception.until, 'expired');
	}

	/** Without a cause the change is no news, as it came from the ticket itself. */
	private change(finding: CaseFinding, state: CaseFinding['state'], at: number, cause?: string): void {
		const wasOpen = this.openCount > 0;
		this.openCount += Number(state === 'open') - Number(finding.state === 'open');
		if (this.openCount > 0) this.closedAt = undefined;
		else if (wasOpen || this.closedAt === undefined) this.closedAt = at;
		if (!wasOpen && this.openCount > 0) this.spells.push({ from: at });
		if (wasOpen && this.openCount === 0) Object.assign(this.spells.at(-1) ?? {}, { to: at, endedAs: state });
		finding.state = state;
		if (!cause) return;
		finding.revision = `${slotOf(finding.revision)}:${digestOf(cause, state).slice(0, 6)}`;
		finding.changedAt = at;
	}

	private knownAs(news: Found): CaseFinding | undefined {
		if (!isLeak(news.kind)) return this.findings.get(news.id);
		if (news.status !== 'escalated') return undefined;
		const all = [...this.findings.values()];
		return (
			all.findLast(({ id }) => id === news.id) ?? all.findLast((one) => likenessOf(one) === likenessOf(news))
		);
	}

	private find({ key, at, data }: Entry<Found>): void {
		const isRaised = this.escalation && byPriority(this.escalation, data) < 0;
		const news = isRaised ? { ...data, ...this.escalation } : data;
		const known = this.knownAs(news);
		const isGone = news.status === 'resolved';
		const isSame = known && isGone === (known.state === 'resolved') && news.status !== 'escalated';
		if (isSame && (isGone || byPriority(news, known) >= 0)) return;

		const before = known && { ...known };
		const slot = isLeak(news.kind) ? key : news.id;
		const revision = digestOf(slot).slice(0, 12);
		const finding = known ?? { ...news, key, foundAt: at, state: 'resolved', revision, changedAt: at };
		if (!known) this.findings.set(slot, finding);
		// A resolved finding comes without its facts.
		Object.assign(finding, isGone ? { status: news.status, open: news.open } : news, { key });
		if (isGone) return this.change(finding, 'resolved', at, key);

		for (const exception of this.live)
			if (judge(exception, news, before) === 'breaks') this.end(exception, at, 'broken');
		const cover = this.live.find((exception) => judge(exception, news, before) === 'covered');
		finding.exception = cover ?? (before?.state === 'accepted' ? before.exception : undefined);
		this.change(finding, cover ? 'accepted' : 'open', at, key);
	}

	private escalate({ key, at, data: { priority } }: Entry<Pick<Found, 'priority'>>): void {
		this.escalation = { priority };
		for (const exception of this.live) if (exception.kind !== 'mute') this.end(exception, at, 'broken');
		for (const finding of this.findings.values()) {
			if (byPriority(this.escalation, finding) < 0) finding.priority = priority;
			if (finding.state === 'resolved' || finding.state === 'accepted') continue;
			finding.key = digestOf(key, finding.key);
			this.change(finding, 'open', at, key);
		}
	}

	private accept(entry: Entry<Terms>): void {
		const exception = toException(entry);
		const keys = new Set(exception.covers);
		const isMute = exception.kind === 'mute';
		// A ticket may be closed as done, and then corrected to "won't do".
		const standing = [...this.findings.values()].filter(
			({ state, key }) =>
				state === 'open' ||
				state === 'accepted' ||
				(state === 'settled' && isFromTicket(exception) && keys.has(key)),
		);
		const shown = standing.filter(
			(one) => keys.has(one.key) || (isMute && judge(exception, one) === 'covered'),
		);
		exception.shown.ids = new Set(shown.map(({ id }) => id));
		exception.shown.priority = exception.priority ?? shown.toSorted(byPriority)[0]?.priority ?? 'P4';
		this.exceptions.push(exception);

		const isFurtherHost = (one: Found) => !isMute && !isLeak(one.kind) && judge(exception, one) === 'covered';
		for (const finding of new Set([...shown, ...standing.filter(isFurtherHost)])) {
			finding.exception = exception;
			this.change(finding, 'accepted', entry.at, isFromTicket(exception) ? undefined : entry.key);
		}
	}

	private end(
		exception: Exception,
		at: number,
		cause: NonNullable<Exception['end']>['cause'],
		isNews = true,
	): void {
		exception.end = { at, cause };
		for (const finding of this.findings.values()) {
			if (finding.exception !== exception || finding.state !== 'accepted') continue;
			const other = this.live.find(
				(one) => one.shown.ids.has(finding.id) || judge(one, finding, finding) === 'covered',
			);
			if (other) finding.exception = other;
			else this.change(finding, 'open', at, isNews ? exception.key : undefined);
		}
	}

	private settle(entry: Entry<Remarks>): void {
		if (!entry.data.settles) return;
		const keys = new Set(entry.data.settles);
		const isOnTicket = entry.type === CLOSED.type;
		for (const finding of this.findings.values()) {
			if (finding.state !== 'open' || !keys.has(finding.key)) continue;
			if (isOnTicket) this.settledOnTicket.add(finding);
			this.change(finding, 'settled', entry.at, isOnTicket ? undefined : entry.key);
		}
	}

	private undoClosing(at: number): void {
		for (const finding of this.settledOnTicket)
			if (finding.state === 'settled') this.change(finding, 'open', at);
		this.settledOnTicket.clear();
		for (const exception of this.live.filter(isFromTicket)) this.end(exception, at, 'revoked', false);
	}
}
