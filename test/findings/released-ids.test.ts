import { hash } from 'node:crypto';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { rowIdKeyOf } from '../../nodes/ThreatIntel/trigger/state/releasedKeys';
import released from '../fixtures/released-ids.json';
import { outputOf } from '../support/findings';

// The records are known shapes with fields dropped, added and changed at random. Release 0.2.0 made the digests.
// Never regenerate them: states and tickets hold their like. A record whose reading is corrected says so, and why.

const digestOf = (value) => hash('sha256', JSON.stringify(value)).slice(0, 12);
const parse = ({ kind, record, overrides }) =>
	new ParsedRecord(kind, record, { overrides, domain: 'example.com' });
const readRightly = released.filter(({ corrected }) => !corrected);

function keepsMemory(entry) {
	const { key, claims, traits } = parse(entry);
	return digestOf([key, claims.keys, traits]) === entry.memory;
}

function keepsIds({ kind, record, overrides, ids }) {
	const { id, subject, group } = outputOf(kind, record, { overrides });
	return digestOf([id, subject.id, group.id]) === ids;
}

test('a record that was read rightly keeps its place in the trigger’s memory', () => {
	expect(readRightly.filter((entry) => !keepsMemory(entry))).toEqual([]);
});

test('a record that was read rightly keeps the IDs of its finding, subject and group', () => {
	expect(readRightly.filter((entry) => !keepsIds(entry))).toEqual([]);
});

test('no record is called corrected that is read as it was', () => {
	expect(released.filter((entry) => entry.corrected && keepsMemory(entry) && keepsIds(entry))).toEqual([]);
});

test('every record is found in a state that goes by row IDs', () => {
	expect(released.filter((entry) => digestOf(rowIdKeyOf(parse(entry))) !== entry.rowIdKey)).toEqual([]);
});
