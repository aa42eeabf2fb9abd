import type { JsonRecord } from '../core/json';
import type { MaskRules } from './identity/mask/meanings';
import { denyListMasks, firstReleaseMask } from './identity/mask/policies';
import type { FieldOverrides, Overrides } from './identity/overrides';
import { Contents } from './identity/reader/contents';
import { leavesOf } from './identity/reader/leaves';
import { Reading } from './identity/reader/reading';
import { shorten } from './identity/shorten';
import { meaningWithin } from './identity/v1/secrets';
import { CARD_READER } from './reader';
import type { FindingRules } from './rules';

/* Masking for records that are no findings, and may hold records of any kind. */

export type { MaskRules };

export const isSecretName = (name: string, rules: MaskRules = { isLeak: true }): boolean =>
	meaningWithin(rules, 'other', name) === 'secret';

const contentsOf = (record: JsonRecord, overrides: Overrides = {}) =>
	new Contents(record, new Reading(leavesOf(record), CARD_READER, overrides));

/** Hides what looks secret, at any depth. */
export const maskRecord = (record: JsonRecord, rules: MaskRules): JsonRecord =>
	(rules.isLeak ? denyListMasks(contentsOf(record), rules).forIds : firstReleaseMask(record, rules)).apply();

export const secretFieldsOf = (overrides: FieldOverrides): string[] =>
	Object.values(overrides).flatMap(({ secrets = [] } = {}) => secrets);

export function maskVictim(
	whole: JsonRecord,
	{ identity }: FindingRules,
	overrides: FieldOverrides,
): JsonRecord {
	const { credential = {}, card = {} } = overrides;
	const shownFields = [...(credential.shown ?? []), ...(card.shown ?? [])];
	const secretFields = [...secretFieldsOf(overrides), ...(credential.password ? [credential.password] : [])];
	const record = shorten(whole);
	const { shown } = identity.masksOf(contentsOf(record, credential), {
		isLeak: true,
		secretFields,
		shownFields,
	});
	return record === whole ? shown.apply() : { ...shown.apply(), shortened: true };
}
