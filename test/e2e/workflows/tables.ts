import { randomUUID } from 'node:crypto';
import type { N8n } from '../../../dev/n8n';

export type Row = Record<string, string>;

async function tablesOf({ rest }: N8n) {
	const project = await rest.request<{ id: string }>('GET', '/projects/personal');
	const path = `/projects/${project.id}/data-tables`;
	const { data } = await rest.request<{ data: Array<{ id: string; name: string }> }>(
		'GET',
		`${path}?take=250`,
	);
	return { path, all: data };
}

export async function findTable(n8n: N8n, name: string) {
	const { path, all } = await tablesOf(n8n);
	const id = all.find((table) => table.name === name)?.id;
	if (!id) throw new Error(`There is no table "${name}"`);
	return {
		id,
		async rows(): Promise<Row[]> {
			const rows: Row[] = [];
			for (;;) {
				const query = `take=250&skip=${rows.length}&sortBy=id:asc`;
				const { data } = await n8n.rest.request<{ data: Row[] }>('GET', `${path}/${id}/rows?${query}`);
				rows.push(...data);
				if (data.length < 250) return rows;
			}
		},
		insert: (data: Row[]) => n8n.rest.request('POST', `${path}/${id}/insert`, { data, returnType: 'count' }),
	};
}

/** A data table of text columns. */
export async function createTable(n8n: N8n, names: string[], data: Row[] = [], name: string = randomUUID()) {
	const columns = names.map((name) => ({ name, type: 'string' }));
	await n8n.rest.request('POST', (await tablesOf(n8n)).path, { name, columns });
	const table = await findTable(n8n, name);
	if (data.length > 0) await table.insert(data);
	return table;
}

export async function deleteTables(n8n: N8n, prefix: string): Promise<void> {
	const { path, all } = await tablesOf(n8n);
	for (const { id, name } of all)
		if (name.startsWith(prefix)) await n8n.rest.request('DELETE', `${path}/${id}`);
}
