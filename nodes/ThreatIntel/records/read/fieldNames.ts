import type { KindName } from '../../core/kinds';
import type { Field, Fields } from './fields';
import { names } from './names';

/* Names that are looked up as they are: best first, in lower case and without separators. Keys depend on most. */

export const ACCOUNT = names(
	'email emailaddress useremail victimemail mail username login loginname account accountname user',
);
export const CARD_NUMBER = names(
	'cardnumber pan ccnumber cardno cardnum ccnum creditcard creditcardnumber cc card',
);
export const EXPIRY = names('expirydate expiry expirationdate expdate exp');
const DOCUMENT_NAME = names('filename documentname name title path filepath url');
export const DOCUMENT_PLACE = names('path filepath url');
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
		identity: [CARD_NUMBER, EXPIRY, ['nameoncard']],
		subject: CARD_NUMBER,
	},
	document: {
		id: names('id documentid docid fileid uuid'),
		identity: [DOCUMENT_NAME, DOCUMENT_PLACE, names('sha256 sha1 md5 filehash hash'), ACCOUNT],
		subject: DOCUMENT_NAME,
	},
	cve: { id: names('cveid id'), identity: [names('cve description')], subject: names('cveid cve') },
	vulnerability: ofHost('name', 'host', 'type', 'port', 'domainid'),
	host: ofHost('host', 'port', 'domainid'),
	port: ofHost('host ip', 'port', 'protocol', 'ip', 'domainid'),
	subdomain: ofHost('subdomain host', 'domainid'),
	// Only for a record that names no victim. records/victim.ts reads the others.
	ransomware: { id: names('id uuid postid'), identity: [], subject: [] },
};

export const SEVERITY = names('severity baseseverity risk risklevel criticality riskscore');
export const DEVICE = names('device devicename computername machinename machineid');
export const SOURCE = names('source sourcename breach breachname leakname malware malwarefamily stealer');
export const FOUND_AT = names('createdat discoveredat detectedat firstseen firstseenat addedat indexedat');
/** For a record that does not say when it was found. */
export const OTHER_TIME = names(
	'leakedat leakdate breachdate compromisedat datecompromised publishedat observedat timestamp date',
);
export const CHANGING = [
	...SEVERITY,
	...names('updatedat modifiedat lastseen lastseenat fetchedat generatedat'),
];
export const PASSWORD = names(
	'password plainpassword passwordplain plaintextpassword passwordplaintext passwd pass pwd pw',
);

/** The fields that hold the record's own ID: all of them, or none. */
export function idFieldsOf(kind: KindName, fields: Fields, idPaths?: string[]): Field[] {
	const found = idPaths?.map((path) => fields.at(path)) ?? [fields.own(NAMES[kind].id)];
	return found.every((field) => field !== undefined) ? found : [];
}

const ANY_ADDRESS = /(?<![\w.%+-])[\w.%+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,9}/i;

export function subjectFieldOf(kind: KindName, fields: Fields, path?: string): Field | undefined {
	const found = (path ? fields.at(path) : undefined) ?? fields.find(NAMES[kind].subject);
	return found ?? (kind === 'credential' ? fields.match(ANY_ADDRESS) : undefined);
}
