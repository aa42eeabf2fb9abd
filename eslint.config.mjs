import js from '@eslint/js';
import { n8nCommunityNodesPlugin } from '@n8n/eslint-plugin-community-nodes';
import nodesBase from 'eslint-plugin-n8n-nodes-base';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';
import { project } from './dev/import-rules.mjs';

const shippedSource = ['credentials/**/*.ts', 'nodes/**/*.ts'];
const scanned = ['package.json', 'nodes/**/*.json', ...shippedSource];

const CREDENTIAL_RULES = {
	...nodesBase.configs.credentials.rules,
	'n8n-nodes-base/cred-class-field-documentation-url-miscased': 'off',
	'n8n-nodes-base/cred-class-field-type-options-password-missing': 'off',
};
const NODE_RULES = {
	...nodesBase.configs.nodes.rules,
	'n8n-nodes-base/node-class-description-inputs-wrong-regular-node': 'off',
	'n8n-nodes-base/node-class-description-outputs-wrong': 'off',
	'n8n-nodes-base/node-param-type-options-max-value-present': 'off',
};
const PARAMETER_RULES = Object.fromEntries(
	Object.entries(NODE_RULES).filter(([name]) => name.includes('/node-param-')),
);

/** The rule sets of n8n's scanner, with the same rules turned off as there. */
const scannerRules = [
	{
		files: scanned,
		extends: [n8nCommunityNodesPlugin.configs.recommended],
		plugins: { 'n8n-nodes-base': nodesBase },
		languageOptions: { parser: typescript.parser },
		rules: { 'no-console': 'error' },
	},
	{ files: ['package.json'], rules: nodesBase.configs.community.rules },
	{
		files: ['credentials/**/*.ts'],
		rules: CREDENTIAL_RULES,
	},
	{
		files: ['nodes/**/*.ts'],
		rules: NODE_RULES,
	},
];

/** From the top down. A folder imports only from the rows below its own. */
const LAYERS = [['actions', 'trigger'], ['n8n'], ['findings', 'api'], ['records'], ['core']];

const forbidding = (folder, ...patterns) => ({
	files: [`nodes/ThreatIntel/${folder}/**/*.ts`],
	rules: { 'no-restricted-imports': ['error', { patterns: [CASES, ...patterns] }] },
});
const importsOf = (names) => ({
	regex: `^(\\.\\./)+(${names.join('|')})(/|$)`,
	message: 'Imports point one way: see docs/architecture.md.',
});
const CASES = { regex: '^(\\.\\./)+cases/', message: 'The root package knows nothing of cases/.' };
const N8N_ITSELF = { group: ['n8n-workflow'], message: 'This folder knows nothing of n8n.' };
const ENTRY_POINTS = ['credentials', 'ThreatIntel\\w*\\.node'];

const layerRules = [
	...LAYERS.flatMap((row, depth) =>
		row.map((folder) => {
			const others = LAYERS.slice(0, depth + 1)
				.flat()
				.filter((name) => name !== folder);
			// Only the folders that describe parameters know of node versions.
			if (depth < 2) return forbidding(folder, importsOf([...others, ...ENTRY_POINTS]));
			return forbidding(folder, importsOf([...others, ...ENTRY_POINTS, 'versions']), N8N_ITSELF);
		}),
	),
	{ files: shippedSource, plugins: { project }, rules: { 'project/no-import-cycle': 'error' } },
];

/** The cases package is not scanned, and follows n8n's conventions for nodes and credentials all the same. */
const casesRules = [
	{
		files: ['cases/{credentials,nodes,src}/**/*.ts'],
		plugins: { project, 'n8n-nodes-base': nodesBase },
		rules: { 'project/no-import-cycle': 'error', 'no-console': 'error' },
	},
	{
		files: ['cases/credentials/**/*.ts'],
		// This credential opens a database, and no API.
		rules: { ...CREDENTIAL_RULES, 'n8n-nodes-base/cred-class-field-display-name-missing-api': 'off' },
	},
	{ files: ['cases/nodes/**/*.ts'], rules: NODE_RULES },
	{ files: ['cases/src/**/*.ts'], rules: PARAMETER_RULES },
	{
		files: ['dev/**/*.ts'],
		rules: {
			'no-restricted-imports': [
				'error',
				{
					patterns: [
						{ regex: '^(\\.\\./)+(cases/)?test/', message: 'Tests import dev/, and never the other way.' },
					],
				},
			],
		},
	},
];

export default defineConfig(
	{ ignores: ['dist', 'cases/dist', 'test-results'] },
	// The scanner ignores inline exceptions, so they must not count here either.
	{ linterOptions: { noInlineConfig: true } },
	{
		files: ['**/*.{js,mjs}'],
		extends: [js.configs.recommended],
		languageOptions: { globals: { process: 'readonly', __dirname: 'readonly' } },
	},
	{ files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
	{ files: ['**/*.ts'], extends: [js.configs.recommended, typescript.configs.recommended] },
	scannerRules,
	layerRules,
	casesRules,
);
