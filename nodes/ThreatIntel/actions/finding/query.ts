import {
	ipAddressIn,
	parseBin,
	parseDomain,
	parseEmail,
	parseToken,
	refuse,
	tryParse,
	type Parser,
} from '../../core/input';

export interface Query {
	type: 'email' | 'login' | 'bin' | 'ip' | 'name';
	value: string;
}

/** Such as `CORP\jdoe` and `CORP\jdoe@example.com`. */
const WINDOWS_LOGIN = /^[\w.-]+\\+([^\s\\/]+)$/u;

/** Tells by its form what the query is. Only a BIN's own refusal is passed on, since it warns of a whole card number. */
export const parseQuery: Parser<Query> = (input) => {
	const text = parseToken(input);
	const ip = ipAddressIn(input);
	if (ip) return { type: 'ip', value: ip };
	if (!/[^\d\s\p{Pd}*x]/iu.test(text) || tryParse(parseBin, input))
		return { type: 'bin', value: parseBin(input) };
	const user = WINDOWS_LOGIN.exec(text)?.[1];
	if (user && !user.includes('@')) return { type: 'login', value: text.replace(/\\+/, '\\').toLowerCase() };
	const address = tryParse(parseEmail, user ?? input);
	if (address) return { type: 'email', value: address };
	// A broken address must not be answered as if its domain had been asked about.
	const name = /^[^/]+@/.test(text) ? undefined : tryParse(parseDomain, input);
	if (name) return { type: 'name', value: name };
	return refuse(
		'is not an email address, domain, host or BIN',
		'Give one, such as name@example.com, example.com, vpn.example.com or 411111.',
	);
};
