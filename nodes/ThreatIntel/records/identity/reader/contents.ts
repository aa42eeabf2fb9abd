import type { JsonRecord } from '../../../core/json';
import { IDENTITY_TERMS } from '../v2/terms';
import { CardFacts } from './card';
import { CredentialFacts } from './credential';
import { DISPLAY_TERMS } from '../../terms';
import { leavesOf, type Leaf } from './leaves';
import type { Overrides } from '../overrides';
import { Reading } from './reading';
import { createVocabulary, type Vocabulary } from './vocabulary';

export const FOR_IDENTITY = createVocabulary(IDENTITY_TERMS);
export const FOR_DISPLAY = createVocabulary(DISPLAY_TERMS);

/** A leak's record as one vocabulary reads it. Nothing in it is masked. */
export class Contents {
	readonly reading: Reading;
	private credentialFacts?: CredentialFacts;
	private cardFacts?: CardFacts;

	constructor(
		readonly record: JsonRecord,
		vocabulary: Vocabulary,
		overrides: Overrides,
		leaves: Leaf[] = leavesOf(record),
	) {
		this.reading = new Reading(leaves, vocabulary, overrides);
	}

	get credential(): CredentialFacts {
		return (this.credentialFacts ??= new CredentialFacts(this.reading));
	}

	get card(): CardFacts {
		return (this.cardFacts ??= new CardFacts(this.reading));
	}
}
