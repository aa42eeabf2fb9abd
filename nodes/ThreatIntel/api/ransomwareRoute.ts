import { cleanBaseUrl } from '../core/credential';
import { Fault, toFault } from '../core/fault';
import { textOf } from '../core/json';
import { INVISIBLE_MARKS } from '../core/text';
import { PLACEHOLDER, type Dataset, type Source } from './datasets';

const SOURCES = ['domain', 'keyword', 'group'] as const satisfies Source[];
/** References write a placeholder with one pair of braces or with two. */
const TYPED_PLACEHOLDER = /\{\{?\s*([^{}]*?)\s*\}\}?/g;

/** The envelope is unknown too, so these are the keys under which such lists usually stand. */
const LIST_KEYS = ['victims', 'posts', 'attacks', 'incidents', 'ransomware', 'ransomwares', 'ransomes'];

const WHERE_TO_FIND =
	"Look up the route that lists ransomware victims in your provider's API reference, and enter its path and query in the credential's 'Ransomware Route'. The query may hold one of {domain}, {keyword} or {group}.";

const invalid = (problem: string, cure = WHERE_TO_FIND) =>
	new Fault('input', `The credential's Ransomware Route ${problem}`, cure);

const noRoute = (): Fault =>
	new Fault(
		'noTargets',
		'The credential has no Ransomware Route, and the service publishes none',
		WHERE_TO_FIND,
	);

/** Without what an API reference or a chat puts around a route. */
const unwrap = (text: string) =>
	text
		.replace(INVISIBLE_MARKS, '')
		.replace(/^[\s"'`“‘<]*(?:GET\s+)?["'`“‘<]*|[\s"'`”’>]*$/gi, '')
		.replace(/^\{\{?\s*base.?url\s*\}\}?/i, '');

/** The route as an address. A path continues the Base URL, unless it repeats the Base URL's own path. */
function toUrl(text: string, typedBaseUrl: unknown): URL {
	const base = new URL(cleanBaseUrl(typedBaseUrl));
	const [firstSegment = ''] = text.split(/[/?]/);
	if (/^(?:[a-z]+:)?\/\//i.test(text) || /[.:]/.test(firstSegment.replace(/\.json$/, ''))) {
		const address = `${base.protocol}//${text.replace(/^(?:https?:)?\/\//i, '')}`;
		const url = URL.canParse(address) ? new URL(address) : undefined;
		if (url?.host === base.host && !url.username && !url.password) return url;
		throw invalid(
			'is on another host than the Base URL',
			"The API key is sent to one host only. Enter a path on the Base URL's host.",
		);
	}
	const path = text.replace(/^\/?/, '/');
	const prefix = base.pathname.replace(/\/$/, '');
	if (prefix && path.startsWith(`${prefix}/`)) return new URL(base.origin + path);
	// A Base URL that was pasted with its version has lost it in cleaning.
	const lacksVersion = /\/api\/v1\/*$/i.test(textOf(typedBaseUrl) ?? '') && !/^\/api\//i.test(path);
	return new URL(base.origin + prefix + (lacksVersion ? '/api/v1' : '') + path);
}

function pathUnder(baseUrl: string, { pathname }: URL): string {
	const prefix = new URL(baseUrl).pathname.replace(/\/$/, '');
	if (!pathname.startsWith(`${prefix}/`)) throw invalid("does not lie under the Base URL's path");
	const path = pathname.slice(prefix.length);
	if (/%7b|\/:/i.test(path)) throw invalid('has a placeholder in its path, where none can stand');
	if (path === '/' || /%20/.test(path)) throw invalid('is not a path');
	return path;
}

function sourceOf(parameters: Array<[string, string]>): Source {
	const names = parameters
		.flat()
		.flatMap((text) => [...text.matchAll(TYPED_PLACEHOLDER)].map(([, name = '']) => name));
	if (names.length === 0) return 'all';
	const source = SOURCES.find((name) => name === names[0]?.toLowerCase());
	if (source && names.length === 1 && parameters.every(([name]) => !name.includes('{'))) return source;
	throw invalid(
		names.length > 1 ? 'has more than one placeholder' : 'has an unknown placeholder',
		"Use one of {domain}, {keyword} or {group}, as a parameter's value. Give other parameters a fixed value, or leave them out.",
	);
}

function parseRoute(text: string, baseUrl: unknown): Dataset {
	const url = toUrl(text, baseUrl);
	const path = pathUnder(cleanBaseUrl(baseUrl), url);
	// The nodes do the paging.
	url.searchParams.delete('page');
	const parameters = [...url.searchParams];
	if (new Set(url.searchParams.keys()).size < parameters.length)
		throw invalid('names a parameter twice', 'Give each parameter once.');
	return {
		kind: 'ransomware',
		source: sourceOf(parameters),
		path,
		listKey: LIST_KEYS,
		isDated: true,
		query: Object.fromEntries(
			parameters.map(([name, text]) => [name, text.replace(TYPED_PLACEHOLDER, PLACEHOLDER)]),
		),
		cureIfWrong:
			"Check the credential's 'Ransomware Route' against your provider's API reference: it must list victims as JSON. Service > Diagnose shows what it answers.",
	};
}

/**
 * The dataset behind the credential's Ransomware Route, which is always a path under the Base URL. A fault is handed
 * back and not thrown, since it must not stop the other datasets. Its code is `noTargets` if the route is empty.
 */
export function ransomwareDatasetOf(credential: Record<string, unknown>): Dataset | Fault {
	const text = unwrap(textOf(credential.ransomwareRoute) ?? '');
	try {
		return text ? parseRoute(text, credential.baseUrl) : noRoute();
	} catch (error) {
		return toFault(error);
	}
}
