import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { collect } from '../../nodes/ThreatIntel/actions/finding/collect';
import type { JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { presentInSteps } from '../../nodes/ThreatIntel/findings/output';
import { ParsedRecord, type ParseOptions } from '../../nodes/ThreatIntel/records/record';

/** The last release, which some figures are measured against in the same run. */
export const RELEASE = '0.2.0';
const COMMIT = 'ed91a3c';

/** Inside the project, so that its imports find the same node_modules. */
const FOLDER = resolve(__dirname, '../../test-results', `release-${RELEASE}`);

/** A module of that release, by its path under nodes/ThreatIntel. It needs the project's git history. */
function fromRelease<Module>(path: string): Module {
	if (!existsSync(join(FOLDER, 'nodes'))) {
		const archive = execFileSync('git', ['archive', COMMIT, 'nodes'], { maxBuffer: 1e8 });
		mkdirSync(FOLDER, { recursive: true });
		execFileSync('tar', ['-x', '-C', FOLDER], { input: archive });
	}
	return createRequire(__filename)(join(FOLDER, 'nodes/ThreatIntel', path)) as Module;
}

export const TODAY = {
	collect,
	presentInSteps,
	parseLogin: (record: JsonRecord, domain: string) => new ParsedRecord('credential', record, { domain }),
};

export type Code = typeof TODAY;

export function released(): Code {
	const records = fromRelease<{ ParsedRecord: typeof ParsedRecord }>('records/record');
	const rules = fromRelease<{ VERSIONS: Record<string, unknown> }>('versions').VERSIONS['2.1'];
	return {
		...fromRelease<Pick<Code, 'collect'>>('actions/finding/collect'),
		...fromRelease<Pick<Code, 'presentInSteps'>>('findings/output'),
		parseLogin: (record, domain) =>
			new records.ParsedRecord('credential', record, { rules, domain } as ParseOptions),
	};
}
