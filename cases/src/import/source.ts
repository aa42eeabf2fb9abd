import type { IExecuteFunctions } from 'n8n-workflow';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { naming } from '../../../nodes/ThreatIntel/core/input';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { parseWebAddress } from '../database/credential';
import { HttpClient, loginOf } from '../http';

export const N8N_CREDENTIAL = 'n8nApi';

/** The most that n8n's public API gives. */
const PAGE_SIZE = 250;

/** A case log, to be read a page at a time. */
export interface CaseLog {
	tableId: string;
	/** The next rows in the order of their IDs. None at the end. */
	rowsAfter(rowId: number): Promise<JsonRecord[]>;
}

interface Page<Row> {
	data: Row[];
	nextCursor?: string | null;
}

async function findTable(client: HttpClient, name: string): Promise<string> {
	const ids: string[] = [];
	let query: Record<string, string | number> | undefined = { limit: PAGE_SIZE };
	while (query) {
		const page: Page<{ id: string; name: string }> = await client.request('GET', '/data-tables', { query });
		ids.push(...page.data.filter((table) => table.name === name).map(({ id }) => id));
		query = page.nextCursor ? { cursor: page.nextCursor } : undefined;
	}
	const [id, other] = ids;
	if (other)
		throw new Fault(
			'input',
			`Several n8n projects have a data table '${name}'`,
			"Use the API key of a user who sees only this tenant's.",
		);
	if (id) return id;
	throw new Fault(
		'notFound',
		`n8n has no data table '${name}'`,
		"Enter the old workflows' Tenant as 'From Tenant', and use the API key of a user who can open their project.",
	);
}

/** Only n8n's own nodes can reach a data table directly, so it is read through the public API. */
export async function openCaseLog(context: IExecuteFunctions, tenant: string): Promise<CaseLog> {
	const login = await loginOf(context, N8N_CREDENTIAL);
	const address = naming("'Base URL' in the n8n credential", () => parseWebAddress(login.credential.baseUrl));
	const baseUrl = `${address.replace(/\/api\/v1$/, '')}/api/v1`;
	const client = new HttpClient(login, { system: "n8n's API", baseUrl });
	const tableId = await findTable(client, `threat-intel-${tenant}-log`);
	return {
		tableId,
		async rowsAfter(rowId) {
			const filter = { type: 'and', filters: [{ columnName: 'id', condition: 'gt', value: rowId }] };
			const query = { limit: PAGE_SIZE, sortBy: 'id:asc', filter: JSON.stringify(filter) };
			const path = `/data-tables/${encodeURIComponent(tableId)}/rows`;
			return (await client.request<Page<JsonRecord>>('GET', path, { query })).data;
		},
	};
}
