import type { ParsedRecord } from '../../records/record';
import type { Memory, State } from '../state/schema';
import { digestOf, SeenSet, splitEntry, toDigest, toEntry } from '../state/seenSet';
import type { Member } from './enrol';
import type { Plan } from './types';

/** A stored memory, unpacked when it is first needed, and what this poll would add to it. */
export class Layer {
	readonly added = { seen: new SeenSet(), claims: new SeenSet() };
	private readonly unpacked: Partial<Record<keyof Memory, SeenSet>> = {};

	constructor(private readonly stored: Memory) {}

	rankIn(set: keyof Memory, digest: bigint): number {
		return this.stored[set] ? (this.unpacked[set] ??= new SeenSet(this.stored[set])).rankOf(digest) : -1;
	}

	learn(digest: bigint, rank: number, claims: bigint[]): void {
		this.added.seen.remember(digest, rank);
		for (const claim of claims) if (!this.knows(claim)) this.added.claims.remember(...splitEntry(claim));
	}

	knows(claim: bigint): boolean {
		const [digest, rank] = splitEntry(claim);
		return this.rankIn('claims', digest) >= rank;
	}

	get sealed(): Pick<Memory, 'seen' | 'claims'> {
		const { added, stored } = this;
		return { seen: added.seen.addedTo(stored.seen), claims: added.claims.addedTo(stored.claims) };
	}
}

export interface Recollection {
	/** Under these the target and all targets know the record. */
	ownDigest: bigint;
	sharedDigest: bigint;
	/** The highest severity rank at which it was seen, or -1. */
	rank: number;
	/** Whether this target's baseline has seen it. */
	isOwn: boolean;
}

/** What one target knows of records: those that its baseline silenced, and those that any target has settled. */
export class TargetMemory {
	readonly own: Layer;
	/** Format 1 kept a baseline's digests among the shared ones, marked with this. */
	private readonly baselineMark: bigint;
	/** Row IDs of exposure can start at 1 for each domain, so their digests are marked with it. */
	private readonly domainMark: bigint;

	constructor(
		private readonly member: Member,
		readonly shared: Layer,
		private readonly state: State,
		private readonly plan: Plan,
	) {
		const { target, stored } = member;
		this.own = new Layer(stored);
		this.baselineMark = digestOf(state.salt, `baseline of ${target.key}`);
		this.domainMark = stored.domain && target.kind !== 'cve' ? digestOf(state.salt, stored.domain) : 0n;
	}

	recall(record: ParsedRecord): Recollection {
		const { salt, identity, retiredIdentity } = this.state;
		const { own, shared, member } = this;
		const ownDigest = digestOf(salt, record.key);
		const sharedDigest = identity === 'rowId' ? ownDigest ^ this.domainMark : ownDigest;
		const ownRank = Math.max(own.rankIn('seen', ownDigest), own.added.seen.rankOf(ownDigest));
		let rank = Math.max(
			ownRank,
			shared.added.seen.rankOf(sharedDigest),
			this.sharedRank('seen', ownDigest, identity),
		);

		if (retiredIdentity && member.stored.progress.relearns) {
			const digest =
				retiredIdentity === identity ? ownDigest : digestOf(salt, member.target.rowKeyOf(record.raw.record));
			rank = Math.max(
				rank,
				own.rankIn('retired', digest),
				this.sharedRank('retired', digest, retiredIdentity),
			);
		}
		return { ownDigest, sharedDigest, rank, isOwn: ownRank >= 0 };
	}

	/** Each is a digest plus a rank, which is 1 if malware stole it: that is news to whoever knew it from a list. */
	claimsOf(record: ParsedRecord): bigint[] {
		const { policy, keyedHash } = this.plan;
		if (!policy.hasStatuses) return [];
		const { keys, isFromMalware } = record.claims;
		return keys.map((key) => toEntry(toDigest(keyedHash(this.state.salt + key)), isFromMalware ? 1 : 0));
	}

	/** By earlier polls alone, so that two new rows of one login cannot make old news of each other. */
	knows(claim: bigint): boolean {
		return this.own.knows(claim) || this.shared.knows(claim);
	}

	private sharedRank(set: keyof Memory, digest: bigint, identity: State['identity']): number {
		const rank = this.shared.rankIn(set, digest);
		if (identity !== 'rowId') return rank;
		return Math.max(
			rank,
			this.shared.rankIn(set, digest ^ this.domainMark),
			this.shared.rankIn(set, digest ^ this.baselineMark),
		);
	}
}
