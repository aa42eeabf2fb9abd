import { addressIn, FORMS, hostOf, isPlaceholder } from './forms';
import { loginsIn } from './lines';
import { createVocabulary, type Terms } from './vocabulary';

/** How names and values are made out. A reader for display puts its corrections in place of these parts. */
export const createReader = (terms: Terms) => ({
	vocabulary: createVocabulary(terms),
	forms: FORMS,
	isPlaceholder,
	loginsIn,
	hostOf,
	/** These two give the spelling by which addresses and hosts are compared. */
	addressKey: (login: string) => addressIn(login)?.toLowerCase(),
	hostKey: (host: string) => host,
});

export type Reader = ReturnType<typeof createReader>;
