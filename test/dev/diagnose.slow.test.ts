import { execFile } from 'node:child_process';
import { useSandbox } from '../support/service';

jest.setTimeout(120_000);
const service = useSandbox();

function diagnose(variables = {}, ...options) {
	const { url, apiKey } = service.sandbox;
	const { PATH, HOME } = process.env;
	const env = { PATH, HOME, THREAT_INTEL_BASE_URL: url, THREAT_INTEL_API_KEY: apiKey, ...variables };
	return new Promise((resolve) =>
		execFile(
			'npm',
			['run', '--silent', '--no-update-notifier', 'diagnose', '--', ...options],
			{ env },
			(error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
		),
	);
}

test('npm run diagnose finds the sandbox ready, and only reads', async () => {
	expect(await diagnose()).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(/^Tried only the first .*\n\nVerdict: ready\n$/),
	});
	expect(new Set(service.sent().map(({ method }) => method))).toEqual(new Set(['GET']));
});

test('it fails unless the verdict is ready', async () => {
	service.sandbox.faults.inject({ type: 'status', status: 404, path: '/health' });
	const { code, stdout } = await diagnose({}, '--json', '--domain', 'example.org');
	expect([code, JSON.parse(stdout).verdict]).toEqual([1, 'attention']);
	expect(service.sent().find(({ path }) => path.endsWith('/documents')).query.domain).toBe('example.org');
});

test('it names the variables that it needs', async () => {
	expect(await diagnose({ THREAT_INTEL_API_KEY: '' })).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('THREAT_INTEL_API_KEY'),
	});
});
