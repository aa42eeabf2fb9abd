import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import typescript from 'typescript';

const importsByFile = new Map();

function importsOf(file) {
	if (!importsByFile.has(file)) {
		const { importedFiles } = typescript.preProcessFile(readFileSync(file, 'utf8'));
		const paths = importedFiles.map(({ fileName }) => resolve(dirname(file), fileName));
		importsByFile.set(
			file,
			paths.flatMap((path) => [`${path}.ts`, `${path}/index.ts`].find(existsSync) ?? []),
		);
	}
	return importsByFile.get(file);
}

function pathTo(goal, file, visited) {
	for (const next of importsOf(file)) {
		if (next === goal) return [next];
		const rest = !visited.has(next) && pathTo(goal, next, visited.add(next));
		if (rest) return [next, ...rest];
	}
	return undefined;
}

/** `problemOf` gives what is wrong with a file's imports, if anything. */
const rule = (problemOf) => ({
	create: (context) => ({
		Program(node) {
			const message = problemOf(context.filename, (file) => relative(context.cwd, file));
			if (message) context.report({ node, message });
		},
	}),
});

/** Rules for ESLint. Those of the import plugins pass over imports of types, which tangle files just as much. */
export const project = {
	rules: {
		'no-import-cycle': rule((file, nameOf) => {
			const cycle = pathTo(file, file, new Set());
			return cycle && `It imports itself: ${cycle.map(nameOf).join(' > ')}`;
		}),
	},
};
