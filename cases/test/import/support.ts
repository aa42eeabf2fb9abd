import { logDigestOf } from '../../src/import/format';
import { importLog } from '../../src/import/log';
import { passTime } from '../../src/store/clock';

/** Imports rows as n8n's API gives them. `onPage` runs before each page is read, and may throw. */
export async function importRows(tenant, rows, { pageSize = 7, onPage = undefined } = {}) {
	async function rowsAfter(rowId) {
		await onPage?.(rowId);
		return rows.filter(({ id }) => id > rowId).slice(0, pageSize);
	}
	const { store } = tenant;
	const result = await importLog(store, { tableId: 'log', rowsAfter }, { tenant: 'main', timeZone: 'UTC' });
	await passTime(store);
	return result;
}

/** Writes rows as release 0.2.0 did, each at the present time. */
export class OldLog {
	rows = [];

	append(caseId, type, data, key = `key-${this.rows.length}`) {
		const text = JSON.stringify(data);
		this.rows.push({
			id: this.rows.length + 1,
			key,
			caseId,
			type,
			at: new Date().toISOString(),
			actor: 'watch',
			format: '1',
			data: text,
			checksum: logDigestOf(key, caseId, type, text),
		});
	}

	found(...findings) {
		for (const { emissionId, ...finding } of findings) {
			const withoutHashes = { ...finding, passwordId: undefined, numberId: undefined };
			this.append(finding.group.id, 'found', withoutHashes, emissionId);
		}
	}
}
