export { LAST_RELEASE, packedTarball, releasedTarball } from './community-package';
export type { Credential } from './credentials';
export { visitDashboard, type DashboardVisit } from './dashboard';
export { chain, everySeconds, type NodeDraft } from './definitions';
export { DURABLE_CURSORS, DURABLE_SCHEDULER, freePort } from './environment';
export { outputOf, type Execution } from './executions';
export { startN8n, type N8n, type N8nOptions } from './instance';
export type { N8nProcess } from './process';
export { chooseRelease, CURRENT_VERSION } from './release';
export { waitFor } from './wait';
export {
	byId,
	CASES_WORKFLOWS,
	fillIn,
	readWorkflowFile,
	ROOT_WORKFLOWS,
	type Entries,
} from './workflow-files';
export type { WorkflowDefinition } from './workflows';
