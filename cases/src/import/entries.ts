import { entryType } from '../store/entry';

/** An entry of an imported log that is only history. Its note is in its text, so that no ticket gets it again. */
export const IMPORTED = entryType<{ text: string; accountId?: string }>('imported', ({ text }) => text);
