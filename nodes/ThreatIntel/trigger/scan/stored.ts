import { createHash } from 'node:crypto';
import type { Source } from '../../api/datasets';
import { isRecord } from '../../core/json';
import type { Progress } from './types';

export const STATE_VERSION = 1;

/** The state as n8n stores it. Every later release must open it, so a change needs a version and a migration. */
export type StoredState = {
	version: typeof STATE_VERSION;
	/** New with every change. */
	revision: string;
	salt: string;
	/** A digest of the base URL. */
	service: string;
	/** By kind, a digest of the ID fields that the user named. */
	idFields: Record<string, string>;
	hasSucceeded: boolean;
	/** Until every source has been looked up once: their targets are first ones, not added later. */
	start?: { sources: Source[]; isSilent: boolean };
	/** By kind and digest. */
	targets: Record<string, Progress>;
	seen: string;
	checksum: string;
};

export const checksumOf = (salt: string, seen: string): string =>
	createHash('sha256').update(salt).update(seen, 'latin1').digest('base64').slice(0, 16);

const isPage = (value: unknown) => Number.isInteger(value) && Number(value) >= 1;
const isAbsentOr = (isValid: (value: unknown) => boolean, ...values: unknown[]) =>
	values.every((value) => value === undefined || isValid(value));

function isProgress(value: unknown): boolean {
	if (!isRecord(value)) return false;
	const isScan = (scan: unknown) =>
		isRecord(scan) && isPage(scan.nextPage) && isAbsentOr(Number.isFinite, scan.missing);
	return (
		Number.isFinite(value.scannedAt) &&
		isAbsentOr(Number.isFinite, value.baselineFrom, value.total) &&
		isAbsentOr(isPage, value.lastPage, value.frontPage) &&
		isAbsentOr(isScan, value.scan)
	);
}

export function isStoredState(value: unknown): value is StoredState {
	if (!isRecord(value) || value.version !== STATE_VERSION) return false;
	const { revision, salt, service, idFields, start, targets, seen, checksum } = value;
	return (
		typeof revision === 'string' &&
		typeof service === 'string' &&
		isRecord(idFields) &&
		isAbsentOr((inner) => isRecord(inner) && Array.isArray(inner.sources), start) &&
		isRecord(targets) &&
		Object.values(targets).every(isProgress) &&
		typeof salt === 'string' &&
		typeof seen === 'string' &&
		checksum === checksumOf(salt, seen)
	);
}
