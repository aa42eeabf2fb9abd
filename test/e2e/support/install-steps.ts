import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { packedTarball } from '../../../dev/n8n';
import { temporaryFolder } from '../../../dev/n8n/cleanup';
import { isN8n1 } from './version';

const DOCKER = readFileSync(join(__dirname, 'docker.sh'), 'utf8');

/** The first block of commands under a heading of the installation page. */
export function commandsUnder(heading: string): string {
	const page = readFileSync(resolve(__dirname, '../../../docs/install.md'), 'utf8');
	const [, commands] = /```sh\n(.*?)```/s.exec(page.split(`\n## ${heading}\n`)[1] ?? '') ?? [];
	if (!commands) throw new Error(`docs/install.md has no commands under "${heading}"`);
	return commands;
}

/** Runs those commands as written, with folders for each service's containers. Gives what they restarted. */
export async function followInstallSteps(
	heading: string,
	services: Record<string, string[]>,
	{ rootTarball = '', withCases = !isN8n1 } = {},
): Promise<string[]> {
	const cwd = temporaryFolder('host');
	copyFileSync(rootTarball || (await packedTarball('root')), join(cwd, 'threat-intel.tgz'));
	if (withCases) copyFileSync(await packedTarball('cases'), join(cwd, 'threat-intel-cases.tgz'));
	// The page tells those who don't want the cases package to leave it out.
	const commands = withCases
		? commandsUnder(heading)
		: commandsUnder(heading).replace(' threat-intel-cases', '');
	mkdirSync(join(cwd, 'containers'));
	for (const [service, homes] of Object.entries(services)) {
		homes.forEach((home, index) => {
			mkdirSync(join(home, '.n8n'), { recursive: true });
			symlinkSync(home, join(cwd, 'containers', index === 0 ? service : `${service}.${index}`));
		});
	}
	// Offline, since the packages have nothing to download.
	const env = {
		...process.env,
		HOME: services.n8n[0],
		npm_config_offline: 'true',
		npm_config_audit: 'false',
	};
	const { stdout } = await promisify(execFile)('bash', ['-ec', `${DOCKER}\n${commands}`], {
		cwd,
		env,
	});
	return stdout.match(/(?<=^restarted ).+/gm) ?? [];
}
