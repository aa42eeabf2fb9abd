import { isRecord, type Json, type JsonRecord } from '../../core/json';
import { FIELD_NAMES, LABEL_NAMES, SHOWN_WITHIN_SECRETS } from '../assumed';
import { compact, lastNameOf, meaningOf, type Meaning } from '../names';

export interface MaskRules {
	/** Whether the record comes from a criminal's dump, and not from a scan. */
	isLeak: boolean;
	/** Whether a hash in it is a file's, and not a password's. */
	hashesAreFiles?: boolean;
	/** Further secret fields, by name or dotted path. */
	secretFields?: string[];
}

/** A string or number of a record, with what its place says about it. */
export type VisitLeaf = (leaf: string | number, meaning: Meaning, name: string) => Json;

const SHOWN = new Set([...SHOWN_WITHIN_SECRETS, ...FIELD_NAMES.account]);

export function meaningWithin(rules: MaskRules, outer: Meaning, name: string): Meaning {
	if (rules.secretFields?.some((path) => lastNameOf(path) === compact(name))) return 'secret';
	// A cookie's name and domain tell the analyst what to revoke. All else under a secret's name is secret.
	if (outer === 'secret' && !SHOWN.has(compact(name))) return 'secret';
	const meaning = meaningOf(name);
	if (meaning !== 'hash') return meaning;
	return rules.isLeak && !rules.hashesAreFiles ? 'secret' : 'other';
}

/** Copies a record with each string and number, and each field name, passed through a function. */
export function mapLeaves(
	record: JsonRecord,
	rules: MaskRules,
	visit: VisitLeaf,
	rename = (name: string) => name,
): JsonRecord {
	const namesSecret = (label: Json | undefined) =>
		typeof label === 'string' &&
		/^[\p{L}_ -]{1,40}\d?$/u.test(label) &&
		meaningWithin(rules, 'other', label) === 'secret';

	const copy = (value: Json, meaning: Meaning, name: string, isElement = false): Json => {
		if (typeof value === 'string' || typeof value === 'number') return visit(value, meaning, name);
		if (Array.isArray(value)) {
			// In a list of pairs such as ['password', ...] the second goes by the first.
			const isSecretPair = isElement && value.length === 2 && namesSecret(value[0]);
			return value.map((element, index) =>
				copy(element, isSecretPair && index === 1 ? 'secret' : meaning, name, true),
			);
		}
		if (!isRecord(value)) return value;
		const entries = Object.entries(value);
		// In { name: 'password', value: ... } the value goes by the name beside it.
		const isLabelledSecret = () =>
			entries.some(([field, inner]) => LABEL_NAMES.includes(compact(field)) && namesSecret(inner));
		return Object.fromEntries(
			entries.map(([field, inner]) => {
				const isSecret = compact(field) === 'value' && isLabelledSecret();
				return [
					rename(field),
					copy(inner, isSecret ? 'secret' : meaningWithin(rules, meaning, field), field),
				];
			}),
		);
	};
	return copy(record, 'other', '') as JsonRecord;
}
