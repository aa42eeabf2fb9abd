import { FORMS } from './read/forms';
import { loginsIn as releasedLoginsIn, type WrittenLogin } from './read/lines';

/* Logins written as text, in the forms that the released reader misreads. */

const { raw } = String;
const SEPARATOR = raw`[:|;\t]`;
const NAME = raw`(?:[\p{L}\p{N}_-]{1,63}\.){1,9}(?:\p{L}{2,24}|xn--[a-z\d-]{1,59})`;
const IPV4 = raw`\d{1,3}(?:\.\d{1,3}){3}`;
const IPV6 = raw`\[[\da-f:.]{2,45}\]`;
const SCHEME = raw`(?:[a-z]{2,10}:\/\/)?`;
const PATH = raw`(?:\/[^\s:|;?#]{0,2000})?`;
const ACCOUNT = raw`(?<account>[^\s:|;/]{1,200})`;
const FOREIGN_ADDRESS = raw`(?=[^\s:|;,]{0,320}[^\0-~])(?<account>[\p{L}\p{N}_.%+'-]{1,64}@${NAME})`;
const PASSWORD = raw`${SEPARATOR}(?<password>(?!\/\/)\S.*)`;

const LINES = [
	raw`${SCHEME}(?<host>${NAME}|${IPV4}|${IPV6})(?<beforePort>${SEPARATOR})\d{2,5}${PATH}${SEPARATOR}${ACCOUNT}${PASSWORD}`,
	raw`${SCHEME}(?<host>${IPV6})${PATH}${SEPARATOR}${ACCOUNT}${PASSWORD}`,
	raw`(?:${SCHEME}(?<host>${NAME})${PATH}${SEPARATOR})?${FOREIGN_ADDRESS}${PASSWORD}`,
].map((form) => new RegExp(`^${form}$`, 'imu'));

const TWO_PARTS = /[@:|;\t][^@:|;\t]{0,2000}[:|;\t]/;

export const holdsNewLine = (text: string): boolean =>
	TWO_PARTS.test(text) && LINES.some((form) => form.test(text));

function loginOf(line: string, isLine: boolean): WrittenLogin | undefined {
	const {
		host,
		beforePort = ':',
		account,
		password,
	} = LINES.find((form) => form.test(line))?.exec(line)?.groups ?? {};
	// Columns with a number among them may be anything.
	if (beforePort !== ':' && !isLine) return undefined;
	// Two addresses are a list, and no login.
	if (!password || FORMS.address(password.split(/[;,]/)[0] ?? '')) return undefined;
	// As a URL, since masking takes what follows the colon of a bare name for a password.
	return { site: host && `tcp://${host}`, account, password };
}

/** Their colons part no login. */
const NO_LINE = new RegExp(`^${SCHEME}${IPV6}|^mailto:[^:|;]*$`, 'i');

export function loginsIn(text: string, isLine: boolean): WrittenLogin[] {
	const asReleased = (part: string) => (NO_LINE.test(part) ? [] : releasedLoginsIn(part, isLine));
	if (!holdsNewLine(text)) return asReleased(text);
	return text.split(/[\r\n]+/).flatMap((line) => loginOf(line.trim(), isLine) ?? asReleased(line));
}
