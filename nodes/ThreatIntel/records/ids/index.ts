import { hexId } from '../../core/hexId';
import { usualSpellingOf } from '../../core/hosts';
import type { Json } from '../../core/json';
import { detailFieldsOf } from '../details';
import { DETAIL_NAMES, type Overrides } from '../overrides';
import { idFieldsOf } from '../read/fieldNames';
import type { Field } from '../read/fields';
import { fieldOf } from '../read/find';
import { readTime } from '../read/times';
import type { RecordFacts } from '../recordFacts';
import { victimParts } from '../victim';
import { leakKey, leakParts, ownIdsOf } from './leaks';
import { identityOf, rowIdOf } from './row';
import { isNamed } from './subject';

/*
 * What makes two records the same. States hold digests of these keys and tickets hold these IDs, so a record whose
 * result changes comes once more. test/findings/released-ids.test.ts guards those that were read rightly.
 */

/** The overrides that decide which records are the same. */
const IDENTIFYING_OVERRIDES = [...DETAIL_NAMES, 'subject', 'role', 'password'] as const;

/** What a scan found, whatever its row ID. Undefined for a record that does not say. */
export function exposureParts(
	{ kind, masked, overrides, domain }: RecordFacts,
	spell = usualSpellingOf,
): Json[] | undefined {
	const { host, port, name } = detailFieldsOf(kind, masked, overrides);
	if (!host || (kind === 'vulnerability' && !name) || (kind === 'port' && !port)) return undefined;
	const own = (field: string) => masked.own([field])?.text;
	const rest = { vulnerability: [name?.text, own('type')], port: [own('protocol')] }[kind as string] ?? [];
	const parts = [domain ?? own('domainid'), spell(host.text), port?.text, ...rest];
	return [kind, ...parts.map((part = '') => part.toLowerCase())];
}

/** Of all kinds but credentials and cards. They are made from masked values, so they serve as key and as ID. */
function partsOf(facts: RecordFacts): Json[] {
	const { kind, masked, domain } = facts;
	const byRowId = () => [kind, rowIdOf(facts)];
	if (kind === 'cve') return byRowId();
	if (facts.victim) return [kind, victimParts(facts.victim) ?? rowIdOf(facts)];
	if (kind === 'document') return [...byRowId(), identityOf(kind, masked) ?? null];
	// A row's ID is the last resort, and may repeat across domains.
	return exposureParts(facts) ?? [...byRowId(), domain ?? masked.own(['domainid'])?.text ?? ''];
}

export function findingIdOf(facts: RecordFacts): string {
	const { leak } = facts;
	if (!leak) return hexId(...partsOf(facts));
	const { contents } = leak;
	const parts = leakParts(facts.kind, contents, (find) => leak.show(find));
	// Without an ID or a name that may be shown, the time keeps strangers off one ticket.
	const isAnonymous = ownIdsOf(contents.reading).length === 0 && !isNamed(facts);
	return hexId(...parts, isAnonymous ? (readTime(facts.foundField?.text ?? '') ?? null) : null);
}

export function keyOf(facts: RecordFacts): string {
	const contents = facts.leak?.contents;
	return contents ? leakKey(facts.kind, contents) : JSON.stringify(partsOf(facts));
}

/** The fields that hold the record's own ID: all of them, or none. */
export function ownIdFieldsOf(facts: RecordFacts): Field[] {
	const reading = facts.leak?.contents.reading;
	if (!reading) return idFieldsOf(facts.kind, facts.raw, facts.overrides.id);
	return ownIdsOf(reading).flatMap((find) => fieldOf(find) ?? []);
}

/** A change of these overrides gives a kind's records other keys. */
export const identifyingPathsIn = (overrides: Overrides): string[] => [
	...(overrides.id ?? []),
	...IDENTIFYING_OVERRIDES.flatMap((name) => (overrides[name] ? `${name} ${overrides[name]}` : [])),
];
