import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { WorkflowDefinition } from '../../../dev/n8n';
import { FOLDER } from '../../../workflows/builders/registry';

/** By its name, or any file by its absolute path. */
export function readShipped(file: string): WorkflowDefinition {
	return JSON.parse(readFileSync(resolve(FOLDER, file), 'utf8')) as WorkflowDefinition;
}
