import { createHash } from 'node:crypto';
import { DATASETS, type Dataset } from '../../api/datasets';
import { Fault } from '../../core/fault';
import { isRecord } from '../../core/json';
import { isState, STATE_FORMAT, type Progress, type State } from './schema';
import { withChecksum } from './seenSet';

type Progress1 = {
	baselineFrom?: number;
	/** Zero asked for a full scan. */
	scannedAt: number;
	scan?: { nextPage: number; missing?: number };
	total?: number;
	lastPage?: number;
	frontPage?: number;
};

/** One set held all digests. A baseline's were marked with their target, and are still looked for that way. */
type Format1 = Pick<State, 'salt' | 'service' | 'idFields' | 'hasSucceeded'> & {
	start?: { sources: string[]; isSilent: boolean };
	targets: Record<string, Progress1>;
	seen: string;
};

function isFormat1(value: unknown): value is Format1 {
	if (!isRecord(value) || value.version !== 1) return false;
	const { salt, seen, checksum, targets, start } = value;
	return (
		typeof salt === 'string' &&
		typeof seen === 'string' &&
		checksum === createHash('sha256').update(salt).update(seen, 'latin1').digest('base64').slice(0, 16) &&
		isRecord(targets) &&
		Object.values(targets).every((target) => isRecord(target) && Number.isFinite(target.scannedAt)) &&
		(start === undefined || (isRecord(start) && Array.isArray(start.sources)))
	);
}

function progressOf({ baselineFrom, scannedAt, scan, ...bookmarks }: Progress1, now: number): Progress {
	return {
		...bookmarks,
		// `emitSince` silences no more than either baseline of format 1 did.
		mode: baselineFrom === undefined ? 'watching' : 'emitSince',
		since: baselineFrom ?? now,
		scannedAt: scannedAt || undefined,
		scan: scan && {
			startedAt: scannedAt || now,
			nextPage: scan.nextPage,
			missing: scan.missing,
			isExempt: true,
		},
		owesScan: scannedAt === 0 || undefined,
	};
}

function fromFormat1(
	{ salt, service, idFields, hasSucceeded, start, targets, seen }: Format1,
	now: number,
): State {
	const kinds = new Set(Object.keys(targets).map((name) => name.split(':')[0]));
	const met = Object.values<Dataset>(DATASETS).filter(
		({ kind, source }) => kinds.has(kind) && !start?.sources.includes(source),
	);
	return {
		version: STATE_FORMAT,
		revision: 0,
		salt,
		service,
		idFields,
		hasSucceeded,
		identity: 'rowId',
		datasets: Object.fromEntries(met.map(({ kind, source }) => [`${kind} ${source}`, 'met'])),
		isRestart: start?.isSilent,
		targets: Object.fromEntries(
			Object.entries(targets).map(([name, target]) => [name, { progress: progressOf(target, now) }]),
		),
		seen: withChecksum(seen),
	};
}

/** A stored state of any released format in today's, or undefined if it is damaged. */
export function migrate(stored: unknown, now: number): State | undefined {
	// Through JSON, since n8n hands out proxies that watch for changes.
	const plain: unknown = JSON.parse(JSON.stringify(stored));
	if (isRecord(plain) && Number(plain.version) > STATE_FORMAT) {
		throw new Fault(
			'input',
			"The trigger's saved state was written by a later release of this package",
			'Install that release or a newer one again. The state is left as it is, so nothing will be lost or repeated.',
		);
	}
	const state = isFormat1(plain) ? fromFormat1(plain, now) : plain;
	return isState(state) ? state : undefined;
}
