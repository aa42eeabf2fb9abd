import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { DEFAULT_TENANT, type Log } from '../../cases/log';
import type { Task } from '../../cases/task';
import { parseToken, refuse, type Parser } from '../../core/input';
import type { JsonRecord } from '../../core/json';
import type { Parameters } from '../../n8n/reader';

export interface CaseRun {
	log: Log;
	/** The items that started it. */
	input: JsonRecord[];
	/** Whether it was started from the editor. */
	isTest: boolean;
	/** Where people reach this n8n, with a slash at its end. */
	n8nUrl: string;
	/** The node's own. n8n saves it with the workflow after a published run, even while the tables are full. */
	staticData: JsonRecord;
}

export interface CaseOperation {
	choice: Omit<INodePropertyOptions, 'value'>;
	/** Besides Tenant, which all have. */
	fields: INodeProperties[];
	/** Its outputs after the first, Done. Saved files connect them by position, so only add to the end. */
	steps: string[];
	/** Reads all its parameters at once. The task's result leaves by Done. */
	start(parameters: Parameters, run: CaseRun): Task<JsonRecord[]>;
}

export const TENANT: INodeProperties = {
	displayName: 'Tenant',
	name: 'tenant',
	type: 'string',
	required: true,
	default: DEFAULT_TENANT,
	description: 'Names the data tables. Give each client a tenant of its own, the same in all its workflows.',
};

export const BULK_TABLE: INodeProperties = {
	displayName: 'Bulk Table',
	name: 'bulkTable',
	type: 'hidden',
	default: '',
};

export const DASHBOARD_URL: INodeProperties = {
	displayName: 'Dashboard URL',
	name: 'dashboardUrl',
	type: 'string',
	default: '',
	placeholder: 'e.g. https://n8n.example.com/form/threat-intel-main',
	description: "The Production URL of the dashboard's form. With it, each text links to its case.",
};

export const parseTenant: Parser<string> = (value) => {
	const tenant = parseToken(value).toLowerCase().replace(/\s+/g, '-');
	return /^[a-z\d][a-z\d-]{0,39}$/.test(tenant)
		? tenant
		: refuse('is not a valid name', 'Use up to 40 letters from a to z, digits and hyphens.');
};

/** Without a slash at its end, and with no character that could end a link. */
export const parseWebAddress: Parser<string> = (value) => {
	const text = parseToken(value);
	const address = (text.includes('://') ? text : `https://${text}`).replace(/\/+$/, '');
	return /^https?:\/\/[\w.:-]+(?:\/[\w.~%/-]*)?$/i.test(address)
		? address
		: refuse('is not a web address', 'Copy it from the browser, without what follows a ? or #.');
};
