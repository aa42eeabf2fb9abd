import { hasClearSecret } from './records';

/** The priorities and filters of docs/findings.md, for the records of a history alone. */
export const RANKS = ['unknown', 'info', 'low', 'medium', 'high', 'critical'];

const hasMalware = ({ source = '', malware_family }) => /stealer/i.test(source) || !!malware_family;

function ofLogin(record) {
	const isStolen = hasMalware(record) || !!record.cookies;
	const isUsable = isStolen || hasClearSecret(record);
	if (record.victim_type === 'employee') return isStolen ? 1 : isUsable ? 2 : 3;
	return record.victim_type === 'customer' && !isUsable ? 4 : 3;
}

const LEAKS = { credential: ofLogin, card: ({ cvv }) => (cvv ? 1 : 2), document: () => 3 };

const ofFlaw = ({ severity }) => ({ critical: 1, high: 2, low: 4 })[severity] ?? 3;

const EXPOSURE = {
	vulnerability: ofFlaw,
	cve: ofFlaw,
	port: ({ port }) => (port === 3389 ? 2 : 4),
	host: () => 4,
	subdomain: () => 4,
};

export function priorityOf(kind, record, status = 'new') {
	if (status === 'relisted') return 'P4';
	return `P${EXPOSURE[kind]?.(record) ?? Math.max(1, LEAKS[kind](record) - Number(record.severity === 'critical'))}`;
}

export function passes({ minSeverity, minPriority = 'P4', roles }, kind, record, status = 'new') {
	const { severity, victim_type: role } = record;
	if (severity && RANKS.indexOf(severity) < RANKS.indexOf(minSeverity)) return false;
	return priorityOf(kind, record, status) <= minPriority && (!roles || !role || roles.includes(role));
}

/** The measures in which an edit can make a leak worse: its priority apart from its severity, and three signals. */
export function gravityOf(kind, record) {
	if (!LEAKS[kind]) return [];
	return [-LEAKS[kind](record), Number(!!record.cookies), Number(hasMalware(record)), Number(!!record.cvv)];
}
