import type { Json } from '../../../core/json';
import { detailFieldsOf } from '../details';
import { hexId } from '../hexId';
import { allowListMasks } from '../mask/policies';
import { DETAIL_NAMES } from '../overrides';
import type { Contents } from '../reader/contents';
import { createReader } from '../reader/reader';
import { fieldOf } from '../reader/reading';
import { readTime } from '../reader/times';
import type { Identity, RecordFacts } from '../recordFacts';
import { subjectKeyOf } from '../subject';
import { BY_ROW_ID, identityOf } from '../v1';
import { leakKey, leakParts, ownIdsOf } from './leaks';
import { IDENTITY_TERMS } from './terms';

const KEY_READER = createReader(IDENTITY_TERMS);

/** The overrides that decide which records are the same. */
const IDENTIFYING_OVERRIDES = [...DETAIL_NAMES, 'subject', 'role', 'password'] as const;

/** A credential or a card as its key reads it. */
export const keyContentsOf = (facts: RecordFacts): Contents | undefined =>
	facts.kind === 'credential' || facts.kind === 'card' ? facts.leakOf(KEY_READER).contents : undefined;

/** What a scan found, whatever its row ID. Undefined for a record that does not say. */
export function exposureParts({ kind, masked, overrides, domain }: RecordFacts): Json[] | undefined {
	const { host, port, name } = detailFieldsOf(kind, masked, overrides);
	if (!host || (kind === 'vulnerability' && !name) || (kind === 'port' && !port)) return undefined;
	const own = (field: string) => masked.own([field])?.text;
	const rest = { vulnerability: [name?.text, own('type')], port: [own('protocol')] }[kind as string] ?? [];
	const parts = [domain ?? own('domainid'), host.text.replace(/\.$/, ''), port?.text, ...rest];
	return [kind, ...parts.map((part = '') => part.toLowerCase())];
}

/** Of all kinds but credentials and cards. They are made from masked values, so they serve as key and as ID. */
function partsOf(facts: RecordFacts): Json[] {
	const { kind, masked, domain } = facts;
	const byRowId = () => [kind, BY_ROW_ID.findingIdOf(facts)];
	if (kind === 'cve') return byRowId();
	if (kind === 'document') return [...byRowId(), identityOf(kind, masked) ?? null];
	// A row's ID is the last resort, and may repeat across domains.
	return exposureParts(facts) ?? [...byRowId(), domain ?? masked.own(['domainid'])?.text ?? ''];
}

function findingIdOf(facts: RecordFacts): string {
	const contents = keyContentsOf(facts);
	if (!contents) return hexId(...partsOf(facts));
	const leak = facts.leakOf();
	const parts = leakParts(facts.kind, contents, (find) => leak.show(find));
	// Without an ID or a name that may be shown, the time keeps strangers off one ticket.
	const isAnonymous = ownIdsOf(contents.reading).length === 0 && subjectKeyOf(facts) === undefined;
	return hexId(...parts, isAnonymous ? (readTime(facts.timeField?.text ?? '') ?? null) : null);
}

/** Version 2 goes by what a record says. */
export const BY_CONTENT: Identity = {
	name: 'content',
	generation: 2,
	namesDomain: true,
	countsClosedPorts: false,
	showsUnknownFields: false,
	masksOf: allowListMasks,
	keyOf(facts) {
		const contents = keyContentsOf(facts);
		return contents ? leakKey(facts.kind, contents) : JSON.stringify(partsOf(facts));
	},
	findingIdOf,
	subjectKeyOf,
	idFieldsOf(facts) {
		const reading = keyContentsOf(facts)?.reading;
		return reading ? ownIdsOf(reading).flatMap((find) => fieldOf(find) ?? []) : BY_ROW_ID.idFieldsOf(facts);
	},
	pathsIn: (overrides) => [
		...(overrides.id ?? []),
		...IDENTIFYING_OVERRIDES.flatMap((name) => (overrides[name] ? `${name} ${overrides[name]}` : [])),
	],
};
