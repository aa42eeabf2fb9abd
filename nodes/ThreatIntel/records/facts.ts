import type { Details as ReleasedDetails } from './details';

export const SIGNALS = [
	'plaintext',
	'hashed',
	'malware',
	'session',
	'relisted',
	'securityCode',
	'expired',
	'remoteAccess',
] as const;

export type Signal = (typeof SIGNALS)[number];

export const ROLES = ['executive', 'employee', 'customer', 'unknown'] as const;

export type Role = (typeof ROLES)[number];

/** `role` goes by this login alone, and is added by the finding. */
export type Login = { account: string | null; site: string | null; role?: Role };

export type Details = Omit<ReleasedDetails, 'logins'> & { logins?: Login[] | null };
