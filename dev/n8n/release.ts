import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const CURRENT_VERSION = '2.40.7';
const VERSION_FOR_OLDER_NODE = '1.123.81';

/** A version of n8n, where it is cached and the Node that runs it. */
export interface Release {
	version: string;
	folder: string;
	node: string;
	nodeMajor: number;
}

export function cacheFolder({ THREAT_INTEL_CACHE, XDG_CACHE_HOME }: NodeJS.ProcessEnv): string {
	return resolve(
		THREAT_INTEL_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'n8n-nodes-threat-intel'),
	);
}

/** Where Node 24 is looked for while another one runs. */
export const node24Of = (env: NodeJS.ProcessEnv): string =>
	resolve(env.N8N_NODE || join(cacheFolder(env), 'node-24', 'bin', 'node'));

export function chooseRelease(env = process.env, nodeMajor = parseInt(process.versions.node)): Release {
	const version = env.N8N_VERSION || (nodeMajor === 24 ? CURRENT_VERSION : VERSION_FOR_OLDER_NODE);
	if (!/^\d+\.\d+\.\d+$/.test(version)) {
		throw new Error(`N8N_VERSION must be an exact version such as ${CURRENT_VERSION}, not "${version}"`);
	}
	const folder = join(cacheFolder(env), `n8n-${version}`);
	const runningNodeFits = version.startsWith('1.') ? nodeMajor <= 24 : nodeMajor === 24;
	if (runningNodeFits) return { version, folder, node: process.execPath, nodeMajor };

	const node = node24Of(env);
	if (!existsSync(node)) {
		throw new Error(
			`n8n ${version} can't run on Node ${nodeMajor}, and there is no Node 24 at ${node}. ` +
				'Run this under Node 24, or set N8N_NODE to the path of a Node 24 binary.',
		);
	}
	return { version, folder, node, nodeMajor: 24 };
}
