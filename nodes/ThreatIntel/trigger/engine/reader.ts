import type { Page } from '../../api/envelope';
import type { Ending } from '../../api/ending';
import { readList, type OnPage, type ReadOptions } from '../../api/paging';
import { attempt, Fault } from '../../core/fault';
import { isInBaseline, type Progress } from '../state/schema';
import { tagOf } from '../state/seenSet';
import { Classifier, type Surroundings } from './classify';
import type { Member } from './enrol';

/** `complete` alone shows that what it did not see is not listed. */
export type ScanEnding = 'complete' | 'disturbed' | 'truncated';

/** Totals at which services are known to stop counting. */
export const isRound = (total: number): boolean => total > 0 && total % 1000 === 0;

/** One target's turn in one poll. It owns the target's progress, in a copy that the commit takes over. */
export class TargetReader {
	readonly progress: Progress;
	readonly classifier: Classifier;
	requests = 0;
	pagesRead = 0;
	/** The requests that count against the allowance. */
	readonly spent = { check: 0, scan: 0 };
	/** Whether the list's ends were read, by a check or by a whole scan. */
	isChecked = false;
	hasAdvancedScan = false;
	/** How a full scan ended, if one did. */
	scanEnding?: ScanEnding;
	/** The first fault that was not merely the end of the poll's time. */
	fault?: Fault;
	ranOutOfTime = false;
	/** The list's first page, if this poll has read it. */
	firstPage?: Page;
	/** By the latest reply that tells, which may be an empty one. */
	latestPageSize = 0;

	constructor(
		readonly member: Member,
		readonly around: Surroundings,
	) {
		this.progress = JSON.parse(JSON.stringify(member.stored.progress)) as Progress;
		this.classifier = new Classifier(member, around);
	}

	get isInBaseline(): boolean {
		return isInBaseline(this.progress);
	}

	/** Its bookmarks stay where they are until the outbox has room. */
	get mustPause(): boolean {
		return this.around.outbox.isFullFor(this.member.target.key);
	}

	/** Runs one part of the turn and gives its requests. A fault ends that part alone, and what was read stands. */
	async try(part: () => Promise<void>): Promise<number> {
		const before = this.requests;
		const outcome = await attempt(part);
		if (outcome instanceof Fault) this.note(outcome);
		return this.requests - before;
	}

	note(fault: Fault): void {
		if (fault.code === 'stopped') this.ranOutOfTime = true;
		else this.fault ??= fault;
	}

	readonly read = async (number: number, unwanted?: AbortSignal): Promise<Page> => {
		this.requests++;
		const page = await attempt(async () => await this.member.target.list.read(number, unwanted));
		if (page instanceof Fault) {
			if (page.code === 'stopped') this.requests--;
			throw page;
		}
		this.pagesRead++;
		if (number === 1) this.firstPage = page;
		this.latestPageSize = page.pageSize ?? (number === 1 ? page.records.length : this.latestPageSize);
		return page;
	};

	/** Hands pages over until `onPage` says to stop, and tells how the walk ended. */
	async walk(options: ReadOptions, onPage: OnPage): Promise<Ending> {
		const list = { read: this.read, keyOf: this.member.target.list.keyOf };
		const ending = await readList(list, { trustsTotal: true, ...options }, onPage);
		if (ending.type === 'failed') throw ending.fault;
		return ending;
	}

	/** Of a page's first and last record, which is enough to know it again. */
	digestOf({ records }: Page): string {
		const keys = [records[0], records.at(-1)].map((record) => this.member.target.list.keyOf(record ?? {}));
		return tagOf(this.around.state.salt, keys.join());
	}
}
