import type { INodeCredentialDescription } from 'n8n-workflow';
import { describeResources } from '../../../nodes/ThreatIntel/n8n/resources';
import { accountResource } from '../containment/accountResource';
import { CASES_CREDENTIAL_FIELD } from '../database/credential';
import { flawResource } from '../known-exploited/operation';
import { ticketResource } from '../tickets/resource';
import { caseResource } from './caseResource';
import type { Resource } from './operation';

export const RESOURCES: Record<string, Resource> = {
	account: accountResource,
	case: caseResource,
	flaw: flawResource,
	ticket: ticketResource,
};

export const {
	resource: RESOURCE,
	operation: OPERATION,
	subtitle: CASE_SUBTITLE,
	properties: CASE_PROPERTIES,
} = describeResources(RESOURCES, 'case');

/** n8n goes by the first description of a credential type, so each type has one, for all operations that use it. */
function describeCredentials(): INodeCredentialDescription[] {
	const byType = new Map<string, INodeCredentialDescription>();
	const operations = Object.values(RESOURCES).flatMap((resource) => Object.entries(resource.operations));
	for (const [name, { credentials = [] }] of operations) {
		for (const credential of credentials) {
			const operation = [...(byType.get(credential.name)?.displayOptions?.show?.operation ?? []), name];
			const show = { ...credential.displayOptions?.show, operation };
			byType.set(credential.name, { ...credential, displayOptions: { show } });
		}
	}
	return [...byType.values()];
}

export const CASE_CREDENTIALS = [
	{ ...CASES_CREDENTIAL_FIELD, testedBy: 'testCasesCredential' },
	...describeCredentials(),
];
