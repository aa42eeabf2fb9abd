import { countOf, type JsonRecord } from '../core/json';
import { detailFieldsOf } from './details';
import type { Fields } from './read/fields';
import { names } from './read/names';
import type { RecordFacts } from './recordFacts';
import { exposureParts, ownIdFieldsOf } from './ids';
import { SEVERITY } from './read/fieldNames';

/** `open|filtered` means that the scanner could not tell, and so stays a finding. */
export const isClosedPort = (fields: Fields): boolean =>
	/^(?:closed|filtered)(?:\|filtered)?$/i.test(fields.own(['status', 'state'])?.text ?? '');

const REMOTE_SERVICE =
	/rdp|ms-wbt|remote.?desktop|smb|microsoft-ds|netbios-ssn|vnc|telnet|sql|maria|postgres|oracle|mongo|redis|elastic|cassandra|couch|memcache|db2/i;
/** Telnet, SMB, RDP, VNC and the usual databases. */
const REMOTE_PORTS = [
	23, 139, 445, 3389, 5900, 5901, 5902, 5903, 1433, 1521, 3306, 5432, 5984, 6379, 9042, 9200, 11_211, 27_017,
];

export function isRemoteAccess({ raw, overrides }: RecordFacts): boolean {
	if (isClosedPort(raw)) return false;
	const { port } = detailFieldsOf('port', raw, overrides);
	return (
		REMOTE_SERVICE.test(raw.own(['service'])?.text ?? '') || REMOTE_PORTS.includes(countOf(port?.text) ?? 0)
	);
}

const OUTLINED = names('type protocol service cveid score');
const MAX_DESCRIPTION_LENGTH = 200;

/** The few fields from which a finding can be named, ranked and grouped again once its record is gone. */
export function outlineOf(facts: RecordFacts): JsonRecord {
	const { kind, masked, overrides, domain } = facts;
	const isNamed = kind === 'cve' ? ownIdFieldsOf(facts).length > 0 : exposureParts(facts);
	if (!isNamed) return masked.record;
	const outline: JsonRecord = {};
	const paths = [
		overrides.subject,
		overrides.host,
		overrides.port,
		overrides.name,
		overrides.severity,
		...(overrides.id ?? []),
	];
	const kept = [
		...paths.map((path) => (path ? masked.at(path) : undefined)),
		...[...OUTLINED, ...SEVERITY].map((name) => masked.own([name])),
		kind === 'cve' ? masked.own(['id']) : undefined,
		domain === undefined ? masked.own(['domainid']) : undefined,
	];
	// Under its own name, a nested field is found at the top.
	for (const field of Object.values(detailFieldsOf(kind, masked, {}))) {
		if (field) outline[field.path.split('.').at(-1) ?? ''] = field.text;
	}
	for (const field of kept) if (field) outline[field.path] = field.text;
	const description = kind === 'cve' ? masked.text('description') : undefined;
	return description ? { ...outline, description: description.slice(0, MAX_DESCRIPTION_LENGTH) } : outline;
}
