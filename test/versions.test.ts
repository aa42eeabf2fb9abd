import { readdirSync, readFileSync } from 'node:fs';
import { ThreatIntel } from '../nodes/ThreatIntel/ThreatIntel.node';
import { ThreatIntelTrigger } from '../nodes/ThreatIntel/ThreatIntelTrigger.node';
import { VERSIONS } from '../nodes/ThreatIntel/versions';
import { itemsOf, story } from './support/story';

test.each([ThreatIntel, ThreatIntelTrigger])(
	'a node lists every version, and a new one is the latest',
	(Node) => {
		expect(new Node().description).toMatchObject({ version: VERSIONS, defaultVersion: VERSIONS.at(-1) });
	},
);

test('no file asks for a node’s version', () => {
	const files = readdirSync('nodes', { recursive: true }).filter((file) => file.endsWith('.ts'));
	expect(files.filter((file) => readFileSync(`nodes/${file}`, 'utf8').includes('typeVersion'))).toEqual([]);
});

test.each([
	[1, 40],
	[2, 40],
	[2.1, 40],
	[3, 1],
])('a trigger of version %d gives a laptop’s 40 logins as %d items', (typeVersion, count) =>
	story({}, async ({ world, add, poll }) => {
		const trigger = world.publish({ events: ['credential'] }, { typeVersion });
		await poll(trigger);
		add('credential', 40, () => ({ computer_name: 'LT-7' }));
		expect(itemsOf(await poll(trigger, 3))).toHaveLength(count);
	})(),
);
