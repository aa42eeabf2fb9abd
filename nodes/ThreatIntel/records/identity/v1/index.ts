import { isRecord, type Json, type JsonRecord } from '../../../core/json';
import type { KindName } from '../../../core/kinds';
import { isMasked, MASK } from '../../../core/span';
import type { Field, Fields } from '../reader/fields';
import { compact, names } from '../reader/names';
import { hexId } from '../hexId';

/*
 * Frozen. Stored states hold digests of these keys and tickets hold these IDs, so any change here repeats records.
 */

export const ACCOUNT = names(
	'email emailaddress useremail victimemail mail username login loginname account accountname user',
);
export const CARD_NUMBER = names(
	'cardnumber pan ccnumber cardno cardnum ccnum creditcard creditcardnumber cc card',
);
const DOCUMENT_NAME = names('filename documentname name title path filepath url');
const HOST = names('host subdomain hostname ip value');

interface Names {
	id: string[];
	/** What tells records without an ID apart. The first must be there, or the whole record counts. */
	identity: string[][];
	subject: string[];
}

const ofHost = (...identity: string[]): Names => ({
	id: ['id'],
	identity: identity.map(names),
	subject: HOST,
});

export const NAMES: Record<KindName, Names> = {
	credential: {
		id: names('id credentialid uuid'),
		identity: [
			ACCOUNT,
			names('url loginurl site website origin service application host hostname domain'),
			names('username login loginname'),
		],
		subject: ACCOUNT,
	},
	card: {
		id: names('cardid id'),
		identity: [CARD_NUMBER, names('expirydate expiry expirationdate expdate exp'), ['nameoncard']],
		subject: CARD_NUMBER,
	},
	document: {
		id: names('id documentid docid fileid uuid'),
		identity: [DOCUMENT_NAME, names('path filepath url'), names('sha256 sha1 md5 filehash hash'), ACCOUNT],
		subject: DOCUMENT_NAME,
	},
	cve: { id: names('cveid id'), identity: [names('cve description')], subject: names('cveid cve') },
	vulnerability: ofHost('name', 'host', 'type', 'port', 'domainid'),
	host: ofHost('host', 'port', 'domainid'),
	port: ofHost('host ip', 'port', 'protocol', 'ip', 'domainid'),
	subdomain: ofHost('subdomain host', 'domainid'),
};

export const CHANGING = names(
	'severity baseseverity risk risklevel criticality riskscore updatedat modifiedat lastseen lastseenat fetchedat generatedat',
);
export const PASSWORD = names(
	'password plainpassword passwordplain plaintextpassword passwordplaintext passwd pass pwd pw',
);

/** The same whatever the order of its fields, and whichever of them are known to change. */
function canonical(value: Json): Json {
	if (Array.isArray(value)) return value.map(canonical);
	if (!isRecord(value)) return value;
	return Object.entries(value)
		.filter(([name]) => !CHANGING.includes(compact(name)))
		.sort(([a], [b]) => (a < b ? -1 : 1))
		.map(([name, inner]) => [name, canonical(inner)]);
}

/** Addresses and host names have no case. A path or a password in a raw line has. */
const withoutCase = (text: string) => (/[/:\\]/.test(text) ? text : text.toLowerCase());

/** The fields that hold the record's own ID: all of them, or none. */
export function idFieldsOf(kind: KindName, fields: Fields, idPaths?: string[]): Field[] {
	const found = idPaths?.map((path) => fields.at(path)) ?? [fields.own(NAMES[kind].id)];
	return found.every((field) => field !== undefined) ? found : [];
}

export function identityOf(kind: KindName, fields: Fields): string[] | undefined {
	const values = NAMES[kind].identity.map((list) => withoutCase(fields.find(list)?.text ?? ''));
	// A site without its account would fold everyone who uses the site into one record.
	return values[0] ? values : undefined;
}

/** The original values that masking changed. */
function hiddenValues(original: Json, masked: Json | undefined): Json[] {
	if (typeof original !== 'object' || original === null) return original === masked ? [] : [original];
	return Object.entries(original).flatMap(([name, inner]) =>
		hiddenValues(inner, (masked as JsonRecord | undefined)?.[name]),
	);
}

export interface Row {
	kind: KindName;
	raw: Fields;
	idPaths?: string[];
}

/** `mask` must mask as the first release did, since what it hides tells two leaks of one account apart. */
export function keyOf({ kind, raw, idPaths }: Row, mask: () => JsonRecord): string {
	const id = idFieldsOf(kind, raw, idPaths);
	if (id.length > 0) return JSON.stringify([kind, ...id.map(({ text }) => text)]);
	const identity = identityOf(kind, raw);
	if (!identity) return JSON.stringify([kind, { record: canonical(raw.record) }]);
	if (kind !== 'credential') return JSON.stringify([kind, { identity, secret: null }]);
	const password = raw.own(PASSWORD)?.raw;
	const isKnown = password !== undefined && !isMasked(password);
	const secret = isKnown ? password : hiddenValues(raw.record, mask()).map(String).sort();
	return JSON.stringify([kind, { identity, secret }]);
}

/** Made from masked values, so that no secret enters it. */
export function findingIdOf({ kind, raw, idPaths }: Row, masked: Fields): string {
	const id = idFieldsOf(kind, raw, idPaths).map(({ text }) => text);
	const maskedId = idFieldsOf(kind, masked, idPaths).map(({ text }) => text);
	if (id.length > 0 && id.every((text, index) => text === maskedId[index])) return hexId(kind, ...id);
	const identity = identityOf(kind, masked);
	// A login that is also the password is masked, and all else must then tell it from the next such login.
	const isNamed = identity && !(kind === 'credential' && identity[0] === MASK);
	return hexId(kind, isNamed ? { identity } : { record: canonical(masked.record) });
}

const ANY_ADDRESS = /(?<![\w.%+-])[\w.%+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,9}/i;

export function subjectOf(kind: KindName, fields: Fields, path?: string): Field | undefined {
	const found = (path ? fields.at(path) : undefined) ?? fields.find(NAMES[kind].subject);
	return found ?? (kind === 'credential' ? fields.match(ANY_ADDRESS) : undefined);
}
