import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { toIso } from '../../../nodes/ThreatIntel/core/time';
import { SAMPLE_CASE_ID } from '../case-node/operation';

export const SAMPLE_TICKET = {
	system: 'Jira',
	name: 'SEC-1',
	url: 'https://tickets.example.com/browse/SEC-1',
};

/** A made-up case, with the fields of `toCaseItem`. */
export const sampleCase = () =>
	({
		caseId: SAMPLE_CASE_ID,
		title: 'Test: infected device EXAMPLE-LAPTOP',
		description: 'This case is made up for a test run. Nothing has leaked, and nothing needs doing.',
		state: 'open',
		priority: 'P1',
		kind: 'credential',
		role: 'employee',
		accounts: ['test.user@example.com'],
		device: 'EXAMPLE-LAPTOP',
		hosts: [],
		watchlists: [{ id: 'example', name: 'Example' }],
		findings: 1,
		openFindings: 1,
		origin: 'watch',
		openedAt: toIso(Date.now()),
		closedAt: null,
		dueOn: null,
		isOverdue: false,
		revision: 0,
		url: `https://n8n.example.com/form/threat-intel?case=${SAMPLE_CASE_ID}`,
		tickets: [{ ...SAMPLE_TICKET, id: '1', state: 'open' }],
	}) satisfies JsonRecord;
