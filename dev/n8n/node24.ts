import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { runCommand } from './command';
import { node24Of } from './release';

const CURE =
	'n8n 2 needs Node.js 24. Run this under Node.js 24, set N8N_NODE to the path of one, or install micromamba, which then fetches it from conda-forge.';

/** Puts Node.js 24 into the cache, unless there is one already. */
export async function ensureNode24(env = process.env, nodeMajor = parseInt(process.versions.node)) {
	const node = node24Of(env);
	if (nodeMajor === 24 || existsSync(node)) return;
	if (env.N8N_NODE) throw new Error(`N8N_NODE names ${node}, which does not exist. ${CURE}`);
	const prefix = dirname(dirname(node));
	console.error(`Installing Node.js 24 into ${prefix}. This happens once.`);
	const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--channel', 'conda-forge', 'nodejs=24'];
	await runCommand('micromamba', args, process.cwd()).catch((error: NodeJS.ErrnoException) => {
		throw error.code === 'ENOENT' ? new Error(CURE) : error;
	});
}
