import { NodeHelpers } from 'n8n-workflow';

/** With the name below it. */
const NODE_SIZE = { width: 128, height: 144 };

export const isNote = ({ type }) => type === 'n8n-nodes-base.stickyNote';

function overlap(first, second) {
	return ['width', 'height'].every((side, axis) => {
		const startOf = (node) => node.position[axis];
		const endOf = (node) => startOf(node) + (node.parameters[side] ?? NODE_SIZE[side]);
		return startOf(first) < endOf(second) && startOf(second) < endOf(first);
	});
}

/** The names of each two nodes that cover one another on the canvas. */
export const overlapsOf = (nodes) =>
	nodes.flatMap((node, index) =>
		nodes.slice(0, index).flatMap((other) => (overlap(node, other) ? [[node.name, other.name]] : [])),
	);

/** The names of the choice parameters whose value no variant of that parameter offers. */
function unknownChoices(properties, values) {
	return Object.entries(values).flatMap(([name, value]) => {
		const variants = properties.filter((property) => property.name === name);
		const options = variants.flatMap((variant) => variant.options ?? []);
		if (variants.some(({ type }) => type === 'collection')) return unknownChoices(options, value);
		const offered = options.flatMap((option) => ('value' in option ? [option.value] : []));
		const isKnown = [value].flat().every((chosen) => offered.includes(chosen));
		return offered.length === 0 || isKnown || String(value).startsWith('=') ? [] : [name];
	});
}

/** Fails if the node's type lacks its version, a parameter or a choice. Gives the required parameters that are blank. */
export function expectToFit(node, description) {
	const { properties, version } = description;
	// This drops every parameter that the node does not know, or hides in this configuration.
	const parameters = NodeHelpers.getNodeParameters(
		properties,
		node.parameters,
		true,
		false,
		node,
		description,
	);
	const shown = properties.filter((one) => NodeHelpers.displayParameter(parameters, one, node, description));
	expect({
		name: node.name,
		hasVersion: [version].flat().includes(node.typeVersion),
		parameters,
		unknownChoices: unknownChoices(shown, node.parameters),
	}).toMatchObject({ name: node.name, hasVersion: true, parameters: node.parameters, unknownChoices: [] });
	const issues = NodeHelpers.getNodeParametersIssues(properties, { ...node, parameters }, description);
	return Object.keys(issues?.parameters ?? {});
}
