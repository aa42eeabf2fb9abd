const shared = require('./jest.shared');

module.exports = {
	...shared,
	testMatch: ['**/test/e2e/**/*.test.ts'],
	// The cases package needs n8n 2.
	testPathIgnorePatterns: process.env.N8N_VERSION?.startsWith('1.') ? ['<rootDir>/cases/'] : [],
	globalSetup: '<rootDir>/dev/n8n/global-setup.ts',
	maxWorkers: 1,
	testTimeout: 300_000,
	verbose: true,
};
