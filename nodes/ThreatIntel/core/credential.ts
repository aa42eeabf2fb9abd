import { Fault } from './fault';
import { textOf } from './json';
import { INVISIBLE_MARKS } from './text';

const pasted = (value: unknown): string => (textOf(value) ?? '').replace(INVISIBLE_MARKS, '').trim();

/** The address up to, and without, `/api/v1`. A gateway's path prefix stays. */
export function cleanBaseUrl(value: unknown): string {
	const text = pasted(value);
	const address = text.includes('://') ? text : `https://${text}`;
	const url =
		URL.canParse(address) && !/\s|^https?:?\/(?!\/)|^https?\/\//i.test(text) ? new URL(address) : undefined;
	if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
		throw new Fault(
			'input',
			"The credential's Base URL is not a valid address",
			'Enter it like https://api.example.com, without a user name or password.',
		);
	}
	return (
		url.origin +
		url.pathname.replace(/\/api\/v1(\/+|\/(watchlists|dataleaks|exposure)\b.*)?$/i, '').replace(/\/+$/, '')
	);
}

export function cleanApiKey(value: unknown): string {
	const key = pasted(value).replace(/^(authorization:\s*)?bearer(\s+|$)/i, '');
	if (!/^[!-~]+$/.test(key)) {
		throw new Fault(
			'input',
			"The credential's API Key is empty, or holds a space or a character that no key has",
			'Paste the key again, on its own.',
		);
	}
	return key;
}

/** Empty and zero are no cap. */
export function cleanRequestsPerMinute(value: unknown): number | undefined {
	const cap = Number(pasted(value));
	if (cap === 0) return undefined;
	if (cap >= 1) return Math.floor(cap);
	throw new Fault(
		'input',
		"The credential's Requests per Minute is not a number from 1 up",
		'Enter a whole number such as 60, or 0 for no cap.',
	);
}

const SHORTEST_SECRET = 16;
const FEWEST_DIFFERENT_CHARACTERS = 6;

/** Whoever guesses the Fingerprint Secret can try every card number against a fingerprint. Having none is fine. */
export function weakSecretFault(value: unknown): Fault | undefined {
	const secret = textOf(value);
	if (!secret) return undefined;
	// Of a part that is said over and over, only the part has to be guessed.
	const period = (secret + secret).indexOf(secret, 1);
	if (period >= SHORTEST_SECRET && new Set(secret).size >= FEWEST_DIFFERENT_CHARACTERS) return undefined;
	return new Fault(
		'input',
		"The credential's Fingerprint Secret is too easy to guess",
		`Use at least ${SHORTEST_SECRET} random characters, such as the output of "openssl rand -hex 32", or leave it empty. A new secret changes every fingerprint.`,
	);
}
