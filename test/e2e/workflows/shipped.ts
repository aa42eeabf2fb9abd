import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { WorkflowDefinition } from '../../../dev/n8n';

const FOLDER = join(__dirname, '..', '..', '..', 'workflows');

export const SHIPPED = readdirSync(FOLDER).filter((file) => file.endsWith('.json'));

/** By its name, or any file by its absolute path. */
export function readShipped(file: string): WorkflowDefinition {
	return JSON.parse(readFileSync(resolve(FOLDER, file), 'utf8')) as WorkflowDefinition;
}
