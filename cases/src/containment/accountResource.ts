import type { INodeProperties } from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { parsePhrase } from '../../../nodes/ThreatIntel/core/input';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { readWorkHint, type Operation, type OperationCall, type Resource } from '../case-node/operation';
import { noteOutage } from '../store/outages';
import type { Store } from '../store/store';
import { contain } from './contain';
import { DIRECTORY_TYPES, type DirectoryType } from './directories/types';
import { preview } from './preview';
import { refuseSecondWorkflow } from './register';
import type { Setup } from './run';
import { readSettings, SETTING_FIELDS } from './settings';
import { smtpMailer } from './smtp';

const DIRECTORY_NAME: INodeProperties = {
	displayName: 'Directory Name',
	name: 'directoryName',
	type: 'string',
	default: '',
	placeholder: 'e.g. Lab domain',
	description:
		'Needed only for a second directory of this kind in one tenant. Under a new name, every open leak is judged again.',
};

async function readSetup(
	call: OperationCall,
	type: DirectoryType,
	store: Store,
	name: string,
): Promise<Setup> {
	const { parameters, context, cause } = call;
	const settings = readSettings(parameters);
	const directory = await type.open(call, parameters.optional(DIRECTORY_NAME, parsePhrase) ?? type.label);
	await refuseSecondWorkflow(store.db, directory.name, name);
	const mailer = smtpMailer(await context.getCredentials('smtp'));
	return { store, name, cause: { ...cause, name }, directory, mailer, settings };
}

async function run(call: OperationCall, type: DirectoryType): Promise<JsonRecord[]> {
	const { name, isSample } = readWorkHint(call, 'containmentWork');
	const store = await call.openStore();
	const setup = await attempt(async () => await readSetup(call, type, store, name));
	// n8n cannot refuse to publish a bad setting of this node, so the alerts have to name it.
	if (!isSample)
		await noteOutage(store, `The setup of '${name}'`, setup instanceof Fault ? setup.withCure : undefined);
	if (setup instanceof Fault) throw setup;
	try {
		return await (isSample ? preview(setup) : contain(setup));
	} finally {
		await setup.directory.close?.();
	}
}

const containIn = (type: DirectoryType): Operation => ({
	choice: {
		name: `Contain in ${type.label}`,
		action: `Contain leaked accounts in ${type.label}`,
		description: 'Ask an approver about each leaked staff login, and make the leaked password useless',
	},
	fields: [...type.fields, ...SETTING_FIELDS, DIRECTORY_NAME],
	credentials: [type.credential, { name: 'smtp', displayName: 'SMTP Credential', required: true }],
	runsOnce: true,
	run: async (call) => await run(call, type),
});

export const accountResource: Resource = {
	choice: { name: 'Account' },
	defaultOperation: 'containInActiveDirectory',
	operations: {
		containInActiveDirectory: containIn(DIRECTORY_TYPES.activeDirectory),
		containInEntraId: containIn(DIRECTORY_TYPES.entraId),
		containInOkta: containIn(DIRECTORY_TYPES.okta),
	},
};
