import type { INodeProperties } from 'n8n-workflow';
import { DATASETS } from '../../api/datasets';
import { Fault } from '../../core/fault';
import { parseText } from '../../core/input';
import { textOf } from '../../core/json';
import { mapInSteps } from '../../core/steps';
import { localDay } from '../../core/zone';
import { recordOf, type Find } from '../../findings/finding';
import { inTurns } from '../../n8n/turns';
import type { BatchOperation, Run } from '../operation';
import { hotlistFiles, type Card } from './hotlistFiles';
import { allWatched, findsOf } from './watched';

const LAST_FILE: INodeProperties = {
	displayName: 'Last File',
	name: 'lastFile',
	type: 'string',
	default: '',
	hint: 'One file for each input item. Empty at the first run.',
	description: "The text of the last run's card-hotlist.csv or cards-without-fingerprint.csv",
};

function cardOf({ record }: Find, { fingerprintSecret, keyedHash }: Run): Card {
	const fields = recordOf(record, {
		revealSecrets: false,
		textFormat: 'plain',
		fingerprintSecret,
		keyedHash,
	});
	return {
		fingerprint: record.summary.secret && textOf(fields.cardFingerprint),
		maskedNumber: record.subject.name ?? 'unknown',
		expiry: record.details.expiresOn ?? '',
		id: record.masked.text('cardid') ?? record.masked.own(['id'])?.text ?? '',
	};
}

export const cardHotlist: BatchOperation = {
	choice: {
		name: 'Card Hotlist',
		action: 'Make a card hotlist',
		description: 'Write the valid leaked cards of every watched BIN as three CSV texts, by fingerprint',
	},
	fields: [LAST_FILE],

	async runOnAll(items, run) {
		const [first] = items;
		if (!first) return [];
		if (!run.fingerprintSecret) {
			const cure = 'Set one in the Threat Intel credential: the hotlist names cards by their fingerprints.';
			throw new Fault('input', 'The credential has no Fingerprint Secret', cure);
		}
		const lastTexts = items.flatMap((parameters) => parameters.optional(LAST_FILE, parseText) ?? []);
		const bins = await allWatched(DATASETS.getCards, run);
		const lists = await Promise.all(bins.map(async (bin) => await findsOf(DATASETS.getCards, [bin], run)));
		const cards = await inTurns(mapInSteps(lists.flat(), (find) => cardOf(find, run)));

		const reading = { cards, hasEmptyList: lists.some((list) => list.length === 0) };
		const today = localDay(Date.now(), first.parsers.zone);
		return hotlistFiles(reading, lastTexts, today).map((json) => ({ item: 0, json }));
	},
};
