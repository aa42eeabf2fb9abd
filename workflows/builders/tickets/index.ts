import type { Blueprint } from '../canvas';
import { dayOne, watcher, type TicketSystem } from './callers';
import { fileInJira } from './jira';
import { fileInServiceNow } from './servicenow';
import { slack } from './slack';
import { fileInTheHive } from './thehive';

const SYSTEMS: TicketSystem[] = [
	{ name: 'Jira', number: 1, textFormat: 'jira', filer: fileInJira, searchLags: true },
	{ name: 'TheHive', number: 2, textFormat: 'markdown', filer: fileInTheHive },
	{ name: 'ServiceNow', number: 3, textFormat: 'plain', filer: fileInServiceNow },
];

export const TICKETS: Blueprint[] = [
	...SYSTEMS.flatMap((system) => [system.filer, watcher(system), dayOne(system)]),
	slack,
];
