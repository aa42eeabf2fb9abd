/** PostgreSQL refuses text with a NUL. Neither database is given one, so that both hold the same. */
export const withoutNul = (values: readonly unknown[]): unknown[] =>
	values.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '') : value));
