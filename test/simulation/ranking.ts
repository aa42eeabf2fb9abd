/** The priorities and filters of docs/findings.md, for the records of a history alone. */
export const RANKS = ['unknown', 'info', 'low', 'medium', 'high', 'critical'];

const ofFlaw = ({ severity }) => ({ critical: 1, high: 2, low: 4 })[severity] ?? 3;
const ofLeak = (levelOf) => (record) => Math.max(1, levelOf(record) - Number(record.severity === 'critical'));

const LEVELS = {
	credential: ofLeak(({ victim_type }) => (victim_type === 'employee' ? 2 : 3)),
	card: ofLeak(() => 2),
	document: ofLeak(() => 3),
	vulnerability: ofFlaw,
	cve: ofFlaw,
	port: ({ port }) => (port === 3389 ? 2 : 4),
	host: () => 4,
	subdomain: () => 4,
};

export const priorityOf = (kind, record, status = 'new') =>
	`P${status === 'relisted' ? 4 : LEVELS[kind](record)}`;

export function passes({ minSeverity, minPriority = 'P4', roles }, kind, record, status = 'new') {
	const { severity, victim_type: role } = record;
	if (severity && RANKS.indexOf(severity) < RANKS.indexOf(minSeverity)) return false;
	return priorityOf(kind, record, status) <= minPriority && (!roles || !role || roles.includes(role));
}
