/** The part of Node.js 22's module that the cases package may use. The types of Node.js 20 lack it. */
declare module 'node:sqlite' {
	export type SQLInputValue = null | number | bigint | string | Uint8Array;
	export type SQLOutputValue = null | number | bigint | string | Uint8Array;

	export interface StatementSync {
		all(...values: SQLInputValue[]): Array<Record<string, SQLOutputValue>>;
		get(...values: SQLInputValue[]): Record<string, SQLOutputValue> | undefined;
		iterate(...values: SQLInputValue[]): IterableIterator<Record<string, SQLOutputValue>>;
		run(...values: SQLInputValue[]): { changes: number | bigint; lastInsertRowid: number | bigint };
		/** Empty for a statement that gives no rows. */
		columns(): Array<{ name: string }>;
	}

	/** Copies a database on a thread of its own, `rate` pages at a time. */
	export function backup(source: DatabaseSync, path: string, options?: { rate?: number }): Promise<number>;

	export class DatabaseSync {
		/** `timeout` is how many milliseconds a statement waits for a lock. */
		constructor(path: string, options?: { readOnly?: boolean; timeout?: number });
		readonly isTransaction: boolean;
		exec(sql: string): void;
		prepare(sql: string): StatementSync;
		close(): void;
	}
}
