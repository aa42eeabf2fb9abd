import type { JsonRecord } from '../../core/json';
import type { KindName } from '../../core/kinds';
import {
	factPathsOf,
	suspectPathsOf,
	unknownPathsOf,
	type FactName,
	type FactPaths,
} from '../../records/provenance';
import type { ParsedRecord } from '../../records/record';
import type { Run } from '../operation';
import { overridesWith, type Problem } from './problem';
import { distinct, OTHER } from './shape';

/** The facts to report for each kind. A finding is of no use without the first. */
const FACTS: Record<KindName, [FactName, ...FactName[]]> = {
	credential: ['account', 'password', 'site', 'device', 'malware', 'source', 'leakedAt', 'victimId', 'time'],
	card: ['last4', 'expiresOn', 'source', 'leakedAt', 'time'],
	document: ['name', 'time'],
	vulnerability: ['host', 'name'],
	cve: ['name', 'time'],
	host: ['host', 'port'],
	port: ['host', 'port'],
	subdomain: ['host'],
	ransomware: ['victim', 'site', 'group', 'link', 'time'],
};

const IN_PLAIN_WORDS: Partial<Record<FactName, string>> = { last4: 'card number' };

/** A path as far as `fields` shows it, since a name beyond that may be a leaked value. */
function shownPart(path: string, fields: string[]): string {
	const names = path
		.replaceAll('[]', '')
		.split('.')
		.filter((name) => !/^\d+$/.test(name));
	const isShown = (count: number) =>
		fields.some((field) =>
			`${field.replaceAll('[]', '')}.`.startsWith(`${names.slice(0, count).join('.')}.`),
		);
	const unshown = names.findIndex((_, index) => !isShown(index + 1));
	return (unshown < 0 ? names : [...names.slice(0, unshown), OTHER]).join('.');
}

function subjectProblem(kind: KindName, factPaths: FactPaths[], { overrides }: Run): Problem | undefined {
	const [fact] = FACTS[kind];
	if (factPaths.filter((paths) => !paths[fact]).length <= factPaths.length / 2) return undefined;
	const what = IN_PLAIN_WORDS[fact] ?? fact;
	return {
		level: 'attention',
		cause: `No ${what} is found in most ${kind} records, so their findings cannot say what they are about.`,
		cure: `Pick the field that holds the ${what} from this route's "fields". Paste this JSON into the credential's Field Overrides, with that name in place of FIELD.`,
		fieldOverrides: overridesWith(overrides, kind, { [fact]: 'FIELD' }),
	};
}

function secretProblem(
	kind: KindName,
	paths: string[],
	lacksPassword: boolean,
	run: Run,
): Problem | undefined {
	if (paths.length === 0) return undefined;
	// A secret is named without its path, and all that lies inside it is masked.
	const names = paths.flatMap((path) => path.split('.').findLast((name) => name !== OTHER) ?? []);
	const secrets = distinct([...(run.overrides[kind]?.secrets ?? []), ...names]);
	const password = lacksPassword && paths.length === 1 && !paths[0]?.includes(OTHER) ? paths[0] : undefined;
	return {
		level: 'attention',
		cause: `In ${kind} records, ${paths.map((path) => `"${path}"`).join(' or ')} may hold a secret. It is hidden, but only because it is unknown.`,
		cure: `Paste this JSON into the credential's Field Overrides. If a field is harmless, name it under "shown" instead.`,
		fieldOverrides: overridesWith(run.overrides, kind, { secrets, ...(password && { password }) }),
	};
}

/** Where each fact was read from, and what the nodes could not make out. `fields` are the names that may be shown. */
export function describeFacts(
	kind: KindName,
	records: ParsedRecord[],
	fields: string[],
	run: Run,
): { report: JsonRecord; problems: Problem[] } {
	if (records.length === 0) return { report: {}, problems: [] };
	const shown = (paths: string[]) => distinct(distinct(paths).map((path) => shownPart(path, fields)));
	const factPaths = records.map(factPathsOf);
	const sources = FACTS[kind].map(
		(fact) => [fact, shown(factPaths.flatMap((paths) => paths[fact] ?? [])).join(', ')] as const,
	);
	const factsNotFound = sources.filter(([, paths]) => !paths).map(([fact]) => fact);

	const unknownFields = shown(records.flatMap(unknownPathsOf));
	const suspects = shown(records.flatMap(suspectPathsOf));
	const lacksPassword = factsNotFound.includes('password');
	// A weak password looks like any word, so where none was found every unknown field is in doubt.
	const doubtful = suspects.length === 0 && lacksPassword ? unknownFields : suspects;
	const problems = [secretProblem(kind, doubtful, lacksPassword, run), subjectProblem(kind, factPaths, run)];
	return {
		report: { facts: Object.fromEntries(sources.filter(([, paths]) => paths)), factsNotFound, unknownFields },
		problems: problems.flatMap((problem) => problem ?? []),
	};
}
