import { randomUUID } from 'node:crypto';
import type { N8n } from '../../../dev/n8n';

export type Row = Record<string, string>;

/** A data table of text columns. */
export async function createTable({ rest }: N8n, names: string[], data: Row[] = []) {
	const project = await rest.request<{ id: string }>('GET', '/projects/personal');
	const tables = `/projects/${project.id}/data-tables`;
	const columns = names.map((name) => ({ name, type: 'string' }));
	const { id } = await rest.request<{ id: string }>('POST', tables, { name: randomUUID(), columns });
	if (data.length > 0) await rest.request('POST', `${tables}/${id}/insert`, { data, returnType: 'count' });
	const rows = async () => (await rest.request<{ data: Row[] }>('GET', `${tables}/${id}/rows?take=100`)).data;
	return { id, rows };
}
