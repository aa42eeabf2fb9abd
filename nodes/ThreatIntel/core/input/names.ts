import { unpadded } from '../hosts';
import { BULLET } from './list';
import { parseText, parseToken, refuse, type Parser } from './parser';

const DOMAIN = /^(?=.{1,253}$)(?:[a-z\d_](?:[a-z\d_-]{0,61}[a-z\d])?\.)+[a-z][a-z\d-]{0,61}[a-z\d]$/;
const SCHEME = /^(?:[a-z]+:)?\/\//i;
/** The URL parser would encode these as part of the name. The three dots do occur in international names. */
const STRAY_SYMBOL = /(?![\p{ASCII}。·・])[\p{S}\p{P}]/u;

/** Links whose host is a mail filter's or a shortener's, and not the site that they lead to. */
const WRAPPED_LINK = [
	/^[^/]*\b(?:safelinks\.protection\.\w+\.\w+|urldefense(?:\.proofpoint)?\.\w+|mimecast(?:protect)?\.com)\/./i,
	/^[^/]*\b(?:linkprotect\.cudasvc|secure-web\.cisco|protection\.sophos|protect\.checkpoint)\.com\/./i,
	/^(?:bit\.ly|t\.co|lnkd\.in|tinyurl\.com|aka\.ms)\/./i,
	/[?&](?:url|u|q)=https?(?::|%3a|-3a)/i,
];
const SECOND_DOMAIN =
	/^[^/]+\/(?:[^/?#.]+\.)+(?!(?:[sx]?html?|php|aspx?|jsp|cgi|do|pdf|txt|xml|json|js)\b)[a-z]{2,}(?:\/|$)/i;

/** The value without its bullet, the brackets or emphasis around it, and the tricks that make a link harmless. */
function unwrap(value: unknown): string {
	// Autocorrect makes one dash of the two that start an encoded name.
	const text = parseText(value)
		.replace(BULLET, '')
		.replace(/\bxn[–—]/gi, 'xn--');
	return parseToken(text || value)
		.replace(/ ?[[({](?:\.|dot)[\])}] ?/gi, '.')
		.replace(/ ?[[({](?:@|at)[\])}] ?/gi, '@')
		.replace(/\[(:|:\/\/)\]/g, '$1')
		.replace(/^\[[^\]]*\]\((\S+)\)$|^\*\*(\S+)\*\*$|^[<([]([^\s<>]+)[>)\]]$/, '$1$2$3')
		.replace(/[,;]$/, '');
}

/** Lower case and punycode, which the URL parser gives. */
function hostNameOf(text: string): string | undefined {
	const address = `https://${text}`;
	const name =
		!/[\s\\]|^[^/]*@|[,;][a-z]+:\/\//i.test(text) &&
		!STRAY_SYMBOL.test(text.replace(/[/?#].*/, '')) &&
		URL.canParse(address) &&
		new URL(address).hostname.replace(/\.$/, '');
	return name && DOMAIN.test(name) ? name : undefined;
}

export const parseDomain: Parser<string> = (value) => {
	const typed = unwrap(value);
	const text = typed.replace(SCHEME, '').replace(/^(?:\*?[.@])/, '');
	if (WRAPPED_LINK.some((pattern) => pattern.test(text))) {
		refuse(
			'is a wrapped or shortened link, such as Safe Links or urldefense make',
			'Give the domain that the link leads to.',
		);
	}
	if (!SCHEME.test(typed) && SECOND_DOMAIN.test(text))
		refuse(
			'looks like two domains with a slash between them',
			'Give each domain by itself, without the slash.',
		);
	const name = hostNameOf(text);
	if (name) return name;
	if (/^[^/\s]+@/.test(text))
		refuse('is not a valid domain name but an email address', 'Give the part after the @.');
	return refuse(
		'is not a valid domain name',
		'Check the spelling, and give one domain, such as example.com. A URL works too.',
	);
};

const IPV4 = /^((?:\d{1,3}\.){3}\d{1,3})(?::\d+)?(?:\/(?!\d\d?$).*)?$/;
const IPV6 = /^([\da-f:.]+)(?:%\w+)?$|^\[([\da-f:.]+)\](?::\d+)?(?:\/(?!\d{1,3}$).*)?$/i;

/** Of an address by itself, with a port or in a URL, and not of a network. IPv6 comes in its shortest form. */
export function ipAddressIn(value: unknown): string | undefined {
	const text = unwrap(value).replace(SCHEME, '');
	const [, bare, bracketed] = IPV6.exec(text) ?? [];
	const url = `https://[${bare ?? bracketed}]`;
	return URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : IPV4.exec(unpadded(text))?.[1];
}

/** In `www.gov.uk` the rest is a registry's suffix, which would cover other people's domains. */
export const withoutWww = (domain: string): string =>
	domain.replace(/^(?:www\.)+(?=.+\.)(?!(?:ac|com?|edu|go[bv]?|gouv|ne|net|org?)\.[a-z]{2}$)/, '');

/** Whoever types `www.example.com` means all of example.com. */
export const parseWatchedDomain: Parser<string> = (value) => withoutWww(parseDomain(value));

export const parseEmail: Parser<string> = (value) => {
	const text = unwrap(value);
	const address = /^(?:"[^"]*"\s*|[^<>@]*|[^<>\s,;]+\s*)<([^<>]+)>$/.exec(text)?.[1]?.trim() ?? text;
	if (/^(?:%?|[^@\s]*\*[^@\s]*)@/.test(address)) {
		refuse(
			'is not a valid email address but a wildcard',
			'Give one whole address. To cover every address of a domain, watch the domain.',
		);
	}
	const [, local, domain = ''] =
		/^(?:mailto:|smtp:)?((?![.-])[\p{L}\p{M}\p{N}!#$%&'+/=?^_{|}~.-]{1,64})@([^/:?#\\]+)$/iu.exec(
			address.replace(/^(mailto:[^?]*)\?.*/i, '$1'),
		) ?? [];
	const hostName = hostNameOf(domain);
	if (!local || !hostName)
		refuse('is not a valid email address', 'Give one address, such as name@example.com.');
	return `${local.toLowerCase()}@${hostName}`;
};
