import fc from 'fast-check';
import { KIND_NAMES } from '../../nodes/ThreatIntel/core/kinds';

export const TARGET_COUNT = 4;

const target = fc.nat(TARGET_COUNT - 1);
const severity = fc.constantFrom('low', 'medium', 'high', 'critical', undefined);
const tagged = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });
const oneIn = (count) => fc.nat(count - 1).map((draw) => draw === count - 1);

const batch = {
	count: fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 25 })),
	identity: fc.constantFrom('id', 'id', 'fields', 'secondSecret', 'nothingKnown'),
	origin: fc.constantFrom('comboList', 'comboList', 'stealer', 'device', 'infection', 'cookies'),
	date: fc.constantFrom('now', 'now', 'past', 'lastWeek', 'none'),
	severity,
};

/** These changes go to the next list that has a leak, if their target's has none. */
const row = { target, needsLeak: fc.constant(true), at: fc.nat(99) };

const edit = tagged('edit', { ...row, count: fc.constantFrom(1, 3, 50), edit: fc.noBias(fc.nat(39)) });

/** With another label, the new row looks all the more like an edit of the one beside it. */
const relist = tagged('relist', {
	...row,
	keepsTime: fc.boolean(),
	edit: fc.constantFrom(undefined, 'label'),
});

const lookalike = tagged('lookalike', {
	...row,
	news: fc.constantFrom('newPassword', 'secondInfection', 'stranger'),
	replaces: fc.constantFrom(true, true, false),
	keepsId: fc.boolean(),
	keepsTime: fc.constantFrom(true, true, false),
});

const change = fc.oneof(
	{ weight: 8, arbitrary: tagged('insert', { target, alsoIn: fc.option(target, { freq: 2 }), ...batch }) },
	{
		weight: 5,
		arbitrary: tagged('delete', { target, at: fc.nat(99), count: fc.integer({ min: 1, max: 8 }) }),
	},
	{ weight: 3, arbitrary: tagged('bringBack', { target, count: fc.integer({ min: 1, max: 4 }) }) },
	{ weight: 2, arbitrary: tagged('rerate', { target, at: fc.nat(99), severity }) },
	{ weight: 2, arbitrary: tagged('share', { target, at: fc.nat(99), to: target }) },
	{ weight: 8, arbitrary: edit },
	{ weight: 3, arbitrary: relist },
	{ weight: 2, arbitrary: lookalike },
	{ weight: 1, arbitrary: tagged('renumber', { target }) },
	{ weight: 1, arbitrary: tagged('resize', { target, pageSize: fc.integer({ min: 1, max: 7 }) }) },
);

const FAULTS = [429, 500, 503, 403, 'reset', 'hang', 'cutOff', 'notAList', 'errorIn200'];

/** One that lasts meets every try at its page in that poll. */
const fault = tagged('fault', {
	fault: fc.constantFrom(...FAULTS),
	lasts: fc.constantFrom(true, true, false),
});

const mishap = fc.oneof(
	{ weight: 4, arbitrary: change },
	{ weight: 4, arbitrary: fault },
	{ weight: 1, arbitrary: tagged('overlap') },
	{ weight: 1, arbitrary: tagged('restart') },
	{ weight: 1, arbitrary: tagged('republish', { pollsAtOnce: fc.boolean() }) },
);

const poll = tagged('poll', {
	/** At zero it fires together with the last poll, and a durable n8n has loaded its state before that one's. */
	minutesLater: fc.constantFrom(1, 1, 1, 20, 70, 70, 130, 0),
	/** After how many requests the service stalls until the poll's time is up. */
	budget: fc.oneof({ weight: 2, arbitrary: fc.constant(Infinity) }, { weight: 1, arbitrary: fc.nat(12) }),
	lookUpFails: oneIn(10),
	during: fc.array(fc.record({ atRequest: fc.nat(12), mishap }), { maxLength: 3 }),
});

const step = fc.oneof(
	{ weight: 24, arbitrary: poll },
	{ weight: 20, arbitrary: change },
	{ weight: 3, arbitrary: tagged('restart') },
	{ weight: 1, arbitrary: tagged('rename') },
	{ weight: 1, arbitrary: tagged('republish', { pollsAtOnce: fc.constant(false) }) },
	{ weight: 2, arbitrary: tagged('siblingSaves') },
	{ weight: 3, arbitrary: tagged('toggleTarget', { target, getsNewId: fc.boolean() }) },
	{
		weight: 3,
		arbitrary: tagged('ail', { target, ailment: fc.constantFrom('brokenPage', 'refusesDepth', undefined) }),
	},
);

const list = fc.record({
	order: fc.constantFrom('newestFirst', 'oldestFirst', 'arbitrary', 'reshuffledOnChange'),
	paging: fc.constantFrom(
		'totals',
		'totals',
		'hasMore',
		'hasMore',
		'unannounced',
		'onePage',
		'clampedTotals',
	),
	pastEnd: fc.constantFrom('empty', 'empty', 'lastPageAgain', 'notFound'),
	pageSize: fc.integer({ min: 1, max: 7 }),
	/** It lasts until a step changes it, or the history ends. */
	ailment: fc.constantFrom(...Array(7).fill(undefined), 'brokenPage', 'refusesDepth', 'unstableOrder'),
	isWatched: fc.constantFrom(true, true, true, false),
	existing: fc.array(fc.record({ ...batch, date: fc.constantFrom('past', 'lastWeek', 'none') }), {
		maxLength: 2,
	}),
});

const kind = fc.constantFrom(
	// A victim is ranked by the watchlists and not by its record. test/trigger/ransomware.test.ts plays its cases.
	...KIND_NAMES.filter((name) => name !== 'ransomware'),
	'credential',
	'credential',
	'credential',
	'card',
	'vulnerability',
);

export const history = fc.record({
	seed: fc.nat(),
	storage: fc.constantFrom('n8n1', 'default', 'durableScheduler', 'durableCursors'),
	firstRun: fc.constantFrom('skipExisting', 'skipExisting', 'skipExisting', 'emitExisting', 'emitSince'),
	filters: fc.constantFrom(
		{},
		{},
		{},
		{},
		{ minSeverity: 'high' },
		{ minPriority: 'P2' },
		{ roles: ['employee'] },
	),
	maxPerPoll: fc.constantFrom(1, 4, 10, 200, 200),
	isGrouped: fc.boolean(),
	concurrency: fc.constantFrom(1, 2, 8),
	requestsPerHour: fc.constantFrom(Infinity, Infinity, 300),
	floodLimit: fc.constantFrom(Infinity, Infinity, 10),
	/** The budget of each poll once the faults have stopped. */
	lastingBudget: fc.constantFrom(Infinity, Infinity, Infinity, Infinity, 8),
	/** Two targets have the first kind, and two the second. */
	kinds: fc.tuple(kind, kind),
	lists: fc.array(list, { minLength: TARGET_COUNT, maxLength: TARGET_COUNT }),
	/** Some histories begin with a look-up that fails, and a leak while it does. */
	opening: fc.option(
		fc.tuple(
			poll.map((first) => ({ ...first, lookUpFails: true })),
			tagged('insert', { target: fc.constantFrom(2, 3), ...batch }),
		),
		{ freq: 2 },
	),
	steps: fc.array(step, { minLength: 5, maxLength: 40, size: 'max' }),
	/** Played once all is calm and the trigger knows every row, when little can excuse a repeat. */
	lateEdits: fc.array(
		fc.oneof({ weight: 4, arbitrary: edit }, { weight: 2, arbitrary: lookalike }, relist, tagged('restart')),
		{ minLength: 3, maxLength: 6 },
	),
});
