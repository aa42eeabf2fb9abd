import { hash, randomBytes } from 'node:crypto';

/** A key that is the same whenever its parts are. */
export const digestOf = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 32);

export const randomKey = (): string => randomBytes(16).toString('hex');
