import { expectToFit } from '../../../support/workflow-files';
import { BLANKS, FILES_THAT_RUN_HERE, readShipped } from '../shipped';
import type { Stage } from '../stage';

export function describeFiles(stage: Stage): void {
	test.each(FILES_THAT_RUN_HERE)(
		"%s imports untouched, and fits the descriptions of this n8n's nodes",
		async (file) => {
			const workflow = readShipped(file);
			const saved = await stage.n8n.workflows.create(workflow);
			expect(saved.nodes).toMatchObject(workflow.nodes);
			for (const node of workflow.nodes) {
				const blanks = expectToFit(node, await stage.n8n.describe(node));
				expect([node.name, blanks]).toEqual([node.name, BLANKS[node.name] ?? []]);
			}
		},
	);
}
