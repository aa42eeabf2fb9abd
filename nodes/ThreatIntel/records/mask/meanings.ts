import type { Contents } from '../read/contents';
import type { Leaf } from '../read/leaves';
import { compact, lastNameOf } from '../read/names';
import { addressesOf, addressOfPath } from '../read/reading';
import type { Fact } from '../read/rule';

export interface MaskRules {
	/** Whether the record comes from a criminal's dump, and not from a scan. */
	isLeak: boolean;
	isCard?: boolean;
	/** Whether a hash in it is a file's, and not a password's. */
	hashesAreFiles?: boolean;
	/** Further secret fields, by name or dotted path. */
	secretFields?: string[];
	shownFields?: string[];
}

/** What masking does with a value. */
export type Meaning =
	/** Hidden, here and wherever the record repeats it. */
	| 'secret'
	/** Hidden here only. */
	| 'unknown'
	| 'card'
	/** Cut to what the masked card number shows. */
	| 'bin'
	/** These three are shown, less any secret in them. */
	| 'id'
	| 'descriptive'
	| 'other';

/** Facts that are not here are shown as any other text. */
export const MEANINGS: Partial<Record<Fact, Meaning>> = {
	cardNumber: 'card',
	bin: 'bin',
	id: 'id',
	sourceId: 'id',
	victimId: 'id',
	otherId: 'id',
	figure: 'descriptive',
	hasCookies: 'descriptive',
	foundAt: 'descriptive',
	leakedAt: 'descriptive',
	last4: 'descriptive',
	month: 'descriptive',
	year: 'descriptive',
};

export const isMarkedSecret = ({ place }: Leaf, secretFields?: string[]): boolean =>
	secretFields !== undefined &&
	secretFields.some((path) =>
		[place.name, ...place.steps].some((name) => compact(name) === lastNameOf(path)),
	);

/** A name counts at any depth, and a dotted path with all that lies under it. */
export const isMarkedShown = ({ place }: Leaf, shownFields: string[]): boolean =>
	shownFields
		.map(addressOfPath)
		.some((shown) =>
			addressesOf(place).some(
				(address) => `${address}.`.startsWith(`${shown}.`) || address.endsWith(`.${shown}`),
			),
		);

/** What the allow list hides for no other reason than that its field is unknown. */
export function unknownLeaves(
	contents: Contents,
	{ secretFields, shownFields = [], isCard }: MaskRules,
): Leaf[] {
	const understood = new Set(isCard ? contents.card.unnamedSecrets : contents.credential.lines);
	return contents.reading.unknown.filter(
		(leaf) =>
			!understood.has(leaf) && !isMarkedSecret(leaf, secretFields) && !isMarkedShown(leaf, shownFields),
	);
}
