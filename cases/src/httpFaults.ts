// The words for what can go wrong with a request. Only `http.ts` uses them.
import { Fault, type FaultCode } from '../../nodes/ThreatIntel/core/fault';
import { isRecord, textOf } from '../../nodes/ThreatIntel/core/json';
import { oneLine } from '../../nodes/ThreatIntel/core/text';
import { HOUR_MS, MINUTE_MS } from '../../nodes/ThreatIntel/core/time';

const MAX_QUOTE_LENGTH = 300;
const MIN_WAIT_MS = 1000;
const CATCHES_UP = 'Nothing is lost: a later run catches up.';

interface FailedReply {
	status: number;
	headers: Record<string, unknown>;
	body: unknown;
}

type Explanation = [code: FaultCode, problem: string, cure: string];

function explain(status: number): Explanation {
	if (status < 400)
		return [
			'redirect',
			'answers with a redirect',
			'Redirects are not followed, so that the credential stays with one host. Put the final address in the credential.',
		];
	if (status === 401)
		return ['key', 'does not accept the credential', 'Check the credential. Its token may have expired.'];
	if (status === 403)
		return ['scope', 'does not allow this', "Check the rights of the credential's account."];
	if (status === 404)
		return ['notFound', 'has no such thing', "Check the credential's address, and its account's rights."];
	if (status === 408 || status >= 500) return ['unavailable', 'is not available', CATCHES_UP];
	return ['rejected', 'refused the request', "Check the node's settings against what it said."];
}

/** Fields of an error's body that say nothing to a person, and those whose name adds nothing to their text. */
const CODE_FIELD = /^(?:status|type|code|errorCode|errorLink|errorId|innerError)$/;
const TEXT_FIELD = /^(?:|error|message|detail|errorSummary)$/;

/** The words of an error's body, wherever a system puts them. */
function wordsIn(value: unknown, name = '', depth = 4): string[] {
	if (depth === 0 || CODE_FIELD.test(name)) return [];
	if (Array.isArray(value)) return value.flatMap((inner) => wordsIn(inner, '', depth - 1));
	if (isRecord(value))
		return Object.entries(value).flatMap(([field, inner]) => wordsIn(inner, field, depth - 1));
	const text = textOf(value)?.replace(/\.$/, '');
	if (!text) return [];
	return [TEXT_FIELD.test(name) ? text : `${name}: ${text}`];
}

/** `Retry-After` is seconds or a date. Okta's `X-Rate-Limit-Reset` is a time in seconds, by its own clock. */
export function waitAskedFor({ headers }: FailedReply): number {
	const retryAfter = textOf(headers['retry-after']);
	const now = Date.parse(textOf(headers.date) ?? '') || Date.now();
	const waits = [
		Number(retryAfter) * 1000,
		Date.parse(retryAfter ?? '') - now,
		Number(textOf(headers['x-rate-limit-reset'] ?? headers['x-ratelimit-reset'])) * 1000 - now,
	];
	return Math.min(Math.max(waits.find(Number.isFinite) ?? MINUTE_MS, MIN_WAIT_MS), HOUR_MS);
}

export function faultOfReply(system: string, reply: FailedReply): Fault {
	const { status, headers, body } = reply;
	const [code, problem, cure] = explain(status);
	const words = oneLine(wordsIn(body).join('. '), MAX_QUOTE_LENGTH);
	const message = `${system} ${problem} (HTTP ${status})${words && `: ${words}`}`;
	const retryAfterMs = headers['retry-after'] ? waitAskedFor(reply) : undefined;
	return new Fault(code, message, cure, { status, retryAfterMs });
}

export const rateLimitFault = (system: string, retryAfterMs: number): Fault =>
	new Fault('rateLimited', `${system} asks for fewer requests (HTTP 429)`, CATCHES_UP, {
		status: 429,
		retryAfterMs,
	});

export const unreadableFault = (system: string): Fault =>
	new Fault(
		'unavailable',
		`${system} answers with something other than JSON, such as a sign-in or maintenance page`,
		`Check the credential's address. ${CATCHES_UP}`,
	);

/** The parts of an error of axios, or of n8n's wrapper around one, that hold no header. */
interface RawError {
	message?: unknown;
	messages?: unknown[];
	code?: unknown;
	httpCode?: unknown;
	response?: { status?: unknown };
	cause?: RawError;
}

export function faultOfError(
	system: string,
	error: unknown,
	withoutSecrets: (text: string) => string,
): Fault {
	const { message, messages, code, httpCode, response, cause } = Object(error) as RawError;
	if (Number(httpCode ?? response?.status) === 401)
		return faultOfReply(system, { status: 401, headers: {}, body: {} });
	// n8n answers itself for an OAuth credential that is not connected, or whose token it cannot renew.
	const said = textOf(messages?.[0]) ?? textOf(cause?.message) ?? textOf(message) ?? 'unknown';
	const reason = oneLine(withoutSecrets(said), MAX_QUOTE_LENGTH).replace(/\.$/, '');
	const name = textOf(code) ?? textOf(cause?.code) ?? textOf(httpCode) ?? '';

	if (name === 'EAUTH' || /OAuth|reconnect/i.test(reason))
		return new Fault(
			'key',
			`n8n cannot sign in to ${system}`,
			`Connect the credential anew. Cause: ${reason}.`,
		);
	if (reason.includes('The request was blocked because'))
		return new Fault(
			'blocked',
			`n8n's SSRF protection blocks the address of ${system}`,
			'Ask your n8n administrator to add its host to N8N_SSRF_ALLOWED_HOSTNAMES.',
		);
	if (/CERT|UNABLE_TO_VERIFY/.test(name) || /certificate/.test(reason))
		return new Fault(
			'blocked',
			`n8n does not trust the certificate of ${system}`,
			`If your company has its own authority, point NODE_EXTRA_CA_CERTS at its certificate and restart n8n. Cause: ${reason}.`,
		);
	// The cause stays out of the message, where n8n would swap a message with a system's code for its own.
	const words = name === 'ERR_CANCELED' || reason === 'canceled' ? 'no answer came in time' : reason;
	return new Fault(
		'unavailable',
		`${system} cannot be reached`,
		`Check the credential's address and the network. ${CATCHES_UP} Cause: ${words}.`,
	);
}
