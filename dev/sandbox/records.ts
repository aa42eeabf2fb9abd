import { generators, type RecordKind } from './generators';
import type { Fields } from './http';
import { Random } from './random';
import type { Settings } from './settings';
import { sameText } from './watchlists';

export interface StoredRecord {
	fields: Fields;
	/** Its place in the shuffled order, fixed for life so that other records don't move it. */
	shuffleRank: number;
	/** The target it was added for, which ties a credential of any shape to an address. */
	target: string;
}

/** Fields that replace the generated ones. One set to `undefined` is left out of replies. */
export type Overrides = Fields | ((index: number) => Fields);

/** A credential added for an address belongs to that address's domain. */
const listName = (target: string) => target.slice(target.indexOf('@') + 1).toLowerCase();

/** The leak and exposure records, by kind and target, in the order they were added. */
export class Records {
	private readonly lists = new Map<RecordKind, Map<string, StoredRecord[]>>();
	private readonly views = new Map<string, StoredRecord[]>();
	private readonly random: Random;
	private readonly rowCounts = new Map<string, number>();
	private lastSerial = 0;

	constructor(
		seed: number,
		private readonly domainIdOf: (domain: string) => number,
		private readonly settings: Settings,
	) {
		this.random = new Random(seed);
	}

	add(kind: RecordKind, target: string, overrides: Fields = {}): Fields {
		return this.addMany(kind, target, 1, overrides)[0] as Fields;
	}

	addMany(kind: RecordKind, target: string, count: number, overrides: Overrides = {}): Fields[] {
		const domainId = this.domainIdOf(listName(target));
		const createdAt = new Date().toISOString();
		const records = Array.from({ length: count }, (_, index) => {
			const fields = generators[kind]({
				serial: ++this.lastSerial,
				target,
				domainId,
				createdAt,
				random: this.random,
			});
			return Object.assign(
				fields,
				this.nextRowId(kind, target, fields),
				typeof overrides === 'function' ? overrides(index) : overrides,
			);
		});
		return this.addRaw(kind, target, records);
	}

	/** Serves exactly these objects. The same one may be added for several targets. */
	addRaw(kind: RecordKind, target: string, records: Fields[]): Fields[] {
		const list = this.stored(kind, target);
		for (const fields of records) list.push({ fields, target, shuffleRank: this.random.below(2 ** 32) });
		this.views.clear();
		return records;
	}

	/** Gives a list's rows new IDs, as a rescan or a re-index does. `changes` go to each, such as a new `created_at`. */
	renumber(kind: RecordKind, target: string, changes: Fields = {}): void {
		for (const fields of this.list(kind, target)) {
			this.lastSerial++;
			Object.assign(fields, this.nextRowId(kind, target, fields), changes);
		}
		this.views.clear();
	}

	/** A run of `count` records from anywhere in a list. */
	sample(list: StoredRecord[], count: number): Fields[] {
		if (count <= 0) return [];
		const start = this.random.below(list.length);
		return [...list.slice(start, start + count), ...list.slice(0, count)]
			.slice(0, count)
			.map(({ fields }) => fields);
	}

	/** Oldest first. */
	list(kind: RecordKind, target: string): Fields[] {
		return this.stored(kind, target).map(({ fields }) => fields);
	}

	/** Takes an object that `add`, `addMany`, `addRaw` or `list` returned, as does `remove`. */
	alter(record: Fields, changes: Fields): void {
		Object.assign(record, changes);
		this.views.clear();
	}

	remove(records: Fields | Fields[]): void {
		const removed = new Set([records].flat());
		for (const byTarget of this.lists.values()) {
			for (const [target, list] of byTarget) {
				byTarget.set(
					target,
					list.filter(({ fields }) => !removed.has(fields)),
				);
			}
		}
		this.views.clear();
	}

	stored(kind: RecordKind, target: string): StoredRecord[] {
		const byTarget = this.lists.get(kind) ?? new Map<string, StoredRecord[]>();
		const list = byTarget.get(listName(target)) ?? [];
		this.lists.set(kind, byTarget.set(listName(target), list));
		return list;
	}

	storedForAllTargets(kind: RecordKind): StoredRecord[] {
		return [...(this.lists.get(kind)?.values() ?? [])].flat();
	}

	credentialsOf(email: string): StoredRecord[] {
		return this.storedForAllTargets('credential').filter(
			({ fields, target }) => sameText(target, email) || sameText(fields.email, email),
		);
	}

	/** Keeps a filtered or sorted list until a record changes, so that a page costs only its own size. */
	view(key: string, build: () => StoredRecord[]): StoredRecord[] {
		const view = this.views.get(key) ?? build();
		this.views.set(key, view);
		return view;
	}

	private nextRowId(kind: RecordKind, target: string, fields: Fields): Fields {
		const list = `${kind} ${listName(target)}`;
		const count = (this.rowCounts.get(list) ?? 0) + 1;
		this.rowCounts.set(list, count);
		const id = this.settings.idsRestartPerTarget ? count : this.lastSerial;
		if ('cardid' in fields) return { cardid: `card-${id}` };
		return 'id' in fields ? { id } : {};
	}
}
