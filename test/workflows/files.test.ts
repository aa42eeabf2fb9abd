import { listWorkflowFiles, readWorkflowFile, ROOT_WORKFLOWS } from '../../dev/n8n/workflow-files';
import { ThreatIntel } from '../../nodes/ThreatIntel/ThreatIntel.node';
import { ThreatIntelTrigger } from '../../nodes/ThreatIntel/ThreatIntelTrigger.node';
import { expectToFit, isNote, overlapsOf } from '../support/workflow-files';

/** n8n adds this parameter to every polling trigger. */
const POLL_TIMES = { displayName: 'Poll Times', name: 'pollTimes', type: 'json', default: {} };

const trigger = new ThreatIntelTrigger().description;
const DESCRIPTIONS = {
	'n8n-nodes-threat-intel.threatIntel': new ThreatIntel().description,
	'n8n-nodes-threat-intel.threatIntelTrigger': {
		...trigger,
		properties: [POLL_TIMES, ...trigger.properties],
	},
};

describe.each(listWorkflowFiles(ROOT_WORKFLOWS))('%s', (file) => {
	const workflow = readWorkflowFile(ROOT_WORKFLOWS, file);
	const { nodes, connections } = workflow;
	const names = nodes.filter((node) => !isNote(node)).map(({ name }) => name);
	const text = JSON.stringify(workflow);

	// The end-to-end tests do the same for n8n's own nodes.
	test('uses only nodes, versions, parameters and choices that the package has', () => {
		const ours = nodes.filter(({ type }) => !type.startsWith('n8n-nodes-base.'));
		expect(ours).not.toEqual([]);
		for (const node of ours) {
			expect(Object.keys(DESCRIPTIONS)).toContain(node.type);
			expectToFit(node, DESCRIPTIONS[node.type]);
		}
	});

	test('has at most 25 nodes, and no expression of over 120 characters', () => {
		expect(names.length).toBeLessThanOrEqual(25);
		const expressions = text.match(/(?<=")=(?:[^"\\]|\\.)*/g) ?? [];
		expect(expressions.filter(({ length }) => length > 120)).toEqual([]);
	});

	test('says what to fill in, and holds no code, credential or revealed secret', () => {
		expect(nodes.find(isNote).parameters.content).toContain('Fill in');
		for (const node of nodes) {
			expect(node.type).not.toMatch(/\.(code$|function)/);
			expect(node).not.toHaveProperty('credentials');
		}
		expect(text).not.toContain('revealSecrets');
	});

	test('connects every node, and refers only to nodes that it has', () => {
		const targets = Object.values(connections).flatMap(({ main }) => main.flat().map(({ node }) => node));
		expect(new Set([...Object.keys(connections), ...targets])).toEqual(new Set(names));
		const referred = [...text.matchAll(/\$\('([^']+)'\)/g)].map(([, name]) => name);
		expect(names).toEqual(expect.arrayContaining(referred));
	});

	test('has nothing that overlaps on the canvas', () => {
		expect(overlapsOf(nodes)).toEqual([]);
	});
});
