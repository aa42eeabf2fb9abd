import { Fault } from '../core/fault';

/** Causes that last until someone acts, and that every request meets. */
const BLOCKS: Array<[cause: RegExp, message: string, cure: string]> = [
	[
		/^The request was blocked because/,
		"n8n's SSRF protection blocks the service's address",
		"Check the credential's Base URL. If it is right, ask your n8n administrator to add its host to N8N_SSRF_ALLOWED_HOSTNAMES.",
	],
	[
		/^ERR_TLS_CERT_ALTNAME_INVALID$|^HOSTNAME_MISMATCH$/,
		"The service's certificate is for another host name",
		"Put the host name that your provider gave you in the credential's Base URL, and not an IP address or an alias.",
	],
	[
		/^CERT_(HAS_EXPIRED|NOT_YET_VALID|REVOKED)$/,
		"The service's certificate is not valid today",
		"Check the clock of n8n's machine. If it is right, tell the provider.",
	],
	[
		/^[A-Z_]*(CERT|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE)[A-Z_]*$/,
		"n8n does not trust the service's certificate",
		"Check the credential's Base URL. If your company inspects TLS or has its own authority, point NODE_EXTRA_CA_CERTS at that authority's certificate and restart n8n.",
	],
];

const IN_PLAIN_WORDS: Record<string, string> = {
	ECONNREFUSED: 'nothing accepts connections at that host and port',
	ECONNRESET: 'the connection was cut, perhaps by a firewall or proxy',
	ECONNABORTED: 'no answer came in time',
	ETIMEDOUT: 'no answer came in time',
	ENOTFOUND: 'that host name does not exist',
	EAI_AGAIN: 'the host name could not be looked up',
	EHOSTUNREACH: 'there is no route to that host',
	ENETUNREACH: 'there is no route to that host',
	EPROTO: 'no secure connection could be made, as when the address needs http:// or another port',
};

/** The cause stays out of the message, where n8n would swap a message with a system's code for its own. */
export function connectionFault(cause: string): Fault {
	const [, message, cure] = BLOCKS.find(([pattern]) => pattern.test(cause)) ?? [];
	if (message && cure) return new Fault('blocked', message, cure);
	const words = Object.hasOwn(IN_PLAIN_WORDS, cause) ? `${IN_PLAIN_WORDS[cause]} (${cause})` : cause;
	return new Fault(
		'unavailable',
		'The service could not be reached, or its reply broke off',
		`Check the credential's Base URL and the network, then try again. Cause: ${words}.`,
	);
}
