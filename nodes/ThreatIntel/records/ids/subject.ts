import { oneLine } from '../../core/text';
import { MASK } from '../../core/span';
import type { KindName } from '../../core/kinds';

const MAX_KEY_LENGTH = 2000;

/** Subjects of one type and name are the same subject, whichever kind of finding names them. */
export const SUBJECT_TYPES = {
	credential: 'person',
	card: 'card',
	document: 'document',
	cve: 'cve',
	vulnerability: 'host',
	host: 'host',
	port: 'host',
	subdomain: 'host',
} as const;

interface Subject {
	kind: KindName;
	subjectName?: string;
	expiresAt?: number;
}

/** What `subject.id` is made from. Undefined where the subject has no name that may be shown. */
export function subjectKeyOf(subject: Subject): string | undefined {
	const { kind, subjectName } = subject;
	// A login that is also the password is masked, and is no name.
	if (!subjectName || (subjectName === MASK && kind === 'credential')) return undefined;
	const name = oneLine(subjectName, MAX_KEY_LENGTH);
	// Many cards share their first six and last four digits.
	if (kind === 'card') return `${name} ${subject.expiresAt || ''}`;
	const dropsDot = SUBJECT_TYPES[kind] === 'host';
	return (dropsDot ? name.replace(/\.$/, '') : name).toLowerCase();
}
