import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import released from '../fixtures/released-ids.json';
import { outputOf } from '../support/findings';

const SOURCE = 'nodes/ThreatIntel';
const FILES = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith('.ts'));

/** Type imports count too. */
const importsOf = (file) =>
	[...readFileSync(join(SOURCE, file), 'utf8').matchAll(/from '(\.[^']*)'/g)].map(([, path]) => {
		const module = join(dirname(file), path);
		return FILES.includes(`${module}.ts`) ? `${module}.ts` : join(module, 'index.ts');
	});

test('what IDs depend on imports only what is frozen', () => {
	const isFrozen = (file) => /^(records\/identity\/|core\/(frozen\/|json\.ts|kinds\.ts))/.test(file);
	const imported = FILES.filter(isFrozen).flatMap(importsOf);
	expect(imported.length).toBeGreaterThan(100);
	expect(imported.filter((file) => !isFrozen(file))).toEqual([]);
});

test('no files of core, records and findings import each other in a circle', () => {
	const done = new Set();
	const circleFrom = (file, path) => {
		if (path.includes(file)) return [...path.slice(path.indexOf(file)), file].join(' > ');
		if (done.has(file)) return [];
		done.add(file);
		return importsOf(file).flatMap((next) => circleFrom(next, [...path, file]));
	};
	const files = FILES.filter((file) => /^(core|records|findings)\//.test(file));
	expect(files.flatMap((file) => circleFrom(file, []))).toEqual([]);
});

// The records are known shapes with fields dropped, added and changed at random. Commit 60deb0f made the digests.
test.each([1, 2])('version %i gives the released keys, and IDs of finding, subject and group', (version) => {
	const changed = released.filter(({ kind, record, overrides, digests }) => {
		const options = { rules: VERSIONS[version], overrides, domain: 'example.com' };
		const { key, claims } = new ParsedRecord(kind, record, options);
		const { id, subject, group } = outputOf(kind, record, { version, overrides });
		const digest = hash('sha256', JSON.stringify([key, claims.keys, id, subject.id, group.id]));
		return !digest.startsWith(digests[version - 1]);
	});
	expect(changed).toEqual([]);
});

test('version 2.1 gives the finding’s ID of version 2, and its group’s as formerId', () => {
	for (const { kind, record, overrides } of released) {
		const { id, group } = outputOf(kind, record, { version: 2, overrides });
		expect(group).not.toHaveProperty('formerId');
		expect(outputOf(kind, record, { version: 2.1, overrides })).toMatchObject({
			id,
			group: { formerId: group.id },
		});
	}
});
