import type { JsonRecord } from '../core/json';
import type { KindName } from '../core/kinds';

/** The facts of `details`, each of which a user can point at a field. */
export const DETAIL_NAMES = [
	'account',
	'site',
	'device',
	'malware',
	'source',
	'leakedAt',
	'victimId',
	'logins',
	'bin',
	'last4',
	'expiresOn',
	'host',
	'port',
	'name',
	'victim',
	'group',
	'link',
] as const;

export type DetailName = (typeof DETAIL_NAMES)[number];

/** What a user says about one kind where the live service differs from our assumptions. */
export interface Overrides extends Partial<Record<DetailName, string>> {
	id?: string[];
	subject?: string;
	role?: string;
	time?: string;
	severity?: string;
	/** Where a credential's password is, for signals, fingerprints and telling old news. */
	password?: string;
	secrets?: string[];
	shown?: string[];
	query?: JsonRecord;
}

export type FieldOverrides = Partial<Record<KindName, Overrides>>;
