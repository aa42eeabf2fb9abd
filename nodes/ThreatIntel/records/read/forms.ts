import { addressKey, hostKey } from '../../core/hosts';
import { wholeCardNumber } from '../../core/cardNumbers';
import { rememberingLast } from '../../core/remember';
import { isMonth, readExpiry, readTime } from './times';

const LABEL = String.raw`[\p{L}\p{N}_-]{1,63}`;
export const HOST_NAME = String.raw`(?:${LABEL}\.){1,9}(?:\p{L}{2,24}|xn--[a-z\d-]{1,59})`;
export const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;

const BARE_SITE = new RegExp(String.raw`^(?:\*?\.)?(${HOST_NAME}|${IPV4})\.?(?::\d{1,5})?(?:[/?#]|$)`, 'iu');
const URL_SITE =
	/^[a-z][a-z\d+.-]{1,20}:\/\/(?:[^\s/]{0,400}@)?(\[[\da-f:.]{2,45}\]|[\p{L}\p{N}_.*-]{1,253})(?:[:|/?#\s]|$)/iu;
export const ADDRESS = String.raw`[\p{L}\p{N}_.%+'-]{1,64}@${HOST_NAME}`;
const WHOLE_ADDRESS = new RegExp(`^${ADDRESS}$`, 'iu');
export const ADDRESS_IN_TEXT = new RegExp(String.raw`(?<![\p{L}\p{N}_.%+-])(?!')${ADDRESS}`, 'iu');

const IPV6_SITE =
	/^(?:\[([\da-f:.]{2,45})\](?::\d{1,5})?(?:\/|$)|([\da-f]{0,4}:[\da-f]{0,4}:[\da-f:.]{1,35})$)/i;

/** In brackets, as that of a URL is. */
function ipv6In(text: string): string | undefined {
	const [, bracketed, bare] = IPV6_SITE.exec(text) ?? [];
	const host = (bracketed ?? bare) && `[${bracketed ?? bare}]`;
	return host && URL.canParse(`http://${host}`) ? host : undefined;
}

const refanged = (text: string) => (text.includes('[') ? text.replace(/\[([.:@])\]/g, '$1') : text);

/** The host of a URL or a bare host name, also where the service has defanged it. */
export const hostOf = rememberingLast((text: string): string | undefined => {
	const plain = refanged(text);
	const host = (URL_SITE.exec(plain) ?? BARE_SITE.exec(plain))?.[1] ?? ipv6In(text);
	return host?.replace(/^\*?\.|\.$/g, '').toLowerCase();
});

/** The mailbox that a login names, as `addressKey` spells it. Undefined for a login that holds no address. */
export const addressOf = (login: string): string | undefined =>
	addressKey(refanged(login)) ?? addressKey(ADDRESS_IN_TEXT.exec(login)?.[0] ?? '');

const WINDOWS_LOGIN =
	/^\\{0,2}(?<domain>[^\s@\\/%]{1,253})(?:[\\/]|%5C)+(?<name>[^\s@\\/]{1,64}(?: \p{L}{1,30})?)$/iu;

/** The parts of `CORP\jdoe` or `example.com\jdoe`, in lower case. */
export function windowsLoginOf(login: string): { domain: string; name: string } | undefined {
	const { domain, name } = WINDOWS_LOGIN.exec(login)?.groups ?? {};
	return domain && name ? { domain: hostKey(domain), name: name.toLowerCase() } : undefined;
}

const NO_VALUE =
	'n/?a|none|null|nil|unknown|undefined|(?:not|no)[ _-](?:saved|stored|found|available|set|provided|captured|data|value|password|login|user(?:name)?)';
/** Without brackets or stars around them, these could be someone's password. */
const NO_VALUE_IF_MARKED = 'empty|blank|missing|unavailable|notsaved|nopassword|unk';
const MARKED_NO_VALUE = String.raw`[[({<*_-]+ ?(?:${NO_VALUE}|${NO_VALUE_IF_MARKED}) ?[\])}>*_-]+`;
const PLACEHOLDER = new RegExp(
	String.raw`^(?:[-?_.]{0,13}|<\w{1,11}>|empty|${NO_VALUE}|${MARKED_NO_VALUE})$`,
	'i',
);

/** What services write where they have no value. */
export const isPlaceholder = (text: string): boolean => text.length <= 30 && PLACEHOLDER.test(text);

/** Whether the service sent a password or a code without giving it away. */
export const isWithheld = (text: string): boolean =>
	/[*•●]{3}|^.{0,3}[*•●]{2}.{0,3}$|^x{3,}$|^.{1,3}x{5,}.{0,3}$|^\W?(?:redacted|hidden|masked|withheld)\W?$/i.test(
		text,
	);

const HASH = new RegExp(
	[
		String.raw`^(?:0x|\*)?(?:[\da-f]{8}){4,16}(?:$|[:$|])`,
		String.raw`^\$[\w-]{1,20}\$\S{16}`,
		String.raw`^\{[\w-]{3,12}\}\S{16}`,
		String.raw`^(?:pbkdf2|argon2|bcrypt|scrypt|sha\d|md5)[\w-]{0,10}[$:]\S{16}`,
		String.raw`^(?:[\w+/]{22}==|[\w+/]{27}=|[\w+/]{43}=|[\w+/]{86}==)$`,
	].join('|'),
	'i',
);

export const isHash = (text: string): boolean => HASH.test(text);

/** A card's magnetic stripe: the number, for track 1 the holder, and then the year and month of expiry. */
export const TRACK =
	/(?<!\d)(?<number>\d{12,19})(?:=|\^[^^]{0,40}\^|D(?=\d{7,20}F?(?!\w)))(?<year>\d\d)(?<month>[01]\d)\d{3}/;

const matching = (pattern: RegExp) => (text: string) => pattern.test(text);
const isTime = (text: string) => readTime(text) !== undefined || isMonth(text);
const isText = (text: string) => text.length <= 2000;
const isFlag = matching(/^(?:[01yn]|true|false|yes|no)$/i);

/** Neither a number, nor a switch, nor a line with a password in it. */
const isName = (text: string) =>
	text.length <= 300 &&
	/\p{L}/u.test(text) &&
	!isFlag(text) &&
	!/[\r\n]|\S[|;]\S|\S:[^\s/\\\d]|\p{L}:\d/u.test(text);

/** A field counts as what its name says only if its value has the form for it. */
export const FORMS = {
	any: () => true,
	text: isText,

	name: isName,
	/** A name that is no link. */
	label: (text) => isName(text) && !text.includes('://'),
	id: (text) => text.length <= 200 && !/^(?:true|false)$/.test(text),
	/** A word or a few, as from a fixed list. */
	term: matching(
		/^(?:\p{L}[\p{L} _/&+.,()-]{0,59}|[a-z][a-z _-]{0,20}\d{1,3}(?:[ _-]?[a-z]{1,12})?|\d{1,3})$/iu,
	),
	flag: isFlag,
	count: matching(/^-?\d{1,9}(?:\.\d{1,20})?$/),
	few: matching(/^\d{1,3}$/),
	time: isTime,
	/** Not digits alone, which could be a password. */
	writtenTime: (text) => /\D/.test(text) && isTime(text),
	address: rememberingLast(matching(WHOLE_ADDRESS)),
	login: (text) => text.length <= 320 && !/^(?:true|false)$|:\/\//.test(text),
	url: matching(URL_SITE),
	site: (text) => hostOf(text) !== undefined,
	computer: matching(/^(?=.*\p{L})[\p{L}\p{N}_ '’()-]{2,64}(?:\.(?:local|lan|home|localdomain))?$/iu),
	ip: matching(
		new RegExp(String.raw`^(?:${IPV4}|[\da-f]{0,4}(?::[\da-f.]{0,15}){2,7})(?:[:/]\d{1,5})?$`, 'i'),
	),
	/** Not a small number, which under `passwords` is how many there are. */
	password: (_, value?: unknown) => typeof value === 'string' || Number(value) >= 1000,
	/** Not a word such as "sso", which says how one signs in. */
	opaque: matching(/^(?=.*\d).{8}|.{16}/),
	algorithm: matching(/^(?:md[45]|sha[ -]?\d{1,3}|ntlm|bcrypt|scrypt|argon2\w{0,2}|pbkdf2)$/i),
	cardNumber: (text) =>
		(wholeCardNumber(text)?.length ?? 0) >= 12 ||
		/^(?:\d[ -]?){0,8}(?:[*x•#.][ -]?){2,15}\d{0,4}$/i.test(text),
	bin: matching(/^\d{6,11}$/),
	code: matching(/^\d{3,4}$/),
	digits: matching(/\d{8}/),
	expiry: (text) => readExpiry(text) !== undefined,
	month: matching(/^(?:0?[1-9]|1[0-2])$/),
	year: matching(/^(?:20)?\d\d$/),
} satisfies Record<string, (text: string, value?: unknown) => boolean>;

export type Form = keyof typeof FORMS;

/** For a value under an unknown name: one word of letters with digits or symbols, in no form that we know. */
export const mayBePassword = (text: string): boolean =>
	/^(?=.*\p{L})(?=.*[\d!#$%&*?@^~+=])\S{6,100}$/u.test(text) &&
	!(FORMS.address(text) || FORMS.site(text) || isTime(text) || FORMS.ip(text));
