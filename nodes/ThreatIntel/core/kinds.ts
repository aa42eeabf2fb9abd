export const KIND_NAMES = [
	'credential',
	'card',
	'vulnerability',
	'document',
	'cve',
	'host',
	'port',
	'subdomain',
	'ransomware',
] as const;

export type KindName = (typeof KIND_NAMES)[number];

/** A leak cannot be undone, and nor can a ransomware group's post. The other kinds are exposure, which scans find and which can be fixed. */
export const isLeak = (kind: KindName): boolean =>
	kind === 'credential' || kind === 'card' || kind === 'document' || kind === 'ransomware';
