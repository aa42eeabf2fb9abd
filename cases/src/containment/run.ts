import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { inert } from '../../../nodes/ThreatIntel/core/text';
import { dayOf } from '../../../nodes/ThreatIntel/core/time';
import { DatabaseFault } from '../database/faults';
import type { DirectoryRow } from '../database/tables/containment';
import { digestOf } from '../digest';
import { NOTICE } from '../store/entries';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';
import type { Cause, Transaction } from '../store/transaction';
import type { Lock } from '../work/lock';
import type { Directory } from './directories/directory';
import type { Summary } from './request';
import type { Settings } from './settings';
import type { Mailer } from './smtp';
import { MAX_REASON_LENGTH, safeName } from './texts';

/** How many accounts a run reads or changes at a time. */
export const ACCOUNTS_AT_ONCE = 5;

const PROBE_TERM = 'threat-intel-check';

/** What an execution of Contain has been given. */
export interface Setup {
	store: Store;
	/** The Name of its Case Trigger. */
	name: string;
	cause: Cause;
	directory: Directory;
	mailer: Mailer;
	settings: Settings;
}

/** Throws if the directory is down. */
export async function probe(directory: Directory): Promise<void> {
	await directory.search(PROBE_TERM);
}

/** Runs the task for all items at once. It throws only when all have ended, so that none outlives the lock. */
export async function together<Item, Result>(
	items: Item[],
	task: (item: Item) => Promise<Result>,
): Promise<Result[]> {
	const running = items.map(task);
	await Promise.allSettled(running);
	return await Promise.all(running);
}

/** One execution of Contain, which holds its directory's lock. */
export class ContainmentRun {
	readonly store: Store;
	readonly name: string;
	readonly directory: Directory;
	readonly settings: Settings;
	/** A digest of the settings on which it can depend whether a login is looked up, found or protected. */
	readonly lookupSettings: string;
	/** What it did, for the node's output. */
	readonly output: JsonRecord[] = [];

	constructor(
		private readonly setup: Setup,
		private readonly lock: Lock,
		readonly state: DirectoryRow,
	) {
		this.store = setup.store;
		this.name = setup.name;
		this.directory = setup.directory;
		this.settings = setup.settings;
		const { windowsDomain, staffDomains, minPriority, protectedAccounts, isDryRun } = setup.settings;
		const { address } = setup.directory;
		this.lookupSettings = digestOf(
			address,
			windowsDomain,
			staffDomains,
			minPriority,
			protectedAccounts,
			isDryRun,
		);
	}

	async write<Result>(change: (tx: Transaction) => Promise<Result>): Promise<Result> {
		return await this.store.write(this.setup.cause, async (tx) => {
			await this.lock.renew(tx);
			return await change(tx);
		});
	}

	async saveState({ db }: Transaction, changes: Partial<DirectoryRow>): Promise<void> {
		await db.updateTable('directories').set(changes).where('directory', '=', this.directory.name).execute();
		Object.assign(this.state, changes);
	}

	addOutput(action: string, { account, priority, caseIds, words }: Summary): void {
		const caseId = caseIds[0] ?? null;
		const link = (caseId && this.store.linkTo(caseId)) ?? null;
		const directory = this.directory.name;
		this.output.push({ action, directory, account, priority, caseId, caseIds, link, text: words.join(' ') });
	}

	/**
	 * Hands back a fault that is about this account alone, which must hold no other back: `rejected` for good, or
	 * `unavailable` while the directory answers otherwise. Any other fault ends the run.
	 */
	async forOneAccount<Result>(task: () => Promise<Result>): Promise<Result | Fault> {
		const result = await attempt(task);
		if (!(result instanceof Fault) || result.code === 'rejected') return result;
		if (result instanceof DatabaseFault || result.code !== 'unavailable') throw result;
		await probe(this.directory);
		return result;
	}

	/** Raises an alert, at most once a day for each headline. */
	async notify(tx: Transaction, headline: string, text: string): Promise<void> {
		await tx.append(NOTICE.make(WATCH, { headline, text }, { key: digestOf(headline, dayOf(tx.now)) }));
	}

	async notifyOfSetback(tx: Transaction, account: string, fault: Fault): Promise<void> {
		await this.notify(
			tx,
			`${this.directory.name} keeps failing for an account`,
			`${safeName(account)} is not contained, and is tried again every quarter of an hour. ${inert(fault.message, MAX_REASON_LENGTH)}.`,
		);
	}
}
