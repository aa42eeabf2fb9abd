import { isIPv6 } from 'node:net';
import {
	isBlank,
	naming,
	numberIn,
	oneOf,
	parseBoolean,
	parseText,
	parseToken,
	refuse,
	type Parser,
} from '../../../nodes/ThreatIntel/core/input';

export const CASES_CREDENTIAL = 'threatIntelCasesApi';

/** For a node's description. Without a label of its own, the editor calls each credential "Credential". */
export const CASES_CREDENTIAL_FIELD = { name: CASES_CREDENTIAL, displayName: 'Cases', required: true };

export interface BuiltInLogin {
	type: 'builtIn';
	accessKey: string;
}

export interface PostgresLogin {
	type: 'postgres';
	host: string;
	port: number;
	database: string;
	user: string;
	password: string;
	usesTls: boolean;
}

/** The credential, read. */
export interface TenantAccess {
	tenant: string;
	dashboardUrl?: string;
	login: BuiltInLogin | PostgresLogin;
}

/** Tells a tenant from all others that this process uses, whoever logs in to it. */
export const tenantKeyOf = ({ tenant, login }: TenantAccess): string =>
	login.type === 'builtIn' ? tenant : `${login.host}:${login.port}/${login.database}/${tenant}`;

const MIN_ACCESS_KEY_LENGTH = 12;

export const parseTenant: Parser<string> = (value) => {
	const tenant = parseToken(value).toLowerCase().replace(/\s+/g, '-');
	return /^[a-z\d][a-z\d-]{0,39}$/.test(tenant)
		? tenant
		: refuse('is not a valid name', 'Use up to 40 letters from a to z, digits and hyphens.');
};

/** Gives an address with no slash at its end, and with no character that could end a link. */
export const parseWebAddress: Parser<string> = (value) => {
	const text = parseToken(value);
	const address = (text.includes('://') ? text : `https://${text}`).replace(/\/+$/, '');
	return /^https?:\/\/[\w.:-]+(?:\/[\w.~%/-]*)?$/i.test(address)
		? address
		: refuse('is not a web address', 'Copy it from the browser, without what follows a ? or #.');
};

export const parseAccessKey: Parser<string> = (value) => {
	const key = isBlank(value) ? '' : parseText(value);
	return key.length >= MIN_ACCESS_KEY_LENGTH
		? key
		: refuse('is too short', `Make one up, of at least ${MIN_ACCESS_KEY_LENGTH} characters.`);
};

/** A pasted connection string is refused, since the driver's error would quote it with its password. */
const parseHost: Parser<string> = (value) => {
	const host = parseToken(value).replace(/^\[(.*)\]$/, '$1');
	return isIPv6(host) || !/[\s:@=]/.test(host)
		? host
		: refuse(
				'is not a host',
				'Enter only its name or address. The port, user and password have fields of their own.',
			);
};

export function readTenantAccess(credential: Record<string, unknown>): TenantAccess {
	const read = <T>(label: string, value: unknown, parse: Parser<T>): T =>
		naming(`'${label}' in the Threat Intel Cases credential`, () => parse(value));

	const readLogin = (): TenantAccess['login'] => {
		if (read('Database', credential.database, oneOf(['builtIn', 'postgres'])) === 'builtIn')
			return { type: 'builtIn', accessKey: read('Access Key', credential.accessKey, parseAccessKey) };
		return {
			type: 'postgres',
			host: read('Host', credential.host, parseHost),
			port: read('Port', credential.port, numberIn(1, 65_535)),
			database: read('Database Name', credential.databaseName, parseText),
			user: read('User', credential.user, parseText),
			password: String(credential.password ?? ''),
			usesTls: read('Use TLS', credential.usesTls, parseBoolean),
		};
	};

	const { tenant, dashboardUrl } = credential;
	return {
		tenant: read('Tenant', tenant, parseTenant),
		dashboardUrl: isBlank(dashboardUrl) ? undefined : read('Dashboard URL', dashboardUrl, parseWebAddress),
		login: readLogin(),
	};
}
