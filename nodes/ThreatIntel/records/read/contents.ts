import type { JsonRecord } from '../../core/json';
import { CardFacts } from './card';
import { CredentialFacts } from './credential';
import type { Reading } from './reading';

/** A leak's record as it is read. Nothing in it is masked. */
export class Contents {
	private credentialFacts?: CredentialFacts;
	private cardFacts?: CardFacts;

	constructor(
		readonly record: JsonRecord,
		readonly reading: Reading,
	) {}

	get credential(): CredentialFacts {
		return (this.credentialFacts ??= new CredentialFacts(this.reading));
	}

	get card(): CardFacts {
		return (this.cardFacts ??= new CardFacts(this.reading));
	}
}
