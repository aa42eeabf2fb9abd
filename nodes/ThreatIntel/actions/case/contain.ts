import type { INodeProperties } from 'n8n-workflow';
import { answerForm } from '../../cases/containment/answer';
import { activeDirectory, LDAP_STEPS } from '../../cases/containment/directories/activeDirectory';
import type { Directory } from '../../cases/containment/directories/directory';
import { entraId } from '../../cases/containment/directories/entraId';
import { HTTP_STEPS } from '../../cases/containment/directories/http';
import { okta } from '../../cases/containment/directories/okta';
import { contain, MAIL_STEP } from '../../cases/containment/run';
import type { Settings } from '../../cases/containment/settings';
import { LOG_STEPS } from '../../cases/log';
import { MEMORY_STEPS } from '../../cases/memory';
import {
	numberIn,
	oneOf,
	parseBoolean,
	parseEmail,
	parsePhrase,
	parseText,
	parseToken,
} from '../../core/input';
import { refuse, someOf, type Parser } from '../../core/input';
import { INVISIBLE_MARKS } from '../../core/text';
import { PRIORITIES } from '../../findings/priorityTable';
import type { Parameters } from '../../n8n/reader';
import { MIN_PRIORITY } from '../../n8n/scope/parameters';
import { parseWebAddress, type CaseOperation } from './operation';

const BASE_DN: INodeProperties = {
	displayName: 'Base DN',
	name: 'baseDn',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. DC=example,DC=com',
	description: 'Where your users are in the directory',
};

const OKTA_URL: INodeProperties = {
	displayName: 'Okta URL',
	name: 'oktaUrl',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. https://example.okta.com',
};

const GRAPH_URL: INodeProperties = {
	displayName: 'Graph URL',
	name: 'graphUrl',
	type: 'string',
	required: true,
	default: 'https://graph.microsoft.com',
	description: 'Change it only for a national cloud',
};

const APPROVERS: INodeProperties = {
	displayName: 'Approvers',
	name: 'approvers',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. first@example.com, second@example.com',
	description:
		'They get each request and report, and only they can see or answer a request. Each needs an n8n account under this address.',
};

const SENDER: INodeProperties = {
	displayName: 'Sender',
	name: 'sender',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. n8n@example.com',
};

const DRY_RUN: INodeProperties = {
	displayName: 'Dry Run',
	name: 'dryRun',
	type: 'boolean',
	default: true,
	description:
		'Whether to only mail what would be asked, and change no account. Once it is off, what is still open is asked for real.',
};

const PROTECTED: INodeProperties = {
	displayName: 'Protected Accounts',
	name: 'protectedAccounts',
	type: 'string',
	default: '',
	placeholder: 'e.g. breakglass@example.com, svc-n8n',
	description:
		'Logins that are never touched, besides admins. List your break-glass accounts, and the one that n8n uses.',
};

const WINDOWS_DOMAIN: INodeProperties = {
	displayName: 'Windows Domain',
	name: 'windowsDomain',
	type: 'string',
	default: '',
	placeholder: 'e.g. CORP',
	description: 'The short name of your domain, as in CORP\\jdoe. A login with it counts as staff.',
};

const LOWEST_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	default: 'P2',
	description: 'Leaks of this priority and above are taken to the directory',
};

const HOURS_TO_ANSWER: INodeProperties = {
	displayName: 'Hours to Answer',
	name: 'hoursToAnswer',
	type: 'number',
	default: 24,
	description: 'After that, nothing is changed and the approvers are told',
};

const AUTOMATIC_PER_HOUR: INodeProperties = {
	displayName: 'Contain Without Asking (per Hour)',
	name: 'automaticPerHour',
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 0,
	description:
		'How many accounts an hour are contained at once, if a P1 leak has their exact address. Beyond that, and at 0, the approvers are asked.',
};

const DIRECTORY_NAME: INodeProperties = {
	displayName: 'Directory Name',
	name: 'directoryName',
	type: 'string',
	default: '',
	placeholder: 'e.g. Lab domain',
	description:
		'Needed only for a second directory of this kind in one tenant. Under a new name, every open leak is judged again.',
};

const FORM_PATH: INodeProperties = {
	displayName: 'Form Path',
	name: 'formPath',
	type: 'hidden',
	default: '',
};

const parseBaseDn: Parser<string> = (value) => {
	const text = parsePhrase(value).replace(/^["“](.*)["”]$/, '$1');
	return /^(?:\w+=.+, ?)?DC=[^,]+$/i.test(text)
		? text
		: refuse('is not a distinguished name', 'Write it like OU=Staff,DC=example,DC=com.');
};

const parseWindowsDomain: Parser<string> = (value) => {
	const name = parseToken(value).toLowerCase().replace(/\\$/, '');
	return /^[^\s\\/@,;]+$/.test(name) ? name : refuse('is not one short name', 'Give the CORP of CORP\\jdoe.');
};

/** Every reading of every entry counts, since protecting an account too many does the lesser harm. */
const parseProtected: Parser<string[]> = (value) =>
	parseText([value].flat().join())
		.replace(INVISIBLE_MARKS, '')
		.replace(/[‘’]/g, "'")
		.replace(/\p{Pd}/gu, '-')
		.normalize('NFKC')
		.toLowerCase()
		.split(/[,;\r\n\t]/)
		.flatMap((entry) => [entry, ...entry.split(/[\s<>()[\]\\:|]/)])
		.map((entry) => entry.replace(/^[\s"'“”„•*-]+|[\s"'“”.]+$/g, ''))
		.filter(Boolean);

const readSettings = (parameters: Parameters, n8nUrl: string): Settings => ({
	approvers: parameters.required(APPROVERS, someOf(parseEmail)),
	sender: parameters.required(SENDER, parseEmail),
	isDryRun: parameters.required(DRY_RUN, parseBoolean),
	protectedAccounts: parameters.unlessUnset(PROTECTED, parseProtected) ?? [],
	windowsDomain: parameters.optional(WINDOWS_DOMAIN, parseWindowsDomain),
	minPriority: parameters.required(LOWEST_PRIORITY, oneOf(PRIORITIES)),
	hoursToAnswer: parameters.required(HOURS_TO_ANSWER, numberIn(0.001, 720, { isWhole: false })),
	automaticPerHour: parameters.required(AUTOMATIC_PER_HOUR, numberIn(0)),
	formUrl: `${n8nUrl}form/${encodeURI(parameters.required(FORM_PATH, parseText))}`,
});

const FIELDS = [
	APPROVERS,
	SENDER,
	DRY_RUN,
	PROTECTED,
	WINDOWS_DOMAIN,
	LOWEST_PRIORITY,
	HOURS_TO_ANSWER,
	AUTOMATIC_PER_HOUR,
	DIRECTORY_NAME,
	FORM_PATH,
];

function containIn(
	name: string,
	address: INodeProperties,
	open: Parser<Directory>,
	steps: string[],
): CaseOperation {
	return {
		choice: {
			name: `Contain in ${name}`,
			action: `Contain leaked accounts in ${name}`,
			description: 'Ask an approver about each leaked staff login, and make the leaked password useless',
		},
		fields: [address, ...FIELDS],
		steps: [...LOG_STEPS, ...MEMORY_STEPS, MAIL_STEP, ...steps],
		*start(parameters, { log, input: [item = {}], n8nUrl }) {
			const ownName = parameters.optional(DIRECTORY_NAME, parsePhrase);
			const directory = { ...parameters.required(address, open), name: ownName ?? name };
			const settings = readSettings(parameters, n8nUrl);
			if (item.formMode) return [yield* answerForm(log, item, directory.name, settings.approvers)];
			return yield* contain(log, directory, settings);
		},
	};
}

/** People copy the address of the page that they are on, with its path. */
const parseOrigin: Parser<string> = (value) => new URL(parseWebAddress(value)).origin;

export const CONTAIN_OPERATIONS = {
	containInActiveDirectory: containIn(
		'Active Directory',
		BASE_DN,
		(value) => activeDirectory(parseBaseDn(value)),
		LDAP_STEPS,
	),
	containInEntraId: containIn('Entra ID', GRAPH_URL, (value) => entraId(parseOrigin(value)), HTTP_STEPS),
	containInOkta: containIn('Okta', OKTA_URL, (value) => okta(parseOrigin(value)), HTTP_STEPS),
};
