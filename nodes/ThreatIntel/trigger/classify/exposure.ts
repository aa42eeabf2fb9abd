import type { Page } from '../../api/envelope';
import { textOf, type JsonRecord } from '../../core/json';
import { LIMITS } from '../../core/limits';

/** By entry, the row that listed it in the scan under way, and on which page. */
export type ScannedEntries = Map<string, string>;

/** The exposure findings that one list has shown, from which it follows which are missing. */
export class Exposure {
	/** The findings that this poll has read, by entry. They have their outlines if Resolved is chosen. */
	readonly listed = new Map<string, JsonRecord | undefined>();
	/** Open entries of findings that are listed under another entry now. */
	readonly replaced = new Set<string>();
	isTooLong: boolean;
	/** Whether a scan has ended in this poll and shown that what `scanned` lacks is not listed. */
	isScanComplete = false;

	constructor(
		public scanned: ScannedEntries | undefined,
		total = 0,
	) {
		this.isTooLong = total > LIMITS.inventory;
	}

	beginScan(): void {
		this.scanned = this.isTooLong ? undefined : new Map();
	}

	/** A scan that another process began cannot count as complete, since its first pages were not seen here. */
	endScan(isComplete: boolean): void {
		this.isScanComplete = isComplete && this.scanned !== undefined;
	}

	notePage({ total, number, records }: Page): void {
		if ((total ?? number * records.length) <= LIMITS.inventory) return;
		this.isTooLong = true;
		this.scanned = undefined;
		this.listed.clear();
	}

	/** Says whether the scan has had this row on another page. Two rows of one finding differ by their ID or address. */
	noteScanned(entry: string, raw: JsonRecord, page: number): boolean {
		const row = `${textOf(raw.id) ?? textOf(raw.ip) ?? ''} on `;
		const earlier = this.scanned?.get(entry);
		this.scanned?.set(entry, row + page);
		return earlier !== undefined && earlier.startsWith(row) && earlier !== row + page;
	}
}
