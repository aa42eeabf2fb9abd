import type { JsonRecord } from '../../core/json';
import { meaningWithin, releasedMeanings } from '../identity/v1/secrets';
import { Contents, FOR_DISPLAY } from '../identity/reader/contents';
import { leavesOf } from '../identity/reader/leaves';
import type { FieldOverrides } from '../identity/overrides';
import type { FindingRules } from '../rules';
import { Mask } from './mask';
import { allowList, denyList, widenedDenyList, type LeakRules } from './meanings';
import type { MaskRules } from './rules';

export type { MaskRules };

export const isSecretName = (name: string, rules: MaskRules = { isLeak: true }): boolean =>
	meaningWithin(rules, 'other', name) === 'secret';

/** By the first release's lists alone, which is all that a scan's record or a watchlist entry needs. */
export const releasedMask = (record: JsonRecord, rules: MaskRules): Mask =>
	new Mask(record, leavesOf(record), { meanings: releasedMeanings(record, rules), isLeak: rules.isLeak });

export interface LeakMasks {
	shown: Mask;
	/** For version 1's IDs: it hides all that `shown` does, and all that the first release did. */
	forIds: Mask;
}

export function leakMasks(contents: Contents, rules: LeakRules, masking: FindingRules['masking']): LeakMasks {
	const { record, reading } = contents;
	const widest = (masking === 'allowList' ? allowList : widenedDenyList)(contents, rules);
	const forIds = new Mask(record, reading.leaves, widest);
	const verdicts = masking === 'allowList' ? widest : denyList(widest, contents, rules);
	return { forIds, shown: verdicts === widest ? forIds : new Mask(record, reading.leaves, verdicts) };
}

/** Hides what looks secret, at any depth. */
export function maskRecord(record: JsonRecord, rules: MaskRules): JsonRecord {
	if (!rules.isLeak) return releasedMask(record, rules).apply();
	// A document's ID is made from what is shown of it, so what was once hidden stays so.
	return leakMasks(new Contents(record, FOR_DISPLAY, {}), rules, 'denyList').forIds.apply();
}

/** For a record that is of no one kind. */
export const secretFieldsOf = (overrides: FieldOverrides): string[] =>
	Object.values(overrides).flatMap(({ secrets = [] } = {}) => secrets);

/** A victim's record may hold records of every other kind. */
export function maskVictim(
	record: JsonRecord,
	{ masking }: FindingRules,
	overrides: FieldOverrides,
): JsonRecord {
	const { credential = {}, card = {} } = overrides;
	const shownFields = [...(credential.shown ?? []), ...(card.shown ?? [])];
	const secretFields = [...secretFieldsOf(overrides), ...(credential.password ? [credential.password] : [])];
	return leakMasks(
		new Contents(record, FOR_DISPLAY, credential),
		{ isLeak: true, secretFields, shownFields },
		masking,
	).shown.apply();
}
