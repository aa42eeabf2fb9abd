const MAX_HOST_LENGTH = 300;
const PLAIN_HOST = /^(?!(?:\d+\.)*0\d)[a-z\d_.-]*[a-z\d]$/;
const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}(?=\.?(?:[:/]|$))/;
const ZONE_IN_BRACKETS = /(?<=\[[\da-f:.]{2,45})%[\w.-]+(?=\])/i;
const BARE_IPV6 = /^([\da-f]*:[\da-f]*:[\da-f:.]*)(?:%[\w.-]+)?$/i;

/** Reports pad an address so that it sorts, and the URL parser would take 010 for octal. */
export const unpadded = (host: string): string =>
	host.replace(IPV4, (address) => address.split('.').map(Number).join('.'));

/** One spelling for a host: lower case, punycode, the shortest IPv6, and no scheme, port, brackets or final dot. */
export function hostKey(text: string): string {
	if (PLAIN_HOST.test(text)) return text;
	const url = `http://${unpadded(text.replace(/^[a-z]+:\/\//i, ''))
		.replace(ZONE_IN_BRACKETS, '')
		.replace(BARE_IPV6, '[$1]')}`;
	return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|[\].]$/g, '') : text.toLowerCase();
}

const ONLY_A_HOST = /^(?:[^\s:/?#@\\[]+|\[[\da-f:.]+\])$/;
const IPV6_IN_BRACKETS = /\[[\da-f:.]{2,45}\]/;

/** As `hostKey`, but a scheme, port or path around the host stays, since a scan's findings may differ by them. */
export function usualSpellingOf(place: string): string {
	if (PLAIN_HOST.test(place)) return place;
	const text = place.replace(/\.$/, '').replace(ZONE_IN_BRACKETS, '').toLowerCase();
	if (ONLY_A_HOST.test(text) || BARE_IPV6.test(text)) return hostKey(text);
	return text.replace(IPV6_IN_BRACKETS, (address) => `[${hostKey(address)}]`);
}

/** The longest of the domains that a host is, or lies under. The domains are spelled as `hostKey` spells them. */
export function nearestOf(domains: ReadonlySet<string>, host: string): string | undefined {
	if (domains.size === 0) return undefined;
	const name = hostKey(host).slice(-MAX_HOST_LENGTH);
	let start = 0;
	do if (domains.has(name.slice(start))) return name.slice(start);
	while ((start = name.indexOf('.', start) + 1) > 0);
	return undefined;
}

export const isUnder = (domains: ReadonlySet<string>, host: string): boolean =>
	nearestOf(domains, host) !== undefined;

const PLAIN_ADDRESS = /^[a-z\d_.-]+@[a-z\d-]+(?:\.[a-z\d-]+)+$/;
/** After a Windows domain, `mailto:` or a person's name, and with or without a +tag. */
const ADDRESS =
	/^(?:[^\s@\\/]+[\\/]+|mailto:|smtp:|[^<>@]*<)?(?<name>\+?[^\s@\\/:<>+]+)(?:\+[^\s@]*)?(?:@|%40)(?<domain>[^\s@\\/:<>]+[.。][^\s@\\/:<>]+)>?$/;

/** One spelling for a mailbox. Undefined for a login that is no address, such as `CORP\jdoe`. */
export function addressKey(login: string): string | undefined {
	if (PLAIN_ADDRESS.test(login)) return login;
	const { name, domain } = ADDRESS.exec(login.slice(0, 320).normalize().toLowerCase())?.groups ?? {};
	return name && domain && `${name}@${hostKey(domain)}`;
}

export const domainOfAddress = (address: string): string => address.slice(address.indexOf('@') + 1);
