import fc from 'fast-check';
import { digestOf, isIntact, SeenSet, sizeOf } from '../../nodes/ThreatIntel/trigger/state/seenSet';
import { SEEDED } from '../support/findings';

test('it keeps each record’s highest rank, as a map would, through any number of packings', () => {
	const sighting = fc.record({ key: fc.nat(40).map(String), rank: fc.nat(5), isPacked: fc.boolean() });
	const property = fc.property(fc.array(sighting, { maxLength: 80, size: 'max' }), (sightings) => {
		let packed = undefined;
		let added = new SeenSet();
		const model = new Map();
		for (const { key, rank, isPacked } of sightings) {
			added.remember(digestOf('salt', key), rank);
			model.set(key, Math.max(rank, model.get(key) ?? -1));
			if (isPacked) {
				packed = added.addedTo(packed);
				added = new SeenSet();
			}
		}
		packed = added.addedTo(packed);
		const keys = Array.from({ length: 42 }, (_, key) => String(key));
		const set = new SeenSet(packed);
		expect(keys.map((key) => set.rankOf(digestOf('salt', key)))).toEqual(
			keys.map((key) => model.get(key) ?? -1),
		);
		expect([sizeOf(packed), isIntact(packed)]).toEqual([model.size, model.size > 0]);
	});
	fc.assert(property, SEEDED);
});

test('another salt gives other digests', () => {
	expect(digestOf('a', 'key')).not.toBe(digestOf('b', 'key'));
});
