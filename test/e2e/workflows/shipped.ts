import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { WorkflowDefinition } from '../../../dev/n8n';
import { FOLDER } from '../../../workflows/builders/registry';
import { isN8n1 } from '../support/version';

/** By its name, or any file by its absolute path. */
export function readShipped(file: string): WorkflowDefinition {
	return JSON.parse(readFileSync(resolve(FOLDER, file), 'utf8')) as WorkflowDefinition;
}

/** Only n8n 2 lets a workflow make its tables. */
export const runsHere = ({ file }: { file: string }): boolean =>
	!isN8n1 || !readShipped(file).nodes.some(({ parameters }) => parameters.resource === 'table');
