import type { Credential } from '../n8n';

/** The domain of the accounts' mail addresses. */
export const DOMAIN = 'example.com';

export interface Person {
	/** The mail address is this at example.com, unless `mail` says otherwise. */
	name: string;
	mail?: string;
	isAdmin?: boolean;
	isDisabled?: boolean;
	/** n8n may read it, but not stop its password. */
	isOutOfReach?: boolean;
}

/** What the tests need of a directory, real or not. */
export interface Directory {
	/** What n8n signs in with. */
	readonly credential: Pick<Credential, 'type' | 'data'>;
	/** With a password that was set just now. Gives the name by which the directory knows the account. */
	add(person: Person): Promise<string>;
	/** Whether the password that it was added with still opens the account, or lets its holder pick the next. */
	signsIn(name: string): Promise<boolean>;
	/** Its owner sets a new password. */
	renew(name: string): Promise<void>;
	/** The help desk enables it, and leaves its password as it is. */
	enable(name: string): Promise<void>;
	/** Differs after any change to any account. */
	snapshot(): Promise<unknown>;
}
