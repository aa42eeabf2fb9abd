import { dayOf } from '../../core/time';
import type { CardFacts } from '../read/card';
import type { CredentialFacts } from '../read/credential';
import { hostOf, isWithheld } from '../read/forms';
import { exactTextOf } from '../read/find';
import type { Reading } from '../read/reading';
import { readTime } from '../read/times';

/** What a leak asserts. Its keys hold secrets, so only their keyed digests may be stored. */
export interface Claims {
	keys: string[];
	/** Whether the record is old news once all of its keys have been seen. */
	mayBeOldNews: boolean;
	/** Then they must have been seen in a record from malware too. */
	isFromMalware?: boolean;
}

export const NO_CLAIMS: Claims = { keys: [], mayBeOldNews: false };

export function leakDayOf(reading: Reading): string | undefined {
	const text = reading.best('leakedAt')?.text;
	const time = readTime(text ?? '');
	return time === undefined ? text : dayOf(time);
}

/** A breach's date is no infection, and "from some stealer" alone tells none from another. */
function infectionOf(facts: CredentialFacts): string | undefined {
	const { deviceName, deviceId, malware, reading } = facts;
	const names = [deviceName, deviceId, malware].map((find) => find?.text.toLowerCase());
	const day = leakDayOf(reading);
	return names.some(Boolean) || (day && facts.isFromMalware) ? JSON.stringify([...names, day]) : undefined;
}

/** For each login: the account and password, that pair at its site, and that pair in its infection. */
export function credentialClaims(facts: CredentialFacts): Claims {
	const infection = infectionOf(facts);
	const keys = new Set<string>();
	let isAllKnown = true;
	for (const login of facts.logins) {
		const secrets = facts.secretsOf(login);
		const { account, passwords } = login;
		// Behind a withheld password may be a new one, unless its hash says otherwise.
		const hasWithheld = secrets[0]?.fact === 'password' && secrets.length < passwords.length;
		if (!account || isWithheld(account.text) || secrets.length === 0 || hasWithheld) isAllKnown = false;
		if (!account) continue;
		const site = (login.site && hostOf(login.site.text)) ?? facts.reading.best('app')?.text.toLowerCase();
		for (const secret of secrets) {
			const pair = JSON.stringify([account.text.toLowerCase(), exactTextOf(secret)]);
			keys.add(pair);
			if (site) keys.add(`${pair} at ${site}`);
			if (infection) keys.add(`${pair} in ${infection}`);
		}
	}
	return {
		keys: [...keys],
		mayBeOldNews: isAllKnown && !facts.hasSession,
		isFromMalware: facts.isFromMalware,
	};
}

export function cardClaims({ wholeNumber, expiry, hasSecurityCode }: CardFacts): Claims {
	if (!wholeNumber || !expiry) return NO_CLAIMS;
	const card = `${wholeNumber} ${expiry.text}`;
	return { keys: hasSecurityCode ? [card, `${card} with its code`] : [card], mayBeOldNews: true };
}
