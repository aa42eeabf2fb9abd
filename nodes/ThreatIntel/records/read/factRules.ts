import { findCardNumbers, wholeCardNumber } from '../../core/cardNumbers';
import { names } from './names';
import type { Rule } from './rule';

/* Keys and IDs are made from what these rules find. A record that a change reads otherwise comes once more. */

/** Such as "password used". */
const inThePast = (verbs: string) =>
	names('password credential hash cookie token secret cvv pin')
		.flatMap((secret) => names(verbs).map((verb) => `${secret} ${verb}`))
		.join(', ');

/** What only tells about a secret. These come first, since their names say "password" too. */
const ABOUT_SECRETS: Rule[] = [
	{
		fact: 'passwordType',
		form: 'term',
		endings: 'password type, hash type, secret type, algorithm, algorithm type, algorithm name',
		inSecrets: true,
	},
	{ fact: 'passwordType', form: 'algorithm', endings: 'hash', inSecrets: true },
	{ fact: 'hasCode', form: 'flag', endings: 'has cvv, has track', inSecrets: true },
	{ fact: 'hasCookies', form: 'flag', endings: 'has cookie, has session, has token', inSecrets: true },
	{
		fact: 'hasCookies',
		form: 'count',
		endings: 'cookie count, count cookie, number cookie',
		inSecrets: true,
	},
	{
		fact: 'figure',
		form: 'flag',
		endings: 'passwordless, has password, plain, hash',
		inSecrets: true,
	},
	{ fact: 'figure', form: 'count', endings: 'count, count password, number password', inSecrets: true },
	{ fact: 'figure', form: 'few', endings: 'used, seen', inSecrets: true },
	// `password_set` may be the day on which it was set, or a set of passwords.
	{
		fact: 'figure',
		form: 'writtenTime',
		endings: `${inThePast('used seen set')}, last used, last seen, last set`,
		inSecrets: true,
	},
	{ fact: 'figure', form: 'time', endings: 'changed', inSecrets: true },
	{ fact: 'figure', form: 'flag', endings: 'set, changed', inSecrets: true },
	{ fact: 'cookieName', form: 'text', endings: 'cookie name, session name, token name', inSecrets: true },
];

const SECRETS: Rule[] = [
	{ fact: 'password', form: 'password', endings: 'plain, plain password, password clear, secret clear' },
	{ fact: 'hash', form: 'password', endings: 'password hash, hash password' },
	{
		fact: 'password',
		form: 'password',
		endings: 'password, password masked, credential, ^secret, credential secret',
	},
	{
		fact: 'hash',
		form: 'password',
		endings: 'hash',
		notUnder: 'file email login malware log doc device card',
	},
	{ fact: 'session', form: 'any', endings: 'cookie, session, session id, token' },
	{ fact: 'session', form: 'opaque', endings: 'auth' },
	{ fact: 'securityCode', form: 'any', endings: 'cvv, cvv code, cvv number' },
	{ fact: 'securityCode', form: 'code', endings: 'card code, cid' },
	{ fact: 'track', form: 'any', endings: 'track' },
	{ fact: 'track', form: 'digits', endings: 'card dump' },
	{ fact: 'secret', form: 'any', endings: 'password, secret, salt, pin, pin code, hash, answer' },
	{
		fact: 'password',
		form: 'any',
		endings:
			'password used, password seen, password set, password history, password last used, password last seen',
	},
	{
		fact: 'secret',
		form: 'any',
		endings: inThePast('used seen set changed'),
	},
];

const NOT_THE_SITE = 'email source dump file device os bot reference';

const LOGINS: Rule[] = [
	{ fact: 'id', form: 'id', endings: '^card id, ^id, ^credential id, ^doc id' },
	{
		fact: 'leakedAt',
		form: 'time',
		endings:
			'infection time, infection, compromise time, compromise, log time, time log, malware time, breach time, breach, leak time, leak, dump time, source time',
		notNamed: 'last',
	},
	{
		fact: 'account',
		form: 'address',
		endings:
			'email, email address, login, account, identity, identity name, user, login id, user id, account id, credential id',
		notUnder: 'source reference',
		inSecrets: true,
	},
	{
		fact: 'account',
		form: 'login',
		endings: 'login, login id, login name, account, account name, identity, identity name, user',
		notNamed: 'has count number last',
		notUnder: 'device os host bot source reference',
		inSecrets: true,
	},
	{
		fact: 'account',
		form: 'login',
		endings: 'email',
		notNamed: 'has count number',
		notUnder: 'source reference',
	},
	{
		fact: 'site',
		form: 'site',
		endings:
			'login url, credential url, target url, app url, site url, origin url, url, site, origin, target, app, target subdomain, login domain, target domain, app domain, site domain, url domain, url host, site name, app name',
		notNamed: 'leak log breach malware',
		notUnder: NOT_THE_SITE,
		inSecrets: true,
	},
	{ fact: 'site', form: 'url', endings: 'login, address, src', notUnder: NOT_THE_SITE },
	{
		fact: 'device',
		form: 'label',
		endings:
			'device name, device hostname, device host, user hostname, infection hostname, infection host, bot name',
		notNamed: 'os',
		inSecrets: true,
	},
	{
		fact: 'site',
		form: 'site',
		endings: 'host, hostname, host name, subdomain, domain, domain name',
		notNamed: 'malware user account',
		notUnder: NOT_THE_SITE,
		inSecrets: true,
	},
	{
		fact: 'device',
		form: 'computer',
		endings: 'hostname, host name, host',
		notUnder: 'email source app site url',
	},
	{ fact: 'device', form: 'label', endings: 'device', notNamed: 'os has type' },
	{ fact: 'deviceId', form: 'id', endings: 'hwid, device id, bot id, host id, bot' },
	{
		fact: 'app',
		form: 'name',
		endings: 'app name, site name, app, site, target, url',
		notUnder: NOT_THE_SITE,
	},
	{ fact: 'ip', form: 'ip', endings: 'ip, ip address', notNamed: 'last' },
	{
		fact: 'malware',
		form: 'name',
		endings:
			'malware family, malware family name, malware name, threat family, bot family, infection family, ^family, threat name, malware type, malware, threat',
		notNamed: 'has',
		inSecrets: true,
	},
	{
		fact: 'source',
		form: 'name',
		endings:
			'breach title, breach name, leak title, leak name, source title, source name, dump title, dump name, breach, source, leak, dump, credential set name, origin, origin name, ^title, src, log name, file name, file',
		notNamed: 'has type',
	},
	{
		fact: 'sourceId',
		form: 'id',
		endings: 'log id, infection id, breach id, leak id, source id, dump id, file id, breach, source',
		notNamed: 'has',
	},
	{
		fact: 'category',
		form: 'term',
		endings: '^type, source type, leak type, breach type, log type, threat type, doc type, origin type',
	},
];

const CARDS: Rule[] = [
	{
		fact: 'cardNumber',
		form: 'cardNumber',
		endings: 'card number, card, ^number, card masked, number masked, masked number',
	},
	{ fact: 'bin', form: 'bin', endings: 'bin, bin number' },
	{ fact: 'last4', form: 'code', endings: 'last4' },
	{ fact: 'expiresOn', form: 'expiry', endings: 'expiry, expiry time' },
	{ fact: 'month', form: 'month', endings: 'expiry month, card month, ^month' },
	{ fact: 'year', form: 'year', endings: 'expiry year, card year, ^year' },
	{ fact: 'holder', form: 'name', endings: 'name card, holder, holder name, card name' },
];

export const FACT_RULES: Rule[] = [...ABOUT_SECRETS, ...SECRETS, ...LOGINS, ...CARDS];

const hasDigits = (text: string) => !text.includes('@') && /(?:\d[ -]?){5}/.test(text);

/** Some services call the card's own number its account number. */
const isOtherNumber = (text: string) =>
	hasDigits(text) && !/^[2-6]\d{14}/.test(wholeCardNumber(text) ?? '') && findCardNumbers(text).length === 0;

export const BANK_DETAILS: Rule = {
	fact: 'secret',
	form: hasDigits,
	endings:
		'bank account, bank account number, bank account id, iban, iban number, iban code, routing, routing number, routing code, ssn, ssn number',
};

/** Beside a card, an account that is a number is a bank's. In a credential it may be the login. */
export const ACCOUNT_NUMBER: Rule = {
	fact: 'secret',
	form: isOtherNumber,
	endings: 'account, account number',
};
