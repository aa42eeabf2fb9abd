import type { Form } from './forms';

const SECRET_FACTS = ['password', 'hash', 'session', 'securityCode', 'track', 'secret'] as const;

export type Fact =
	| (typeof SECRET_FACTS)[number]
	/** Whatever else stands under a secret's name. */
	| 'withinSecret'
	| 'id'
	| 'account'
	| 'site'
	| 'app'
	| 'device'
	| 'deviceId'
	| 'ip'
	| 'malware'
	| 'source'
	| 'sourceId'
	| 'leakedAt'
	| 'foundAt'
	| 'victimId'
	| 'role'
	| 'passwordType'
	| 'cookieName'
	| 'hasCookies'
	| 'hasCode'
	| 'category'
	| 'cardNumber'
	| 'bin'
	| 'last4'
	| 'expiresOn'
	| 'month'
	| 'year'
	| 'holder'
	/** Harmless, and of no further use to us. */
	| 'otherId'
	| 'figure'
	| 'other';

const SECRETS: ReadonlySet<Fact | undefined> = new Set(SECRET_FACTS);

export const isNamedSecret = (fact?: Fact): boolean => SECRETS.has(fact);

/**
 * A field states a fact if its path, read as concepts, has one of the endings and its value has the form.
 * So `victim.computerName` and `pc_name` both end in "device name".
 */
export interface Rule {
	fact: Fact;
	form: Form | ((text: string, value: unknown) => boolean);
	/** Best first, with commas between them. After `^` comes a whole path. */
	endings: string;
	/** Concepts that must not be in the field's name, and with `notUnder` not in its parent's either. */
	notNamed?: string;
	notUnder?: string;
	/** Whether it holds also within a secret, as a cookie's domain does. */
	inSecrets?: true;
}
