import { hash } from 'node:crypto';

/** The low three bits of an entry hold a severity's rank, and the other 61 the digest. */
const RANK_BITS = 7n;
const DIGEST_BITS = 0xffff_ffff_ffff_fff8n;
const ENTRY_BYTES = 8;
const CHECKSUM_LENGTH = 8;
/** Small enough that a merge never stalls the event loop, and large enough that merges are rare. */
const MERGE_AT = 8000;

export const toDigest = (bytes: Buffer): bigint => bytes.readBigUInt64LE() & DIGEST_BITS;

export const toEntry = (digest: bigint, rank: number): bigint => digest | BigInt(rank);

export const splitEntry = (entry: bigint): [digest: bigint, rank: number] => [
	entry & DIGEST_BITS,
	Number(entry & RANK_BITS),
];

export const digestOf = (salt: string, text: string): bigint =>
	toDigest(hash('sha256', salt + text, 'buffer'));

/** A digest as text, for the state's keys and for noticing that a setting has changed. */
export const tagOf = (salt: string, text: string): string => digestOf(salt, text).toString(36);

const checksumOf = (base64: string) => hash('sha256', base64, 'base64').slice(0, CHECKSUM_LENGTH);

export const withChecksum = (base64: string): string => checksumOf(base64) + base64;

export const isIntact = (packed: unknown): boolean =>
	typeof packed === 'string' && packed.startsWith(checksumOf(packed.slice(CHECKSUM_LENGTH)));

export const sizeOf = (packed = ''): number =>
	Buffer.byteLength(packed.slice(CHECKSUM_LENGTH), 'base64') / ENTRY_BYTES;

/**
 * Merges two sorted sets, and keeps the higher rank of a digest that both have. It works on 32-bit halves, since a
 * million BigInts would stall n8n.
 */
function union(first: BigUint64Array, second: BigUint64Array): BigUint64Array {
	const merged = new BigUint64Array(first.length + second.length);
	const halvesOf = ({ buffer, length }: BigUint64Array) => new Uint32Array(buffer, 0, 2 * length);
	const a = halvesOf(first);
	const b = halvesOf(second);
	const out = halvesOf(merged);
	let inA = 0;
	let inB = 0;
	let written = 0;
	for (; inA < a.length && inB < b.length; written += 2) {
		const lowA = a[inA] as number;
		const lowB = b[inB] as number;
		const order = (a[inA + 1] as number) - (b[inB + 1] as number) || (lowA >>> 3) - (lowB >>> 3);
		out[written] = order === 0 ? Math.max(lowA, lowB) : order < 0 ? lowA : lowB;
		out[written + 1] = (order < 0 ? a[inA + 1] : b[inB + 1]) as number;
		if (order <= 0) inA += 2;
		if (order >= 0) inB += 2;
	}
	const rest = inA < a.length ? a.subarray(inA) : b.subarray(inB);
	out.set(rest, written);
	return merged.subarray(0, (written + rest.length) / 2);
}

/** Digests, each with the highest severity rank that it was seen at: one sorted array, searched in place. */
export class SeenSet {
	private entries: BigUint64Array;
	private readonly recent = new Map<bigint, number>();

	constructor(packed = '') {
		this.entries = new BigUint64Array(sizeOf(packed));
		Buffer.from(this.entries.buffer).write(packed.slice(CHECKSUM_LENGTH), 'base64');
	}

	/** -1 for a digest that it lacks. */
	rankOf(digest: bigint): number {
		const recent = this.recent.get(digest);
		if (recent !== undefined) return recent;
		let low = 0;
		let high = this.entries.length;
		while (low < high) {
			const middle = (low + high) >>> 1;
			if ((this.entries[middle] as bigint) < digest) low = middle + 1;
			else high = middle;
		}
		const entry = this.entries[low];
		return entry !== undefined && (entry & DIGEST_BITS) === digest ? Number(entry & RANK_BITS) : -1;
	}

	remember(digest: bigint, rank = 0): void {
		if (rank <= this.rankOf(digest)) return;
		this.recent.set(digest, rank);
		if (this.recent.size >= MERGE_AT) this.merge();
	}

	/** Adds this set to a packed one. That comes back as it is if there is nothing to add. */
	addedTo(packed: string | undefined): string | undefined {
		this.merge();
		if (this.entries.length === 0) return packed;
		const { buffer, byteLength } = union(new SeenSet(packed).entries, this.entries);
		return withChecksum(Buffer.from(buffer, 0, byteLength).toString('base64'));
	}

	private merge(): void {
		if (this.recent.size === 0) return;
		const additions = BigUint64Array.from(this.recent, ([digest, rank]) => toEntry(digest, rank)).sort();
		this.entries = union(this.entries, additions);
		this.recent.clear();
	}
}
