import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { WorkflowDefinition } from './workflows';

export const CHECKOUT = resolve(__dirname, '..', '..');
export const ROOT_WORKFLOWS = join(CHECKOUT, 'workflows');
export const CASES_WORKFLOWS = join(CHECKOUT, 'cases', 'workflows');

/** A value for a resource locator. */
export const byId = (value: string) => ({ __rl: true, mode: 'id', value });

export const listWorkflowFiles = (folder: string): string[] =>
	readdirSync(folder).filter((name) => name.endsWith('.json'));

export const readWorkflowFile = (folder: string, file: string): WorkflowDefinition =>
	JSON.parse(readFileSync(resolve(folder, file), 'utf8')) as WorkflowDefinition;
