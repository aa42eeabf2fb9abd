import type { Case } from '../case';
import { entryType, type Entry } from '../entry';
import type { MeasureName } from './directories/directory';
import { leakKey, loginsOf } from './leaks';

/** What a request or a report is about. Its entry goes into each of its cases. */
export interface Matter {
	directory: string;
	/** The account's name in the directory, or else the login. */
	name: string;
	/** The first holds the answer, and the record of the mail. */
	caseIds: string[];
	/** The keys of the leaks that it covers. */
	leaks: string[];
	/** What the approvers are shown. The values are outside text. */
	facts: Array<[label: string, value: string]>;
	/** Our own words, a paragraph each. */
	words: string[];
	/** They stay with the matter to its end. */
	warnings: string[];
	note?: string;
}

export interface Asked extends Matter {
	accountId: string;
	fingerprint: string;
	measures: MeasureName[];
	/** Whether the leaked password may still work. */
	isPasswordAtRisk: boolean;
	infections: string[];
}

/** Each way for a leak to end without a write to the directory. */
export const OUTCOMES = {
	notFound: 'not found',
	ambiguous: 'ambiguous',
	unreadable: 'unreadable',
	disabled: 'already disabled',
	protected: 'protected',
	passwordNewer: 'password is newer',
	needsPerson: 'needs a person',
	dryRun: 'dry run',
	declined: 'declined',
	declinedBefore: 'declined before',
	unanswered: 'no answer',
	changed: 'changed meanwhile',
	replaced: 'replaced',
	withdrawn: 'withdrawn',
};

export type Outcome = keyof typeof OUTCOMES;

export const RESULTS = {
	contained: 'contained',
	sessionsRevoked: 'sessions revoked',
	partly: 'partly contained',
	failed: 'failed',
};

/** A request, known by its entry's key. */
export const ASKED = entryType<Asked>('asked');

/** The actor is the approver's address in n8n. */
export const ANSWERED = entryType<{ isApproved: boolean; isAutomatic?: boolean }>('answered');

/** In place of an answer, and under its key, so that only the first of the two counts. */
export const LAPSED = entryType<{ cause: 'unanswered' | 'replaced' | 'withdrawn' }>('lapsed');

/** The intent to write to the directory. */
export const CONTAINING = entryType<{ sessionsFrom?: string }>('containing');

export const CHECKED = entryType<Matter & { outcome: Outcome; isDryRun?: boolean; scope?: string }>(
	'checked',
);

export const CONTAINED = entryType<
	Matter & {
		outcome: keyof typeof RESULTS;
		/** The measures that the read-back bore out. */
		held: MeasureName[];
	}
>('contained');

export const MAILED = entryType<object>('mailed');

export const SETTLED = entryType<{ settles: string[] }>('settled');

/** The key of what follows on an entry. `end` is the `checked` or `contained` entry that ends a request. */
export const keyOf = (stage: 'answer' | 'intent' | 'end' | 'mail', { key }: Entry): string =>
	`${key} ${stage}`;

export const following = (one: Case, stage: Parameters<typeof keyOf>[0], entry: Entry): Entry | undefined =>
	one.entries.find(({ key }) => key === keyOf(stage, entry));

export const isHomeOf = (one: Case, { data }: Entry<Matter>): boolean => data.caseIds[0] === one.id;

/** What stands about a case's leaks: each request that has not ended, and each end that calls for no new look. */
export const standingIn = (one: Case): Array<Entry<Matter>> =>
	one.entries.flatMap((entry): Array<Entry<Matter>> => {
		if (ASKED.is(entry)) return following(one, 'end', entry) ? [] : [entry];
		if (CHECKED.is(entry))
			return ['changed', 'replaced', 'withdrawn'].includes(entry.data.outcome) ? [] : [entry];
		return CONTAINED.is(entry) ? [entry] : [];
	});

export const outcomeOf = (entry: Entry) =>
	CHECKED.is(entry) || CONTAINED.is(entry) ? entry.data.outcome : undefined;

/** By a leak's key, the last word of each directory on it. */
export function latestByLeak(one: Case): Map<string, Array<Entry<Matter>>> {
	const latest = new Map<string, Array<Entry<Matter>>>();
	for (const entry of standingIn(one)) {
		for (const key of entry.data.leaks) {
			const others = latest.get(key)?.filter(({ data }) => data.directory !== entry.data.directory) ?? [];
			latest.set(key, [...others, entry]);
		}
	}
	return latest;
}

const NEED_A_PERSON = [
	'ambiguous',
	'unreadable',
	'protected',
	'needsPerson',
	'unanswered',
	'partly',
	'failed',
];

/** What containment has left to a person. */
export function waitsForPerson(one: Case): string | undefined {
	const accountOf = ({ data }: Entry<Matter>) => `${data.name} in ${data.directory}`;
	const waiting = ASKED.in(standingIn(one)).find((asked) => !following(one, 'answer', asked));
	if (waiting)
		return `Approve or decline containing ${accountOf(waiting)}, by the link in the approvers' mail`;

	const latest = latestByLeak(one);
	if (latest.size === 0) return undefined;
	const keys = one.open.flatMap((finding) =>
		loginsOf(finding).map(({ account }) => leakKey(finding, account)),
	);
	for (const entry of keys.flatMap((key) => latest.get(key) ?? [])) {
		const outcome = outcomeOf(entry);
		if (outcome && NEED_A_PERSON.includes(outcome))
			return `Contain ${accountOf(entry)} by hand (${{ ...OUTCOMES, ...RESULTS }[outcome]})`;
	}
	return undefined;
}
