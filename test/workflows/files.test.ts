import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INode } from 'n8n-workflow';
import { build, render, stepsOf } from '../../workflows/builders/canvas';
import { BLUEPRINTS, FOLDER } from '../../workflows/builders/registry';

/** With the name below it. */
const NODE_SIZE = { width: 128, height: 144 };

function overlap(first: INode, second: INode): boolean {
	return (['width', 'height'] as const).every((side, axis) => {
		const startOf = (node: INode) => Number(node.position[axis]);
		const endOf = (node: INode) => startOf(node) + Number(node.parameters[side] ?? NODE_SIZE[side]);
		return startOf(first) < endOf(second) && startOf(second) < endOf(first);
	});
}

test('each file comes from one blueprint', () => {
	expect(readdirSync(FOLDER).sort()).toEqual([...BLUEPRINTS.map(({ file }) => file), 'builders'].sort());
});

test.each(BLUEPRINTS)('$file has at most 25 nodes, and no expression of over 120 characters', (blueprint) => {
	expect(stepsOf(blueprint).length).toBeLessThanOrEqual(25);
	const expressions = render(blueprint).match(/(?<=")=(?:[^"\\]|\\.)*/g) ?? [];
	expect(expressions.filter(({ length }) => length > 120)).toEqual([]);
});

for (const blueprint of BLUEPRINTS) {
	describe(blueprint.file, () => {
		const { nodes, connections } = build(blueprint);
		const names = stepsOf(blueprint).map(({ name }) => name);
		const text = render(blueprint);

		test('is current: if not, run `npm run workflows`', () => {
			expect(readFileSync(join(FOLDER, blueprint.file), 'utf8')).toBe(text);
		});

		test('says what to fill in, and holds no code, credential or revealed secret', () => {
			expect(blueprint.setup).toContain('Fill in');
			for (const node of nodes) {
				expect(node.type).toMatch(/^n8n-nodes-(?:threat-intel|base)\.(?!code$|function)/);
				expect(node).not.toHaveProperty('credentials');
				if (node.type.includes('threat-intel')) expect(node.typeVersion).toBeGreaterThanOrEqual(2);
			}
			expect(text).not.toContain('revealSecrets');
		});

		test('connects every node, and refers only to nodes that it has', () => {
			const targets = Object.values(connections).flatMap(({ main = [] }) =>
				main.flat().map((to) => to?.node),
			);
			const connected = stepsOf(blueprint).flatMap(({ name, holdsSettings }) => (holdsSettings ? [] : name));
			expect([...new Set([...Object.keys(connections), ...targets])].sort()).toEqual(connected.sort());
			const referred = [...text.matchAll(/\$\('([^']+)'\)/g)].map(([, name]) => name);
			expect(names).toEqual(expect.arrayContaining(referred));
		});

		test('has nothing that overlaps on the canvas', () => {
			const pairs = nodes.flatMap((node, index) =>
				nodes.slice(0, index).flatMap((other) => (overlap(node, other) ? [[node.name, other.name]] : [])),
			);
			expect(pairs).toEqual([]);
		});
	});
}
