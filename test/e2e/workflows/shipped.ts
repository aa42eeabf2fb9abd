import { listWorkflowFiles, readWorkflowFile, ROOT_WORKFLOWS } from '../../../dev/n8n/workflow-files';
import { isN8n1 } from '../support/version';

export const readShipped = (file: string) => readWorkflowFile(ROOT_WORKFLOWS, file);

/** Only n8n 2 lets a workflow make its tables. */
export const FILES_THAT_RUN_HERE = listWorkflowFiles(ROOT_WORKFLOWS).filter(
	(file) => !isN8n1 || !readShipped(file).nodes.some(({ parameters }) => parameters.resource === 'table'),
);

/** The required parameters that a file leaves for its user to fill in, by the node's name. */
export const BLANKS: Record<string, string[]> = {
	'Create ticket': ['project', 'issueType'],
};
