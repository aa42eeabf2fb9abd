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
	form: 'email' | 'windowsLogin' | 'bin' | 'ip' | 'host' | 'word';
	/** The query in its clean form. */
	value: string;
	/** As typed, in lower case. `j.doe` has the form of a host and `44001230` that of a BIN, yet both may be logins. */
	text: string;
}

/** Such as `CORP\jdoe`, `CORP/jdoe` and `CORP\jdoe@example.com`. */
const WINDOWS_LOGIN = /^(?:[\w.-]+\\+|[\w-]+\/)([^\s\\/]+(?: \p{L}+)?)$/u;
/** Such as `jdoe`, `LT-7` and `Kim's MacBook`. Dots together with spaces would rather be several hosts. */
const WORD = /^(?!.*\..* |.* .*\.)[\p{L}\p{N}_][\p{L}\p{M}\p{N} ._'$()+-]{0,127}$/u;
/** A customer's, employee's or phone number. Card numbers are longer. */
const NUMERIC_LOGIN = /^\d{1,12}$|^\+\d{7,13}$/;

function formOf(input: unknown, text: string): Omit<Query, 'text'> | undefined {
	const ip = ipAddressIn(input);
	if (ip) return { form: 'ip', value: ip };
	const bin = tryParse(parseBin, input);
	if (bin) return { form: 'bin', value: bin };
	if (NUMERIC_LOGIN.test(text)) return { form: 'word', value: text };
	// This throws the BIN's own refusal, which warns of a whole card number.
	if (/^[\d\s\p{Pd}*x]+$/u.test(text)) return { form: 'bin', value: parseBin(input) };

	const user = WINDOWS_LOGIN.exec(text)?.[1];
	if (user && !user.includes('@')) return { form: 'windowsLogin', value: text.replace(/[\\/]+/, '\\') };
	const address = tryParse(parseEmail, user ?? input);
	if (address) return { form: 'email', value: address };
	// A broken address must not be answered as if its domain had been asked about.
	const host = /^[^/]+@/.test(text) ? undefined : tryParse(parseDomain, input);
	if (host) return { form: 'host', value: host };
	return WORD.test(text) ? { form: 'word', value: text } : undefined;
}

export const parseQuery: Parser<Query> = (input) => {
	const text = parseToken(input).toLowerCase();
	const query =
		formOf(input, text) ??
		refuse(
			"is not an email address, domain, host or BIN, nor a login or a device's name",
			'Give one, such as name@example.com, example.com, vpn.example.com, 411111, jdoe or LAPTOP-7.',
		);
	return { ...query, text };
};
