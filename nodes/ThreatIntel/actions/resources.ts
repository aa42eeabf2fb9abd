import { describeResources } from '../n8n/resources';
import { dataLeak } from './dataLeak';
import { entryResource } from './entries';
import { exposure } from './exposure';
import { finding } from './finding';
import { ransomware } from './ransomware';
import { report } from './report';
import type { Resource } from './operation';
import { service } from './service';
import { watchlist } from './watchlist';

export const RESOURCES = {
	asset: entryResource('asset'),
	bin: entryResource('bin'),
	dataLeak,
	domain: entryResource('domain'),
	executive: entryResource('executive'),
	exposure,
	finding,
	keyword: entryResource('keyword'),
	ransomGroup: entryResource('ransomGroup'),
	ransomware,
	report,
	service,
	watchlist,
} satisfies Record<string, Resource>;

export const {
	resource: RESOURCE,
	operation: OPERATION,
	subtitle: ACTION_SUBTITLE,
	properties: ACTION_PROPERTIES,
} = describeResources(RESOURCES, 'dataLeak');
