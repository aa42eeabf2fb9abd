import { isDomainAllowed } from 'n8n-workflow';
import { Fault } from '../../../../../nodes/ThreatIntel/core/fault';
import {
	naming,
	parseToken,
	refuse,
	tryParse,
	type Parser,
} from '../../../../../nodes/ThreatIntel/core/input';
import { countOf, textOf } from '../../../../../nodes/ThreatIntel/core/json';
import { HttpClient, type Login } from '../../../http';

export const SERVICENOW_CREDENTIAL = 'serviceNowBasicApi';

const PAGE_SIZE = 200;

/** A column that an access rule hides is left out without a word. */
export type Row = Record<string, { value: string; display_value: string } | undefined>;

export const valueOf = (row: Row, column: string): string => row[column]?.value ?? '';

const parseSubdomainToSite: Parser<string> = (value) => {
	const pattern = /^(?:https?:\/\/)?([\w-]+)(?:\.service-now\.com(?:\/.*)?)?$/;
	const subdomain = pattern.exec(parseToken(value).toLowerCase())?.[1];
	if (subdomain) return `https://${subdomain}.service-now.com`;
	return refuse(
		'is not the name of an instance',
		"Give what stands before .service-now.com, or set the option 'Site URL'.",
	);
};

/** `siteUrl` comes from a workflow's author, so it is held to the credential's Allowed HTTP Request Domains. */
export function siteOf({ credential }: Login, siteUrl?: string): string {
	if (siteUrl === undefined || siteUrl === tryParse(parseSubdomainToSite, credential.subdomain))
		return naming("The ServiceNow credential's Subdomain", () => parseSubdomainToSite(credential.subdomain));
	const mode = credential.allowedHttpRequestDomains ?? 'all';
	const allowedDomains = (mode === 'domains' && textOf(credential.allowedDomains)) || '';
	if (mode === 'all' || (allowedDomains && isDomainAllowed({ url: siteUrl, allowedDomains }))) return siteUrl;
	return refuse(
		"The ServiceNow credential may not be sent to the 'Site URL'",
		"Remove that option, or add its host to the credential's Allowed HTTP Request Domains.",
	);
}

/** A caret would start a further condition. */
export const escaped = (text: string): string => text.replaceAll('^', '^^');

/** ServiceNow's Table API. */
export class Tables {
	private readonly http: HttpClient;

	constructor(login: Login, site: string) {
		this.http = new HttpClient(login, { system: 'ServiceNow', baseUrl: `${site}/api/now/table` });
	}

	/** Reads or writes one row, and gives these columns of it. */
	async row(method: 'GET' | 'POST' | 'PATCH', path: string, columns: string[], body?: object): Promise<Row> {
		const query = { sysparm_fields: columns.join(), sysparm_display_value: 'all' };
		return (await this.http.request<{ result: Row }>(method, path, { query, body })).result;
	}

	/** Access rules take rows out of a page after it has been cut, so a short or empty page need not be the last. */
	async page(table: string, condition: string, columns: string[], { offset = 0, limit = PAGE_SIZE } = {}) {
		const { body, headers } = await this.http.exchange<{ result: Row[] }>('GET', `/${table}`, {
			query: {
				sysparm_query: condition,
				sysparm_fields: columns.join(),
				sysparm_display_value: 'all',
				sysparm_offset: offset,
				sysparm_limit: limit,
				// That header repeats the query four times, and ServiceNow refuses a long one.
				sysparm_suppress_pagination_header: 'true',
			},
		});
		const total = countOf(headers['x-total-count']);
		return {
			rows: body.result.filter((row) => valueOf(row, 'sys_id')),
			isLast: total === undefined ? body.result.length === 0 : offset + limit >= total,
		};
	}

	/** ServiceNow drops a condition that it cannot apply and then gives everybody's rows, so each must pass `fits`. */
	async search(
		table: string,
		condition: string,
		columns: string[],
		fits: (row: Row) => boolean,
	): Promise<Row[]> {
		const found: Row[] = [];
		for (let offset = 0; ; offset += PAGE_SIZE) {
			const { rows, isLast } = await this.page(table, condition, columns, { offset });
			if (!rows.every(fits))
				throw new Fault(
					'scope',
					`ServiceNow ignores our filter on the table ${table}`,
					`Let the account read and query these columns: ${columns.join(', ')}.`,
				);
			found.push(...rows);
			if (isLast) return found;
		}
	}
}
