const { isBuiltin } = require('node:module');

const SWC = { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' }, module: { type: 'commonjs' } };

/** What every kind of test has in common. */
module.exports = {
	roots: ['<rootDir>/test', '<rootDir>/cases/test'],
	transform: { '\\.ts$': ['@swc/jest', SWC] },
	// TypeScript comes first, since a node's codex file has the node's name too.
	moduleFileExtensions: ['ts', 'js', 'mjs', 'cjs', 'json', 'node'],
	moduleNameMapper: isBuiltin('node:sqlite') ? {} : { '^node:sqlite$': '<rootDir>/dev/sqlite/shim.ts' },
};
