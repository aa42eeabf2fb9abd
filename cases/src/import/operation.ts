import type { INodeProperties } from 'n8n-workflow';
import { naming, oneOf, refuse } from '../../../nodes/ThreatIntel/core/input';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import type { Operation, OperationCall } from '../case-node/operation';
import { CASES_CREDENTIAL, parseAccessKey, parseTenant, readTenantAccess } from '../database/credential';
import { openTenant } from '../database/open';
import type { Database } from '../database/schema';
import { passTime } from '../store/clock';
import { importLog } from './log';
import { moveTenant } from './move';
import { N8N_CREDENTIAL, openCaseLog } from './source';

const SOURCE: INodeProperties = {
	displayName: 'Source',
	name: 'source',
	type: 'options',
	noDataExpression: true,
	default: 'caseLog',
	options: [
		{ name: 'Case Log of Release 0.2.0', value: 'caseLog', description: 'Unpublish its workflows first' },
		{
			name: 'Built-In Database',
			value: 'builtIn',
			description: "Set the credential's Database to PostgreSQL first, and leave its Access Key as it is",
		},
	],
};

const FROM_TENANT: INodeProperties = {
	displayName: 'From Tenant',
	name: 'fromTenant',
	type: 'string',
	default: '',
	placeholder: 'e.g. main',
	description: "The tenant's name in the source. Leave it empty if that is its name in the credential too.",
};

async function totalsOf(db: Database): Promise<JsonRecord> {
	const totals: JsonRecord = {};
	for (const table of ['cases', 'findings', 'tickets', 'exceptions'] as const) {
		const { count } = await db
			.selectFrom(table)
			.select(({ fn }) => fn.countAll<number>().as('count'))
			.executeTakeFirstOrThrow();
		totals[table] = count;
	}
	return totals;
}

async function importCaseLog(
	{ context, openStore, timeZone }: OperationCall,
	tenant: string,
): Promise<JsonRecord> {
	// A log that cannot be found must leave no tenant behind.
	const log = await openCaseLog(context, tenant);
	const store = await openStore('create');
	const result = await importLog(store, log, { tenant, timeZone });
	await passTime(store);
	return result;
}

async function moveBuiltIn(credential: Record<string, unknown>, tenant: string): Promise<JsonRecord> {
	const target = readTenantAccess(credential);
	if (target.login.type === 'builtIn')
		refuse(
			'There is nowhere to move the tenant to',
			"Set 'Database' to PostgreSQL in the Threat Intel Cases credential.",
		);
	const accessKey = naming("'Access Key' in the Threat Intel Cases credential", () =>
		parseAccessKey(credential.accessKey),
	);
	const source = await openTenant({ tenant, login: { type: 'builtIn', accessKey } }, 'moveAway');
	return { moved: await moveTenant(source, target.tenant, target.login) };
}

export const importCases: Operation = {
	choice: {
		name: 'Import',
		action: 'Import cases',
		description:
			'Read the case log of release 0.2.0, or move a tenant from the built-in database to PostgreSQL',
	},
	credentials: [
		{
			name: N8N_CREDENTIAL,
			displayName: 'n8n API',
			required: true,
			displayOptions: { show: { source: ['caseLog'] } },
		},
	],
	fields: [SOURCE, FROM_TENANT],
	runsOnce: true,
	async run(call) {
		const { context, parameters } = call;
		const credential = await context.getCredentials(CASES_CREDENTIAL);
		const tenant = parameters.unlessUnset(FROM_TENANT, parseTenant) ?? readTenantAccess(credential).tenant;
		const isLog = parameters.required(SOURCE, oneOf(['caseLog', 'builtIn'])) === 'caseLog';
		const result = isLog ? await importCaseLog(call, tenant) : await moveBuiltIn(credential, tenant);
		return [{ ...result, ...(await totalsOf((await call.openStore()).db)) }];
	},
};
