import type { ICredentialsDecrypted, INodeCredentialTestResult } from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { readTenantAccess } from '../database/credential';
import { openTenant } from '../database/open';

/** A newcomer saves the credential before any Watch Trigger has made its tenant, so that is no failure. */
export async function testCasesCredential({
	data = {},
}: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
	const result = await attempt(async () => await openTenant(readTenantAccess(data)));
	if (!(result instanceof Fault)) return { status: 'OK', message: 'Connected' };
	if (result.code === 'notFound')
		return { status: 'OK', message: 'The tenant is new. Publishing a Watch Trigger makes it.' };
	return { status: 'Error', message: result.withCure };
}
