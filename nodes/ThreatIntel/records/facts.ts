export const SIGNALS = [
	'plaintext',
	'hashed',
	'malware',
	'session',
	'relisted',
	'securityCode',
	'expired',
	'remoteAccess',
	'watchedDomain',
	'watchedKeyword',
] as const;

export type Signal = (typeof SIGNALS)[number];

export const ROLES = ['executive', 'employee', 'customer', 'unknown'] as const;

export type Role = (typeof ROLES)[number];

/** `role` goes by this login alone, and is added by the finding. */
export type Login = { account: string | null; site: string | null; role?: Role };

/** Facts in the same place whatever the record's shape. A kind has only its own, which are null where unknown. */
export type Details = {
	account?: string | null;
	site?: string | null;
	device?: string | null;
	malware?: string | null;
	source?: string | null;
	/** ISO 8601, in UTC. */
	leakedAt?: string | null;
	victimId?: string | null;
	/** Null unless the record holds several. */
	logins?: Login[] | null;
	/** Six digits. */
	bin?: string | null;
	last4?: string | null;
	/** YYYY-MM. */
	expiresOn?: string | null;
	host?: string | null;
	port?: number | null;
	name?: string | null;
	/** Of ransomware. The link is that of the group's post, defanged. */
	victim?: string | null;
	group?: string | null;
	link?: string | null;
};
