import { _, branch, expr, jsonOf, nodeType, output, set, stop, threatIntel, type Blueprint } from '../builders';
import { block, gather, schedule, splitOut, unique } from './nodes';

const HOTLIST = 'card-hotlist.csv';

const file = nodeType('readWriteFile', 1);

const hourly = schedule('Every hour', { field: 'hours', hoursInterval: 1 });
const settings = set('Settings', { folder: '/home/node/.n8n-files' });
const FOLDER = `{{ ${jsonOf(settings)}.folder.trim().replace(/\\/+$/, '') }}`;

/** At the first run there is no file. */
const MAY_BE_MISSING = { alwaysOutputData: true, onError: 'continueRegularOutput' } as const;

const read = file('Read last hotlist', { fileSelector: `=${FOLDER}/${HOTLIST}`, options: {} }, MAY_BE_MISSING);
const lastText = nodeType('extractFromFile', 1)(
	'Its text',
	{ operation: 'text', destinationKey: 'text', options: {} },
	MAY_BE_MISSING,
);

const cards = threatIntel(
	'Get leaked cards',
	{
		resource: 'finding',
		operation: 'getAll',
		events: ['card'],
		returnAll: true,
		output: 'finding',
		options: { spreadsheetSafe: true },
	},
	{ alwaysOutputData: true },
);

/** Outside text as one cell of one line. */
const cell = (code: string) =>
	expr(`String(${code} ?? '').replace(/\\s+/g, ' ').replaceAll('"', '""').replace(/.*[",;].*/, '"$&"')`);

const row = set('Card', {
	fingerprint: expr(`$json.record?.cardFingerprint ?? ''`),
	number: cell('$json.subject?.name'),
	expiry: expr(`$json.details?.expiresOn ?? ''`),
	id: cell('$json.record?.cardid'),
	isValid: ['boolean', expr(`$json.signals?.includes('expired') === false`)],
});

const distinct = unique('Each card once', ['fingerprint', 'number', 'expiry']);
const all = gather('Gather', 'cards');

const hasSecret = branch(
	'Any fingerprint?',
	'$json.cards.some(card => card.fingerprint) || !$json.cards.some(card => card.number)',
);

const noSecret = stop(
	'No fingerprint secret',
	'No card has a fingerprint, so no file was written. Set a Fingerprint Secret in the Threat Intel credential. If it has one, the service sent every card number masked.',
);

// A card keeps the day on which it entered the list. The service's own date may be long before that.
const lines = set('Lines', {
	today: expr('$today.toISODate()'),
	listed: [
		'array',
		expr(
			block(`
				((addedOn, today) => $json.cards
					.filter(card => card.isValid && card.fingerprint)
					.map(card => [card.fingerprint, card.expiry, card.id, addedOn[card.fingerprint + ',' + card.expiry] ?? today].join())
				)(
					Object.fromEntries((${jsonOf(lastText)}.text ?? '').split('\\n')
						.map(line => [line.split(',').slice(0, 2).join(), line.match(/,(\\d{4}-\\d\\d-\\d\\d)\\s*$/)?.[1]])),
					$today.toISODate()
				)`),
		),
	],
	masked: [
		'array',
		expr(
			'$json.cards.filter(card => card.isValid && !card.fingerprint).map(card => [card.number, card.expiry, card.id].join())',
		),
	],
});

const HEADER = `'fingerprint,expiry,card_id,added_on'`;

// As text, since n8n's own CSV starts with a byte-order mark.
const files = set('Three files', {
	file: [
		'array',
		expr(
			block(`
				[
					['card-hotlist-added-' + $json.today + '.csv', ${HEADER}, $json.listed.filter(line => line.slice(-10) === $json.today)],
					['${HOTLIST}', ${HEADER}, $json.listed],
					['cards-without-fingerprint.csv', 'masked_number,expiry,card_id', $json.masked]
				].map(([name, header, lines]) => ({ name: name, text: [header].concat(lines).join('\\n') + '\\n' }))`),
		),
	],
});

const eachFile = splitOut('Each file', 'file');

const toFile = nodeType('convertToFile', 1.1)('As a file', {
	operation: 'toText',
	sourceProperty: 'text',
	options: { fileName: expr('$json.name') },
});

const write = file('Write', { operation: 'write', fileName: `=${FOLDER}/{{ $binary.data.fileName }}`, options: {} });

export const hotlist: Blueprint = {
	file: '6-cards-to-hotlist.json',
	name: 'Leaked cards to a CSV hotlist',
	setup: `## Leaked cards to a CSV hotlist
Rewrites the whole list on every run, so a failed run loses nothing. It leaves out expired cards and repeats, and writes the day's additions to a second file.

**Fill in**
1. A Threat Intel credential **with a Fingerprint Secret**, in **Get leaked cards**.
2. The folder's full path, in **Settings**. It must exist. By default n8n 2 writes only to \`.n8n-files\` in its user's home, which in Docker is the path given.

A card that the service sent masked has no fingerprint. It goes into a third file, to be matched by other means. A test run writes the real files.`,
	rows: [
		[hourly, settings, read, lastText, cards, row, distinct, all],
		[_, hasSecret, lines, files, eachFile, toFile, write],
		[_, _, noSecret],
	],
	chains: [
		[hourly, settings, read, lastText, cards, row, distinct, all, hasSecret, lines, files, eachFile, toFile, write],
		[output(hasSecret, 1), noSecret],
	],
};
