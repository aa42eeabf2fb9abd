import type { INodeCredentialDescription, INodeProperties } from 'n8n-workflow';
import {
	parseBoolean,
	parsePhrase,
	refuse,
	naming,
	type Parser,
} from '../../../../nodes/ThreatIntel/core/input';
import type { OperationCall } from '../../case-node/operation';
import { parseWebAddress } from '../../database/credential';
import type { DirectoryKind } from '../../database/tables/containment';
import { loginOf } from '../../http';
import { activeDirectory } from './activeDirectory';
import type { Directory } from './directory';
import { entraId } from './entraId';
import { LdapConnection } from './ldap';
import { OAUTH2_CREDENTIAL, oAuth2LoginOf } from './oAuth2';
import { okta } from './okta';

const BASE_DN: INodeProperties = {
	displayName: 'Base DN',
	name: 'baseDn',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. DC=example,DC=com',
	description: 'Where your users are in the directory',
};

const OKTA_URL: INodeProperties = {
	displayName: 'Okta URL',
	name: 'oktaUrl',
	type: 'string',
	default: '',
	placeholder: 'e.g. https://example.okta.com',
	description: "Leave it empty to use the credential's",
};

const GRAPH_URL: INodeProperties = {
	displayName: 'Graph URL',
	name: 'graphUrl',
	type: 'string',
	required: true,
	default: 'https://graph.microsoft.com',
	description: 'Change it only for a national cloud',
};

const MARK_AS_COMPROMISED: INodeProperties = {
	displayName: 'Mark as Compromised',
	name: 'markAsCompromised',
	type: 'boolean',
	default: false,
	description:
		'Whether to also confirm the user as compromised in ID Protection. It needs the permission IdentityRiskyUser.ReadWrite.All, and acts through your Conditional Access policies.',
};

const parseBaseDn: Parser<string> = (value) => {
	const text = parsePhrase(value).replace(/^["“](.*)["”]$/, '$1');
	return /^(?:\w+=.+, ?)?DC=[^,]+$/i.test(text)
		? text
		: refuse('is not a distinguished name', 'Write it like OU=Staff,DC=example,DC=com.');
};

/** People copy the address of the page that they are on, with its path. */
const parseOrigin: Parser<string> = (value) => new URL(parseWebAddress(value)).origin;

export interface DirectoryType {
	label: string;
	/** One of n8n's own credential types. */
	credential: INodeCredentialDescription;
	fields: INodeProperties[];
	/** Reads its settings and its credential, and sends nothing yet. */
	open(call: OperationCall, name: string): Promise<Directory>;
}

export const DIRECTORY_TYPES: Record<DirectoryKind, DirectoryType> = {
	activeDirectory: {
		label: 'Active Directory',
		credential: { name: 'ldap', displayName: 'LDAP Credential', required: true },
		fields: [BASE_DN],
		async open({ context, parameters }, name) {
			const baseDn = parameters.required(BASE_DN, parseBaseDn);
			return activeDirectory(new LdapConnection(await context.getCredentials('ldap'), name), name, baseDn);
		},
	},
	entraId: {
		label: 'Entra ID',
		credential: { name: OAUTH2_CREDENTIAL, displayName: 'Entra ID Credential', required: true },
		fields: [GRAPH_URL, MARK_AS_COMPROMISED],
		async open({ context, parameters }, name) {
			return entraId(await oAuth2LoginOf(context), name, {
				url: parameters.required(GRAPH_URL, parseOrigin),
				marksAsCompromised: parameters.required(MARK_AS_COMPROMISED, parseBoolean),
			});
		},
	},
	okta: {
		label: 'Okta',
		credential: { name: 'oktaApi', displayName: 'Okta Credential', required: true },
		fields: [OKTA_URL],
		async open({ context, parameters }, name) {
			const login = await loginOf(context, 'oktaApi');
			const url =
				parameters.optional(OKTA_URL, parseOrigin) ??
				naming("The Okta credential's 'URL'", () => parseOrigin(login.credential.url));
			return okta(login, name, url);
		},
	},
};
