import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import type { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import type { TenantAccess } from '../database/credential';
import type { Database } from '../database/schema';
import type { DeliveryRow } from '../database/tables/deliveries';
import type { EntryRow } from '../database/tables/log';
import type { NameRow } from '../database/tables/names';
import type { Store } from '../store/store';
import type { Transaction } from '../store/transaction';
import type { CaseFilter } from '../work/filter';
import type { Outcome } from './entries';
import type { Ending } from './execution';

/** One value of the Case Trigger's On. To add one, give it a row in `sources.ts`. */
export interface Source {
	choice: Omit<INodePropertyOptions, 'value'>;
	/** Its own parameters, which show only for it. */
	fields: INodeProperties[];
	/** Whether its Name gets a row in `work` for each case that changes and passes the filters. */
	followsCases?: boolean;
	/** Whether an item waits until the earlier ones of its case have been delivered or skipped. */
	keepsOrder?: boolean;
	/** A hint for a built-in operation goes out one at a time, is never parked, and stays out of the history. */
	isHint?: boolean;
	/** The least time between two executions. */
	pauseMs?: number;
	/** Reads its parameters as the workflow is published. A refusal fails the publishing. */
	open(setup: SourceSetup): Feed;
}

export interface SourceSetup {
	parameters: Parameters;
	name: string;
	filter: CaseFilter;
	/** What this workflow has caused must give no item. */
	workflowId: string;
	timeZone: string;
}

/** A source with its settings, for as long as its trigger is published. */
export interface Feed {
	/** For items that come from entries. */
	entries?: EntryReader;
	/**
	 * For all other items. It is called about every second, and must only read while there is nothing new. It queues
	 * with `queueDeliveries`, a few hundred at most, and gives true to be called again at once.
	 */
	collect?(store: Store, name: NameRow): Promise<boolean>;
	/** Made afresh for each attempt, and given `eventId` and `attempt`. Undefined drops one that is no longer wanted. */
	toItem(store: Store, delivery: DeliveryRow): Promise<JsonRecord | undefined>;
	/** Runs in the transaction that deletes a delivered item's row. A skipped item's row just goes. */
	onDelivered?(
		tx: Transaction,
		delivery: DeliveryRow,
		outcome: Extract<Outcome, 'done' | 'handedOver'>,
	): Promise<void>;
	/** Called about every second, also while the database fails. What it sends is not queued. */
	sendWithoutDatabase?(access: TenantAccess, send: (item: JsonRecord) => Promise<Ending>): void;
	/** A test run's made-up item, under example.com and with `SAMPLE_CASE_ID`. */
	sample(): JsonRecord;
}

export interface EntryReader {
	types: string[];
	/** How far back a new Name starts. Without it, it starts from now. */
	lookBackMs?: number;
	/** Is given each entry of those types once, in order, in the transaction that queues the result. */
	toDeliveries(db: Database, entries: EntryRow[], name: NameRow): Promise<NewDelivery[]>;
}

export interface NewDelivery extends Pick<DeliveryRow, 'eventId' | 'caseId' | 'priority' | 'label'> {
	/** Keep it small: a reference, and not a copy of the case. */
	data: object;
	/** It does not go out before then, which is at most half an hour away. */
	notBefore?: number;
}
