const { execFileSync } = require('node:child_process');
const { rm } = require('node:fs/promises');
const { join } = require('node:path');
const { dest, series, src } = require('gulp');
const { bundleCases } = require('./dev/build/cases');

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

exports.root = series(compileRoot, copyRootAssets);
exports.cases = series(compileCases, copyCasesIcons, copyCasesCodex);
exports.default = series(exports.root, exports.cases);
