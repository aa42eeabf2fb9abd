import { createRequire } from 'node:module';
import { defineConfig } from 'vitest/config';

/** n8n-core requires the CommonJS builds, and must find its own classes in our errors. */
const asCommonJs = (name) => [name, createRequire(import.meta.url).resolve(name)];

const UNIT = {
	// Loading n8n-core for each file would take longer than the tests do.
	isolate: false,
	// Most tests wait on the sandbox, so two workers pay even on two cores.
	maxWorkers: 2,
	testTimeout: 30_000,
	hookTimeout: 30_000,
	// n8n's engine would print every error that a test provokes.
	env: { N8N_LOG_LEVEL: process.env.N8N_LOG_LEVEL ?? 'silent' },
};

const PROJECTS = {
	quick: { ...UNIT, include: ['test/**/*.test.ts'], exclude: ['**/*.slow.test.ts', 'test/e2e'] },
	slow: { ...UNIT, include: ['test/**/*.slow.test.ts'] },
	e2e: {
		include: ['test/e2e/**/*.test.ts'],
		globalSetup: 'dev/n8n/global-setup.ts',
		fileParallelism: false,
		testTimeout: 300_000,
		hookTimeout: 300_000,
	},
};

export default defineConfig({
	resolve: { alias: Object.fromEntries(['n8n-workflow', '@n8n/backend-network'].map(asCommonJs)) },
	test: {
		globals: true,
		// As they are written: a scene is cleared before its browser closes.
		sequence: { hooks: 'list' },
		projects: Object.entries(PROJECTS).map(([name, test]) => ({ extends: true, test: { name, ...test } })),
	},
});
