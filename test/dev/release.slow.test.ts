import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const CHECKOUT = resolve(__dirname, '../..');
const HOME = 'https://github.com/Owner/the.nodes';
const AUTHOR = 'Security Team <team@example.org>';
const IN_EACH_PACKAGE = ['package.json', 'credentials', 'nodes'];

let copy;
beforeEach(() => {
	copy = mkdtempSync(join(tmpdir(), 'release-'));
	for (const path of [
		'.prettierrc.json',
		...IN_EACH_PACKAGE,
		...IN_EACH_PACKAGE.map((name) => `cases/${name}`),
	])
		cpSync(join(CHECKOUT, path), join(copy, path), { recursive: true });
});
afterEach(() => rmSync(copy, { recursive: true }));

const run = (program, ...args) => spawnSync(program, args, { cwd: copy, encoding: 'utf8' });
const setRepository = (...args) =>
	run(join(CHECKOUT, 'node_modules/.bin/tsx'), join(CHECKOUT, 'dev/release/identity.ts'), ...args);
const manifest = (folder = '') => JSON.parse(readFileSync(join(copy, folder, 'package.json'), 'utf8'));

test('one command leaves no placeholder, and each Docs link leads to a page of this repository', () => {
	expect(setRepository('git@github.com:Earlier/name.git', 'Earlier <earlier@example.org>').status).toBe(0);
	expect(setRepository(`${HOME}/`, AUTHOR).status).toBe(0);
	expect(manifest()).toMatchObject({
		homepage: `${HOME}#readme`,
		author: { name: 'Security Team', email: 'team@example.org' },
		repository: { url: `git+${HOME}.git` },
	});
	expect(manifest('cases').repository).toEqual({ ...manifest().repository, directory: 'cases' });
	expect(run('grep', '-rlE', 'example\\.com/n8n-|maintainers@|github.com/Earlier', '.').stdout).toBe('');

	const links = run('grep', '-rh', HOME, '.').stdout.match(/(?<=\/blob\/HEAD\/)[^'"]+/g);
	expect(links).toHaveLength(14);
	for (const [page, anchor = ''] of links.map((link) => link.split('#'))) {
		expect(existsSync(join(CHECKOUT, page))).toBe(true);
		expect(readFileSync(join(CHECKOUT, page), 'utf8')).toMatch(
			new RegExp(`^#+ ${anchor.replaceAll('-', ' ')}`, 'im'),
		);
	}
});

test.each([
	['https://gitlab.example/owner/name', AUTHOR, 'Give the GitHub repository'],
	[HOME, 'Security Team', 'Give the author'],
])('%s by %s is refused, and nothing is changed', (repository, author, message) => {
	const before = manifest();
	expect(setRepository(repository, author)).toMatchObject({
		status: 1,
		stderr: expect.stringContaining(message),
	});
	expect(manifest()).toEqual(before);
});
