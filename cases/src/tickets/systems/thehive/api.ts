import { naming } from '../../../../../nodes/ThreatIntel/core/input';
import { HttpClient, type Login } from '../../../http';
import { parseSiteUrl } from '../fields';

export const THEHIVE_CREDENTIAL = 'theHiveProjectApi';

const PAGE_SIZE = 200;

export const siteOf = ({ credential }: Login): string =>
	naming("The TheHive credential's URL", () => parseSiteUrl(credential.url));

export const theHiveClient = (login: Login): HttpClient =>
	new HttpClient(login, {
		system: 'TheHive',
		baseUrl: `${siteOf(login)}/api/v1`,
		skipsCertificateCheck: login.credential.allowUnauthorizedCerts === true,
	});

/** A condition in TheHive's query language. */
export const test = (
	operator: '_eq' | '_ne' | '_gte' | '_startsWith',
	_field: string,
	_value: string | number,
) => ({
	[operator]: { _field, _value },
});

export const filter = (..._and: object[]) => ({ _name: 'filter', _and });

/** Newest first. */
export async function queryAll<Row>(http: HttpClient, steps: object[]): Promise<Row[]> {
	const rows: Row[] = [];
	const sort = { _name: 'sort', _fields: [{ _createdAt: 'desc' }] };
	for (;;) {
		const query = [...steps, sort, { _name: 'page', from: rows.length, to: rows.length + PAGE_SIZE }];
		const page = await http.request<Row[]>('POST', '/query', { body: { query } });
		rows.push(...page);
		if (page.length < PAGE_SIZE) return rows;
	}
}

export const listUsers = async (http: HttpClient): Promise<Array<{ login: string; name: string }>> =>
	await queryAll(http, [{ _name: 'listUser' }]);
