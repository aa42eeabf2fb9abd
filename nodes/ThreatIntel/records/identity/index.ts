import type { Identity } from './recordFacts';
import { BY_ROW_ID } from './v1';
import { BY_CONTENT } from './v2';

/*
 * All of this folder is frozen, and so is core/frozen/, which it imports. Stored states hold digests of its keys and
 * tickets hold its IDs, so a change of any result repeats records. Corrections to what is shown go in the folder above.
 */

export type { Identity };

export type IdentityName = Identity['name'];

export const IDENTITIES: Record<IdentityName, Identity> = { rowId: BY_ROW_ID, content: BY_CONTENT };
