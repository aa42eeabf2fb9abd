import { digitsOf } from '../core/cardNumbers';
import { isMasked } from '../core/span';
import { oneLine } from '../core/text';
import type { CardFacts } from './identity/reader/card';
import type { CredentialFacts } from './identity/reader/credential';
import type { Details } from './facts';
import { hostOf } from './identity/reader/forms';
import type { FoundLogin } from './identity/reader/logins';
import type { DetailName } from './identity/overrides';
import type { Find } from './identity/reader/reading';
import { isMonth, readTime } from './identity/reader/times';

/** A find's text, less any secret in it. */
export type Show = (find: Find) => string;

export type Finds = Partial<Record<DetailName | 'password', Find>>;

export const MAX_DETAIL_LENGTH = 254;
const MAX_LOGINS = 1000;

export function credentialFinds(facts: CredentialFacts, login: FoundLogin | undefined): Finds {
	const { reading, device, malware } = facts;
	return {
		account: login?.account,
		site: login?.site,
		password: login?.passwords[0] ?? login?.hashes[0],
		device,
		malware,
		source: reading.best('source'),
		leakedAt: reading.best('leakedAt'),
		victimId: reading.best('victimId'),
	};
}

export function cardFinds({ reading, number, expiry }: CardFacts): Finds {
	const digits = number?.text.replace(/[ -]/g, '') ?? '';
	return {
		bin: /^\d{6}/.test(digits) ? number : reading.best('bin'),
		last4: /\d{4}$/.test(digits) ? number : reading.best('last4'),
		expiresOn: expiry,
		source: reading.best('source'),
		leakedAt: reading.best('leakedAt'),
	};
}

const textOf = (find: Find | undefined, show: Show) =>
	(find && oneLine(show(find), MAX_DETAIL_LENGTH)) || null;

function siteOf(find: Find | undefined, show: Show): string | null {
	const host = find && hostOf(show(find));
	return host && !isMasked(host) ? host : null;
}

function timeOf(find: Find | undefined, show: Show): string | null {
	const text = find ? show(find) : '';
	const time = readTime(text);
	if (time !== undefined) return new Date(time).toISOString();
	return isMonth(text) ? text : null;
}

const loginOf = ({ account, site }: FoundLogin, show: Show) => ({
	account: textOf(account, show),
	site: siteOf(site, show),
});

export function credentialDetails(finds: Finds, logins: FoundLogin[], show: Show): Details {
	// A masked name would put the devices of strangers into one group.
	const device = textOf(finds.device, show);
	return {
		account: textOf(finds.account, show),
		site: siteOf(finds.site, show),
		device: device && /[^*]/.test(device) ? device : null,
		malware: textOf(finds.malware, show),
		source: textOf(finds.source, show),
		leakedAt: timeOf(finds.leakedAt, show),
		victimId: textOf(finds.victimId, show),
		logins: logins.length > 1 ? logins.slice(0, MAX_LOGINS).map((login) => loginOf(login, show)) : null,
	};
}

export function cardDetails(finds: Finds, show: Show): Details {
	const shown = (find: Find | undefined) => (find ? show(find).replace(/[ -]/g, '') : '');
	const expiry = shown(finds.expiresOn);
	return {
		bin: /^\d{6}/.exec(shown(finds.bin))?.[0] ?? null,
		last4: /\d{4}$/.exec(shown(finds.last4))?.[0] ?? null,
		expiresOn: digitsOf(expiry) ? (finds.expiresOn?.text ?? null) : null,
		source: textOf(finds.source, show),
		leakedAt: timeOf(finds.leakedAt, show),
	};
}
