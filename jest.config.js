const shared = require('./jest.shared');

// n8n's engine would print every error that a test provokes.
process.env.N8N_LOG_LEVEL ??= 'silent';

module.exports = {
	projects: [
		{ ...shared, displayName: 'quick', testMatch: ['**/*.test.ts', '!**/*.slow.test.ts', '!**/test/e2e/**'] },
		{ ...shared, displayName: 'slow', testMatch: ['**/*.slow.test.ts'] },
	],
	globalSetup: '<rootDir>/dev/n8n/temporary-files.ts',
	testTimeout: 30_000,
	// Most tests wait on the sandbox, so two workers pay even on two cores.
	maxWorkers: 2,
};
