import { expr, jsonOf, nodeType, set, threatIntel, type Blueprint } from '../canvas';
import { schedule } from './nodes';

const file = nodeType('readWriteFile', 1);

const settings = set('Settings', { folder: '/home/node/.n8n-files' });
const FOLDER = `{{ ${jsonOf(settings)}.folder.trim() }}`;

const steps = [
	schedule('Every hour', { field: 'hours', hoursInterval: 1 }),
	settings,
	// At the first run there is no file, and so no text.
	file(
		'Read last files',
		{ fileSelector: `=${FOLDER}/{card-hotlist,cards-without-fingerprint}.csv`, options: {} },
		{ alwaysOutputData: true },
	),
	nodeType('extractFromFile', 1)(
		'Their text',
		{ operation: 'text', destinationKey: 'text', options: {} },
		{ alwaysOutputData: true, onError: 'continueRegularOutput' },
	),
	threatIntel('Make hotlist', { resource: 'report', operation: 'cardHotlist', lastFile: expr('$json.text') }),
	// As text, since n8n's own CSV starts with a byte-order mark.
	nodeType('convertToFile', 1.1)('As a file', {
		operation: 'toText',
		sourceProperty: 'text',
		options: { fileName: expr('$json.fileName') },
	}),
	file('Write', { operation: 'write', fileName: `=${FOLDER}/{{ $binary.data.fileName }}`, options: {} }),
];

export const hotlist: Blueprint = {
	file: 'card-hotlist.json',
	name: 'Leaked cards to a CSV hotlist',
	setup: `## Leaked cards to a CSV hotlist
Rewrites the whole list on every run, so a failed run loses nothing. It leaves out expired cards and repeats, and writes the day's additions to a second file.

**Fill in**
1. A Threat Intel credential **with a Fingerprint Secret**, in **Make hotlist**.
2. The folder's full path, in **Settings**. It must exist. By default n8n 2 writes only to \`.n8n-files\` in its user's home, which in Docker is the path given.

A card that the service sent masked has no fingerprint. It goes into a third file, to be matched by other means. A test run writes the real files.`,
	rows: [steps],
	chains: [steps],
};
