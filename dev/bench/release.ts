import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { collect } from '../../nodes/ThreatIntel/actions/finding/collect';
import type { JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { presentInSteps } from '../../nodes/ThreatIntel/findings/output';
import { ParsedRecord, type ParseOptions } from '../../nodes/ThreatIntel/records/record';
import { LAST_RELEASE } from '../n8n';
import { duration, median, repeat } from './report';

/** The last release, which some figures are measured against in the same run. */
export const RELEASE = '0.2.0';

/** Inside the project, so that its imports find the same node_modules. */
const FOLDER = resolve(__dirname, '../../test-results', `release-${RELEASE}`);

/** A module of that release, by its path under nodes or dev. It needs the project's git history. */
export function fromRelease<Module>(path: string): Module {
	if (!existsSync(join(FOLDER, 'dev'))) {
		const archive = execFileSync('git', ['archive', LAST_RELEASE, 'nodes', 'dev'], { maxBuffer: 1e8 });
		mkdirSync(FOLDER, { recursive: true });
		execFileSync('tar', ['-x', '-C', FOLDER], { input: archive });
	}
	return createRequire(__filename)(join(FOLDER, path)) as Module;
}

export const TODAY = {
	collect,
	presentInSteps,
	parseLogin: (record: JsonRecord, domain: string) => new ParsedRecord('credential', record, { domain }),
};

export type Code = typeof TODAY;

export function released(): Code {
	const records = fromRelease<{ ParsedRecord: typeof ParsedRecord }>('nodes/ThreatIntel/records/record');
	const rules = fromRelease<{ VERSIONS: Record<string, unknown> }>('nodes/ThreatIntel/versions').VERSIONS[
		'2.1'
	];
	return {
		...fromRelease<Pick<Code, 'collect'>>('nodes/ThreatIntel/actions/finding/collect'),
		...fromRelease<Pick<Code, 'presentInSteps'>>('nodes/ThreatIntel/findings/output'),
		parseLogin: (record, domain) =>
			new records.ParsedRecord('credential', record, { rules, domain } as ParseOptions),
	};
}

/** One thing for this checkout, and one for the release. */
export interface Both<T> {
	today: T;
	release: T;
}

/** Measures both in turns, since the machine's speed drifts, and gives the median of each. */
export async function timeBoth<T>(
	{ today, release }: Both<T>,
	runs: number,
	measure: (one: T) => Promise<number>,
): Promise<Both<number>> {
	const rounds = await repeat(runs, async () => ({
		today: await measure(today),
		release: await measure(release),
	}));
	return {
		today: median(rounds.map((round) => round.today)),
		release: median(rounds.map((round) => round.release)),
	};
}

export const besideRelease = ({ today, release }: Both<number>): string =>
	`${duration(today)} (release ${RELEASE}: ${duration(release)})`;
