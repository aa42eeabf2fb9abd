import { createHash } from 'node:crypto';
import type { IConnections, IWorkflowSettings } from 'n8n-workflow';
import type { WorkflowDefinition } from '../../../dev/n8n';
import { layOut, type Rows } from './layout';
import type { Step } from './nodes';

interface Port {
	step: Step;
	output?: number;
	input?: number;
}

/** Each feeds the next. A bare step uses its first input and output. */
export type Chain = Array<Step | Port>;

export interface Blueprint {
	/** Its name in the folder `workflows`. */
	file: string;
	name: string;
	/** The yellow note, in Markdown: what it does, what to fill in, and what a test run does. */
	setup: string;
	rows: Rows;
	chains: Chain[];
	settings?: IWorkflowSettings;
}

/** One output of a step: by its number, or by its name on a Switch. */
export function output(step: Step, which: number | string): Port {
	if (typeof which === 'number') return { step, output: which };
	const { values = [] } = (step.parameters.rules ?? {}) as { values?: Array<{ outputKey: string }> };
	const index = values.findIndex(({ outputKey }) => outputKey === which);
	if (index < 0) throw new Error(`"${step.name}" has no output "${which}"`);
	return { step, output: index };
}

export const input = (step: Step, index: number): Port => ({ step, input: index });

export const stepsOf = ({ rows }: Blueprint): Step[] =>
	rows.flat().filter((cell) => !!cell && 'type' in cell);

function connect(chains: Chain[], placed: Step[]): IConnections {
	const connections: IConnections = {};
	for (const chain of chains) {
		const ports = chain.map((link): Port => ('step' in link ? link : { step: link }));
		ports.forEach(({ step, output = 0 }, index) => {
			if (!placed.includes(step)) throw new Error(`"${step.name}" is in a chain, but in no row`);
			const next = ports[index + 1];
			if (!next) return;
			const outputs = ((connections[step.name] ??= {}).main ??= []);
			while (outputs.length <= output) outputs.push([]);
			outputs[output]?.push({ node: next.step.name, type: 'main', index: next.input ?? 0 });
		});
	}
	return connections;
}

/** In the form of a UUID, and the same at every build. */
export function stableId(text: string): string {
	const hex = createHash('sha256').update(text).digest('hex');
	return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** The editor's import drops a workflow's settings. */
const SAVE_NO_SUCCESSES =
	'In **⋯ > Settings**, set **Save successful production executions** to **Do not save**. The log is the record.';

export function build(blueprint: Blueprint): WorkflowDefinition {
	const { file, name, setup, rows, chains, settings } = blueprint;
	const note = settings?.saveDataSuccessExecution === 'none' ? `${setup}\n\n${SAVE_NO_SUCCESSES}` : setup;
	return {
		name,
		nodes: layOut(note, rows).map((node) => ({ id: stableId(`${file} ${node.name}`), ...node })),
		connections: connect(chains, stepsOf(blueprint)),
		settings: { executionOrder: 'v1', ...settings },
	};
}

export const render = (blueprint: Blueprint) => `${JSON.stringify(build(blueprint), null, '\t')}\n`;
