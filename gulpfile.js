const { execFileSync, execSync } = require('node:child_process');
const { rename, rm } = require('node:fs/promises');
const { join } = require('node:path');
const { dest, series, src } = require('gulp');
const { bundleCases } = require('./dev/build/cases');

const TARBALLS = { '.': 'threat-intel.tgz', './cases': 'threat-intel-cases.tgz' };

const remove = (folder) => rm(folder, { recursive: true, force: true });

/** `npm run typecheck` checks the types, so the build only has to emit. */
async function compileRoot() {
	await remove('dist');
	const args = [require.resolve('typescript/bin/tsc'), '--project', 'tsconfig.build.json', '--noCheck'];
	execFileSync(process.execPath, args, { stdio: 'inherit' });
}

async function compileCases() {
	await remove('cases/dist');
	await bundleCases(join(__dirname, 'cases', 'dist'));
}

// The compilers emit only code, and n8n also needs the icons and the codex files.
const copyRootAssets = () => src(['icons/*.svg', 'nodes/**/*.node.json'], { base: '.' }).pipe(dest('dist'));
const copyCasesIcons = () => src('icons/*.svg').pipe(dest('cases/dist/icons'));
const copyCasesCodex = () =>
	src('cases/**/*.node.json', { ignore: 'cases/dist/**' }).pipe(dest('cases/dist'));

/** The names have no version, so that the commands that install them stay the same. */
async function pack() {
	for (const [folder, tarball] of Object.entries(TARBALLS)) {
		const [{ filename }] = JSON.parse(execSync(`npm pack --ignore-scripts --json ${folder}`));
		await rename(filename, tarball);
	}
}

exports.root = series(compileRoot, copyRootAssets);
exports.cases = series(compileCases, copyCasesIcons, copyCasesCodex);
exports.default = series(exports.root, exports.cases);
exports.tarballs = series(exports.default, pack);
