import type { KindName } from '../core/kinds';

/** What a dataset is asked about. Each is also the name of its query parameter. */
export type Source = 'domain' | 'email' | 'bin' | 'domainId';

export interface Dataset {
	kind: KindName;
	source: Source;
	path: string;
	/** The key that may hold the list in place of `data`. */
	listKey: string;
	isDated: boolean;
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
