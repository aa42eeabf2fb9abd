import { markup } from '../../../../nodes/ThreatIntel/core/html';
import { auditCsv } from '../../report/audit';
import type { Call, Download, Page } from '../call';
import { readPeriod } from '../query';
import { field, queryForm, submit } from './forms';
import { section } from './parts';

export function auditPage(call: Call): Page {
	const { firstDay, lastDay } = readPeriod(call.query, call.zone, call.now);
	const form = queryForm(
		call,
		'audit.csv',
		'stack',
		field('From', markup`<input type="date" name="from" value="${firstDay}" required>`),
		field('To', markup`<input type="date" name="to" value="${lastDay}" required>`),
		submit('Download the CSV'),
	);
	return {
		title: 'Audit export',
		subheading: "Each finding and all that was done about it, by whom and when. The file's times are in UTC.",
		body: section('Choose a period', form),
	};
}

export function auditDownload({ store, query, zone, now, tenant }: Call): Download {
	const period = readPeriod(query, zone, now);
	return {
		fileName: `audit-${tenant}-${period.firstDay}-to-${period.lastDay}.csv`,
		type: 'text/csv',
		content: auditCsv(store.db, period, zone),
	};
}
