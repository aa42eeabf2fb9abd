import { MASK } from '../core/span';
import { inert } from '../core/text';
import { Fault, type FaultCode, type FaultDetails } from '../core/fault';
import { countOf, isRecord, textOf, type Json, type JsonRecord } from '../core/json';

export interface Reply {
	status: number;
	body: Json | undefined;
	requestId?: string;
	retryAfter?: string;
}

type Explanation = [code: FaultCode, message: string, cure: string];

const RATE_LIMITED: Explanation = [
	'rateLimited',
	'The service is limiting the rate of requests',
	"Try again later. If your provider names a limit, enter it in the credential's 'Requests per Minute'.",
];

const BY_STATUS: Record<number, Explanation> = {
	401: [
		'key',
		'The service rejected the API key',
		'The key is missing, wrong or revoked. Paste a current key into the Threat Intel API credential.',
	],
	403: [
		'scope',
		'The service refused the request as outside your watchlists',
		'Add the domain, email address or BIN to a watchlist first, or check its spelling.',
	],
	404: [
		'notFound',
		'The service has no such route or resource',
		"Check the ID, and the credential's Base URL.",
	],
	407: [
		'blocked',
		'A proxy between n8n and the service asks for a login',
		"Ask your n8n administrator to put the proxy's user name and password into n8n's HTTPS_PROXY and HTTP_PROXY, or the service's host into NO_PROXY. The API key is not the cause.",
	],
	429: RATE_LIMITED,
};

/** An error has no need of so long a number, so it goes whether or not it passes a card's check. */
const CARD_SIZED_NUMBER = /\d(?:[ -]?\d){12,}/g;

/** Where a message begins to repeat a record: JSON, a secret's label, or an address with something joined to it. */
const RECORD_BEGINS = [
	/\{\s*\\?["']/,
	/(?<=(pass|pwd|secret|token|cookie|cv[cv])\w{0,20}["']?\s?[:=]\s?)\S/i,
	/(?<=@[\w.-]{1,253}[:|;])\S/,
];
const QUOTE_LENGTH = 200;

function quote(value: Json | undefined): string | undefined {
	const text = textOf(value)
		?.replace(CARD_SIZED_NUMBER, MASK)
		.slice(0, 10 * QUOTE_LENGTH);
	if (!text) return text;
	const starts = RECORD_BEGINS.flatMap((pattern) => pattern.exec(text)?.index ?? []);
	return inert(starts.length > 0 ? text.slice(0, Math.min(...starts)) + MASK : text, QUOTE_LENGTH);
}

function quotaFigures({ metric, used, limit, requestedIncrement }: JsonRecord): string {
	const figures = [
		quote(metric),
		quote(used) && quote(limit) && `${quote(used)} of ${quote(limit)} used`,
		quote(requestedIncrement) && `${quote(requestedIncrement)} more requested`,
	].filter(Boolean);
	return figures.length > 0 ? ` (${figures.join(', ')})` : '';
}

const FAILURE_WORDS = 'err(or)?|fail(ed|ure)?|forbidden|denied|unauthori[sz]ed|false';
const PLAIN_FAILURE = new RegExp(`^(${FAILURE_WORDS}|\\d+)$`, 'i');
/** Not as part of a host or an address, which a refusal may repeat. */
const BILLING_WORD = /(?<![.@])(billing|subscription|unpaid|past.due|payment.required)(?!\S*[.@]\w)/i;

const OTHER_DENIAL =
	/^(?!.*watchlist).*(?<![.@\]-])\b(plan|tier|upgrade|licen[cs]e|entitle\w*|permissions?|privileges?|rights|ip address)\b(?![.@-]\w|\[)/i;

/** For a 403 that is not about what is watched. */
export const DENIED: [message: string, cure: string] = [
	'The service denied access to this route (HTTP 403)',
	"Ask the provider whether your plan and your key's rights include it.",
];

/** A billing refusal carries the subscription's state in `status`, where other APIs only say "error". */
function isAboutBilling({ status, reason, error, message }: JsonRecord): boolean {
	const words = [status, reason, error, message].map((part) => textOf(part)?.slice(0, 500)).join(' ');
	if (BILLING_WORD.test(words)) return true;
	return !PLAIN_FAILURE.test(textOf(status) ?? 'error') && !/watchlist|scope/i.test(words);
}

function explain(status: number, body: JsonRecord): Explanation {
	const said = textOf(body.error) ?? '';
	if (status === 402 || (status === 403 && isAboutBilling(body))) {
		const state = [quote(body.status), quote(body.reason)].filter(Boolean).join(', ');
		return [
			'billing',
			`The service denied access for a billing reason${state && ` (${state})`}`,
			"Ask your workspace's owner to settle the subscription. The key and the watchlists are not the cause.",
		];
	}
	if (status === 403 && OTHER_DENIAL.test(wordsIn(body))) return ['scope', ...DENIED];
	if (status === 409 && (/quota/i.test(said) || 'limit' in body)) {
		return [
			'quota',
			`The workspace's quota is reached${quotaFigures(body)}`,
			'Delete entries that you no longer need, or ask the provider for a larger quota.',
		];
	}
	if (status >= 500 || status === 408) {
		return ['unavailable', `The service is unavailable (HTTP ${status})`, 'Try again later.'];
	}
	if (status < 400) {
		return [
			'redirect',
			`The service answered with a redirect (HTTP ${status})`,
			"Redirects are not followed, so that the key stays with one host. Put the API's final address in the credential's Base URL.",
		];
	}
	return (
		BY_STATUS[status] ?? [
			'rejected',
			`The service rejected the request (HTTP ${status})`,
			"Check the node's parameters, and any additional query or body fields.",
		]
	);
}

/** `Retry-After` is a number of seconds or an HTTP date. */
function waitAskedFor(retryAfter: string | undefined): number | undefined {
	if (!retryAfter) return undefined;
	const ms = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
	return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}

/** With the request's ID, and what the service said in `body`. */
function faultAbout(
	{ status, requestId }: Reply,
	explanation: Explanation,
	body: JsonRecord = {},
	details: FaultDetails = {},
): Fault {
	const [code, message, cure] = explanation;
	const words = wordsIn(body);
	const said = words && `${SERVICE_SAID}"${words}".`;
	const reference = requestId ? ` Request ID for the provider's support: ${requestId}` : '';
	return new Fault(code, message, cure + said + reference, { status, requestId, ...details });
}

export function faultOfReply(reply: Reply): Fault {
	const body = isRecord(reply.body) ? reply.body : {};
	const used = countOf(body.used);
	const limit = countOf(body.limit);
	return faultAbout(reply, explain(reply.status, body), body, {
		retryAfterMs: waitAskedFor(reply.retryAfter),
		quotaLeft: used === undefined || limit === undefined ? undefined : limit - used,
	});
}

export const unreadableReply = (reply: Reply, what: string): Fault =>
	faultAbout(reply, [
		'unreadable',
		`The service's reply is not ${what}`,
		"Check that the credential's Base URL is the API's address and not a web page. If it is, run Service > Diagnose and report the result.",
	]);

const hasContent = (value: Json | undefined): boolean =>
	typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);

const VERDICT_FIELDS = ['success', 'ok', 'status', 'statusCode', 'status_code', 'code'];
const BAD_VERDICT = new RegExp(`^(${FAILURE_WORDS}|[45]\\d\\d)$`, 'i');
const ERROR_FIELDS = ['error', 'errors', 'errorMessage', 'error_message'];

const errorsIn = (body: JsonRecord): Json[] =>
	[body, body.meta]
		.filter(isRecord)
		.flatMap((holder) => ERROR_FIELDS.flatMap((field) => holder[field] ?? []).filter(hasContent));

/** Whether a body tells of a failure, whatever the HTTP status says. */
export const tellsOfFailure = (body: JsonRecord): boolean =>
	VERDICT_FIELDS.some((field) => body[field] === false || BAD_VERDICT.test(textOf(body[field]) ?? '')) ||
	errorsIn(body).length > 0;

/** The service's own words, from the places where APIs put them. */
function wordsIn(body: JsonRecord): string {
	const parts = [errorsIn(body)[0], body.message].map((part) => (isRecord(part) ? part.message : part));
	return [...new Set(parts.map(quote))].filter(Boolean).join(': ');
}

/** A 200 whose body tells of a failure. */
export const refusedInReply = (reply: Reply, body: JsonRecord): Fault =>
	faultAbout(reply, [
		'rejected',
		`The service did not carry out the request: ${wordsIn(body) || 'it gave no reason'}`,
		'Check the values, and use Get Many to see what is there now.',
	]);

/** The same for a list, whose records may then be missing in part or all. */
export function failedList(reply: Reply, body: JsonRecord): Fault {
	const cure = `It reports an error under HTTP ${reply.status}, so it was not taken for the list. Try again later, and tell the provider if it lasts.`;
	return faultAbout(reply, ['unreadable', "The service's reply is not a recognisable list", cure], body);
}

export const stopped = (): Fault =>
	new Fault('stopped', 'The run ended before the request was answered', 'Run it again.');

/** For a request that was not sent, since the service would have refused it. */
export const limitReached = (retryAfterMs: number): Fault => new Fault(...RATE_LIMITED, { retryAfterMs });

export const capReached = (cap: number): Fault =>
	new Fault(
		'stopped',
		`The credential's 'Requests per Minute' (${cap}) left no turn for the request in time`,
		'All nodes with this key share that number. Raise it if your provider allows, or ask for less.',
	);

/** Diagnose cuts a cure at these words, since the service may repeat what it was asked. */
export const SERVICE_SAID = ' The service said: ';
