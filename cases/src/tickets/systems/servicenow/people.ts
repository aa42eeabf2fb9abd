// Groups and users. ServiceNow stores a name that is sent for one as if it were a sys_id, and so assigns nobody.
import { Fault } from '../../../../../nodes/ThreatIntel/core/fault';
import { escaped, valueOf, type Row, type Tables } from './api';

const TABLES = {
	group: { table: 'sys_user_group', nameColumns: ['name'] },
	assignee: { table: 'sys_user', nameColumns: ['name', 'user_name', 'email'] },
};

export type Owner = keyof typeof TABLES;

export async function sysIdOf(tables: Tables, owner: Owner, name: string): Promise<string> {
	if (/^[\da-f]{32}$/i.test(name)) return name.toLowerCase();
	const { table, nameColumns } = TABLES[owner];
	const condition = nameColumns.map((column) => `${column}=${escaped(name)}`).join('^OR');
	const hasName = (row: Row) =>
		nameColumns.some((column) => valueOf(row, column).toLowerCase() === name.toLowerCase());
	const [one, other] = await tables.search(
		table,
		`active=true^${condition}`,
		['sys_id', ...nameColumns],
		hasName,
	);
	if (one && !other) return valueOf(one, 'sys_id');
	throw new Fault(
		'input',
		`ServiceNow has ${one ? 'more than one' : 'no'} ${owner} named ${name}`,
		`Pick the route's ${owner} from the list, or give its sys_id.`,
	);
}

export async function searchOwners(tables: Tables, owner: Owner, words: string) {
	const condition = `active=true${words && `^nameLIKE${escaped(words)}`}^ORDERBYname`;
	const { rows } = await tables.page(TABLES[owner].table, condition, ['sys_id', 'name']);
	return rows.map((row) => ({ name: valueOf(row, 'name'), value: valueOf(row, 'sys_id') }));
}
