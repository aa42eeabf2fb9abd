import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

const FOR_POSTGRES = { show: { database: ['postgres'] } };

export class ThreatIntelCasesApi implements ICredentialType {
	name = 'threatIntelCasesApi';

	displayName = 'Threat Intel Cases';

	icon: Icon = { light: 'file:../icons/threatIntel.svg', dark: 'file:../icons/threatIntel.dark.svg' };

	documentationUrl = 'https://example.com/n8n-nodes-threat-intel';

	properties: INodeProperties[] = [
		{
			displayName: 'Tenant',
			name: 'tenant',
			type: 'string',
			required: true,
			default: 'main',
			description: 'Whose cases these are. Give each client a credential with a tenant of its own.',
		},
		{
			displayName: 'Database',
			name: 'database',
			type: 'options',
			default: 'builtIn',
			options: [
				{ name: 'Built In', value: 'builtIn', description: "A SQLite file in n8n's own folder" },
				{
					name: 'PostgreSQL',
					value: 'postgres',
					description: 'Needed when n8n itself runs on PostgreSQL, or in queue mode',
				},
			],
		},
		{
			displayName: 'Access Key',
			name: 'accessKey',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			hint: 'Make one up, of at least 12 characters, and keep it in your password manager',
			description:
				"Keeps other n8n users out of this tenant. Publishing the tenant's first Watch Trigger sets it.",
			displayOptions: { show: { database: ['builtIn'] } },
		},
		{
			displayName: 'Host',
			name: 'host',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'e.g. db.example.com',
			displayOptions: FOR_POSTGRES,
		},
		{ displayName: 'Port', name: 'port', type: 'number', default: 5432, displayOptions: FOR_POSTGRES },
		{
			displayName: 'Database Name',
			name: 'databaseName',
			type: 'string',
			required: true,
			default: '',
			description: 'An existing database in which the user may create a schema',
			displayOptions: FOR_POSTGRES,
		},
		{
			displayName: 'User',
			name: 'user',
			type: 'string',
			required: true,
			default: '',
			displayOptions: FOR_POSTGRES,
		},
		{
			displayName: 'Password',
			name: 'password',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			displayOptions: FOR_POSTGRES,
		},
		{
			displayName: 'Use TLS',
			name: 'usesTls',
			type: 'boolean',
			default: true,
			description: "Whether to encrypt the connection and check the server's certificate",
			displayOptions: FOR_POSTGRES,
		},
		{
			displayName: 'Access Key',
			name: 'accessKey',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			hint: 'Only needed to move a tenant here from the built-in database',
			displayOptions: FOR_POSTGRES,
		},
		{
			displayName: 'Dashboard URL',
			name: 'dashboardUrl',
			type: 'string',
			default: '',
			placeholder: 'e.g. https://n8n.example.com/form/threat-intel-main',
			description:
				"The Production URL of the dashboard's form. Tickets, alerts and approval mails link to their cases through it.",
		},
	];
}
