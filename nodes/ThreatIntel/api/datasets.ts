import type { KindName } from '../core/kinds';
import type { ListRoute } from './lists';

/** The watched values that a dataset can be asked about. */
export type WatchedSource = 'domain' | 'email' | 'bin' | 'domainId' | 'keyword' | 'group';

/** A dataset whose source is `all` is one list, and is asked about nothing. */
export type Source = WatchedSource | 'all';

export interface Dataset extends ListRoute {
	kind: KindName;
	source: Source;
	isDated: boolean;
	/** Only for a route that the user gave: its query, in which `PLACEHOLDER` stands for the value. */
	query?: Record<string, string>;
}

export const PLACEHOLDER = '{}';

/** The query that asks a dataset about a value. The service's own routes name their parameter after the source. */
export function queryFor({ source, query }: Dataset, value: string): Record<string, string> {
	if (!query) return { [source]: value };
	return Object.fromEntries(
		Object.entries(query).map(([name, text]) => [name, text.split(PLACEHOLDER).join(value)]),
	);
}

const LEAKS = '/api/v1/dataleaks';
const EXPOSURE = '/api/v1/exposure';

/** By the operation that reads each. `domainId` is the contract's for hosts, and assumed for the others. */
// prettier-ignore
export const DATASETS = {
	getCredentials:        { kind: 'credential',    source: 'domain',   path: `${LEAKS}/credentials`,        listKey: 'credentials',     isDated: true },
	getCredentialsByEmail: { kind: 'credential',    source: 'email',    path: `${LEAKS}/credentials/email`,  listKey: 'credentials',     isDated: true },
	getDocuments:          { kind: 'document',      source: 'domain',   path: `${LEAKS}/documents`,          listKey: 'documents',       isDated: true },
	getCards:              { kind: 'card',          source: 'bin',      path: `${LEAKS}/paymentcards/bins`,  listKey: 'cards',           isDated: true },
	getCves:               { kind: 'cve',           source: 'domainId', path: `${EXPOSURE}/cves`,            listKey: 'cves',            isDated: true },
	getHosts:              { kind: 'host',          source: 'domainId', path: `${EXPOSURE}/hosts`,           listKey: 'hosts',           isDated: false },
	getPorts:              { kind: 'port',          source: 'domainId', path: `${EXPOSURE}/ports`,           listKey: 'ports',           isDated: false },
	getSubdomains:         { kind: 'subdomain',     source: 'domainId', path: `${EXPOSURE}/subdomains`,      listKey: 'subdomains',      isDated: false },
	getVulnerabilities:    { kind: 'vulnerability', source: 'domainId', path: `${EXPOSURE}/vulnerabilities`, listKey: 'vulnerabilities', isDated: false },
} as const satisfies Record<string, Dataset>;

export const ROUTES = {
	health: '/health',
	watchlists: '/api/v1/watchlists',
	leakStats: `${LEAKS}/stats`,
	leakUser: `${LEAKS}/user`,
} as const;
