import type { JsonRecord } from '../../core/json';
import type { MaskRules } from './meanings';
import { maskByAllowList, maskByNames } from './policies';
import type { FieldOverrides } from '../overrides';
import { Contents } from '../read/contents';
import { leavesOf } from '../read/leaves';
import { Reading } from '../read/reading';
import { shorten } from '../read/shorten';
import { CARD_VOCABULARY } from '../read/vocabulary';
import { meaningWithin } from './secretNames';

/* Masking for records that are no findings, and may hold records of any kind. */

export type { MaskRules };

export const isSecretName = (name: string, rules: MaskRules = { isLeak: true }): boolean =>
	meaningWithin(rules, 'other', name) === 'secret';

/** Hides what is named or written as a secret, at any depth. */
export const maskRecord = (record: JsonRecord, rules: MaskRules): JsonRecord =>
	maskByNames(record, rules).apply();

export const secretFieldsOf = (overrides: FieldOverrides): string[] =>
	Object.values(overrides).flatMap(({ secrets = [] } = {}) => secrets);

export function maskVictim(whole: JsonRecord, overrides: FieldOverrides): JsonRecord {
	const { credential = {}, card = {} } = overrides;
	const shownFields = [...(credential.shown ?? []), ...(card.shown ?? [])];
	const secretFields = [...secretFieldsOf(overrides), ...(credential.password ? [credential.password] : [])];
	const record = shorten(whole);
	const reading = new Reading(leavesOf(record), CARD_VOCABULARY, credential);
	const mask = maskByAllowList(new Contents(record, reading), {
		isLeak: true,
		secretFields,
		shownFields,
	});
	return record === whole ? mask.apply() : { ...mask.apply(), shortened: true };
}
