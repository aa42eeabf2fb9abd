import { _, branch, expr, jsonOf, nodeType, output, set, stop, threatIntel, type Blueprint } from '../canvas';
import { block, schedule, splitOut } from './nodes';

const HOTLIST = 'card-hotlist.csv';

const file = nodeType('readWriteFile', 1);

const hourly = schedule('Every hour', { field: 'hours', hoursInterval: 1 });
const settings = set('Settings', { folder: '/home/node/.n8n-files' });
const FOLDER = `{{ ${jsonOf(settings)}.folder.trim().replace(/\\/+$/, '') }}`;

/** At the first run there is no file. */
const MAY_BE_MISSING = { alwaysOutputData: true, onError: 'continueRegularOutput' } as const;

const read = file(
	'Read last hotlist',
	{ fileSelector: `=${FOLDER}/${HOTLIST}`, options: {} },
	MAY_BE_MISSING,
);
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

const FIELDS = {
	fingerprint: 'record.cardFingerprint',
	number: 'subject.name',
	expiry: 'details.expiresOn',
	id: 'record.cardid',
	signals: 'signals',
};

// A list for each field. An expression for each card would hold up all of n8n, by milliseconds a card.
const columns = nodeType('aggregate', 1)('Gather', {
	fieldsToAggregate: {
		fieldToAggregate: Object.entries(FIELDS).map(([outputFieldName, fieldToAggregate]) => ({
			fieldToAggregate,
			renameField: true,
			outputFieldName,
		})),
	},
	options: { keepMissing: true },
});

const lacksSecret = branch(
	'Cards, but no fingerprint?',
	`[${jsonOf(columns)}].some(cards => cards.number.some(value => value) && !cards.fingerprint.some(value => value))`,
);

const noSecret = stop(
	'No fingerprint secret',
	'No card has a fingerprint, so no file was written. Set a Fingerprint Secret in the Threat Intel credential. If it has one, the service sent every card number masked.',
);

/** The CSV lines of the valid cards for which `first` has a value, each once. */
const linesBy = (first: string) =>
	expr(
		block(`
			[${jsonOf(columns)}].flatMap(cards => Object.values(Object.fromEntries(
				cards.signals
					.map((signals, at) => [signals?.includes('expired') === false && ${first}, cards.expiry[at], cards.id[at]])
					.filter(cells => cells[0])
					.map(cells => [cells[0] + cells[1], cells])
			)))
				.map(cells => cells.map(cell =>
					String(cell ?? '').replace(/\\s+/g, ' ').replaceAll('"', '""').replace(/.*[",;].*/, '"$&"')).join())
				.join('\\n')`),
	);

const lines = set('Valid cards, once each', {
	listed: linesBy('cards.fingerprint[at]'),
	masked: linesBy('!cards.fingerprint[at] && cards.number[at]'),
	today: expr('$today.toISODate()'),
});

// A card keeps the day on which it entered the list. The service's own date may be long before that.
const dated = set(
	'Add the day',
	{
		listed: expr(
			block(`
				((addedOn, today) => $json.listed.replace(/^([^,]+,[^,]*),.*/gm, (line, card) => line + ',' + (addedOn[card] ?? today)))(
					Object.fromEntries((${jsonOf(lastText)}.text ?? '').split('\\n')
						.map(line => [line.split(',', 2).join(), line.match(/,(\\d{4}-\\d\\d-\\d\\d)\\s*$/)?.[1]])),
					$json.today
				)`),
		),
	},
	{ keep: true },
);

const HEADER = `'fingerprint,expiry,card_id,added_on'`;

// As text, since n8n's own CSV starts with a byte-order mark.
const files = set('Three files', {
	file: [
		'array',
		expr(
			block(`
				[$json.today].flatMap(today => [
					['card-hotlist-added-' + today + '.csv', ${HEADER},
						$json.listed.split('\\n').filter(line => line.slice(-10) === today).join('\\n')],
					['${HOTLIST}', ${HEADER}, $json.listed],
					['cards-without-fingerprint.csv', 'masked_number,expiry,card_id', $json.masked]
				]).map(([name, header, lines]) => ({ name: name, text: header + '\\n' + (lines && lines + '\\n') }))`),
		),
	],
});

const eachFile = splitOut('Each file', 'file');

const toFile = nodeType('convertToFile', 1.1)('As a file', {
	operation: 'toText',
	sourceProperty: 'text',
	options: { fileName: expr('$json.name') },
});

const write = file('Write', {
	operation: 'write',
	fileName: `=${FOLDER}/{{ $binary.data.fileName }}`,
	options: {},
});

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
		[hourly, settings, read, lastText, cards, columns, lacksSecret, noSecret],
		[],
		[_, lines, dated, files, eachFile, toFile, write],
	],
	chains: [
		[hourly, settings, read, lastText, cards, columns, lacksSecret, noSecret],
		[output(lacksSecret, 1), lines, dated, files, eachFile, toFile, write],
	],
};
