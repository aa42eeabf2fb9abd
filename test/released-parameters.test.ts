import released from './fixtures/parameters-v1.json';
import { releasedSurface } from './support/surface';

// Never regenerate the fixture: n8n leaves defaults out of a saved workflow, so a new default changes it.
test('version 1 keeps every parameter, default and value that was released', () => {
	const today = new Set(releasedSurface());
	expect(released.filter((line) => !today.has(line))).toEqual([]);
});
