import { NodeHelpers, type INodeParameters, type INodeProperties } from 'n8n-workflow';
import { stepsOf } from '../../../../workflows/builders/canvas';
import { BLUEPRINTS } from '../../../../workflows/builders/registry';
import { readShipped, runsHere } from '../shipped';
import type { Stage } from '../stage';

/** The names of the choice parameters whose value no variant of that parameter offers. */
function unknownChoices(properties: INodeProperties[], values: INodeParameters): string[] {
	return Object.entries(values).flatMap(([name, value]) => {
		const variants = properties.filter((property) => property.name === name);
		const options = variants.flatMap((variant) => variant.options ?? []);
		if (variants.some(({ type }) => type === 'collection')) {
			return unknownChoices(options as INodeProperties[], value as INodeParameters);
		}
		const offered = options.flatMap((option) => ('value' in option ? [option.value] : []));
		const isKnown = [value].flat().every((chosen) => offered.some((choice) => choice === chosen));
		return offered.length === 0 || isKnown || String(value).startsWith('=') ? [] : [name];
	});
}

export function describeFiles(stage: Stage): void {
	test.each(BLUEPRINTS.filter(runsHere))(
		"$file imports untouched, and fits the descriptions of this n8n's nodes",
		async (blueprint) => {
			const workflow = readShipped(blueprint.file);
			const saved = await stage.n8n.workflows.create(workflow);
			expect(saved.nodes).toMatchObject(workflow.nodes);

			for (const node of workflow.nodes) {
				const description = await stage.describe(node);
				const { properties, version } = description;
				// This drops every parameter that the node does not know, or hides in this configuration.
				const parameters =
					NodeHelpers.getNodeParameters(properties, node.parameters, true, false, node, description) ?? {};
				const shown = properties.filter((one) =>
					NodeHelpers.displayParameter(parameters, one, node, description),
				);
				const issues = NodeHelpers.getNodeParametersIssues(properties, { ...node, parameters }, description);
				expect({
					name: node.name,
					hasVersion: [version].flat().includes(node.typeVersion),
					parameters,
					unknownChoices: unknownChoices(shown, node.parameters),
					blanks: Object.keys(issues?.parameters ?? {}),
				}).toMatchObject({
					name: node.name,
					hasVersion: true,
					parameters: node.parameters,
					unknownChoices: [],
					blanks: stepsOf(blueprint).find(({ name }) => name === node.name)?.blanks ?? [],
				});
			}
		},
	);
}
