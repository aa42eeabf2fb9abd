import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { collect } from '../../nodes/ThreatIntel/actions/finding/collect';
import { presentInSteps } from '../../nodes/ThreatIntel/findings/output';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { VERSIONS, type Version } from '../../nodes/ThreatIntel/versions';

/** The last release, which some figures are measured against in the same run. */
export const RELEASE = '60deb0f';

/** Inside the project, so that its imports find the same node_modules. */
const FOLDER = resolve(__dirname, '../../test-results', `release-${RELEASE}`);

/** A module of that release, by its path under nodes/ThreatIntel. It needs the project's git history. */
function fromRelease<Module>(path: string): Module {
	if (!existsSync(join(FOLDER, 'nodes'))) {
		const archive = execFileSync('git', ['archive', RELEASE, 'nodes'], { maxBuffer: 1e8 });
		mkdirSync(FOLDER, { recursive: true });
		execFileSync('tar', ['-x', '-C', FOLDER], { input: archive });
	}
	return createRequire(__filename)(join(FOLDER, 'nodes/ThreatIntel', path)) as Module;
}

export const TODAY = { collect, presentInSteps, ParsedRecord, rules: VERSIONS['2.1'] as Version };

export type Code = typeof TODAY;

export const released = (): Code => ({
	...fromRelease<Pick<Code, 'collect'>>('actions/finding/collect'),
	...fromRelease<Pick<Code, 'presentInSteps'>>('findings/output'),
	...fromRelease<Pick<Code, 'ParsedRecord'>>('findings/record'),
	rules: fromRelease<{ VERSIONS: typeof VERSIONS }>('versions').VERSIONS[2],
});
