// An issue as Jira sends it, and what it means to us.
import { howClosed, isAmong } from '../statuses';
import { OURS, type Closing } from '../system';

export interface Status {
	name: string;
	statusCategory: { key: string };
}

export interface Issue {
	id: string;
	key: string;
	fields: {
		summary: string;
		labels?: string[];
		project: { key: string };
		issuetype: { id: string };
		status: Status;
		priority?: { id: string } | null;
		resolution?: { name: string } | null;
		duedate?: string | null;
		statuscategorychangedate?: string;
	};
	changelog?: {
		histories: Array<{
			created: string;
			author?: { displayName: string };
			items: Array<{ fieldId?: string }>;
		}>;
	};
}

export const ISSUE_FIELDS: Array<keyof Issue['fields']> = [
	'summary',
	'labels',
	'project',
	'issuetype',
	'status',
	'priority',
	'resolution',
	'duedate',
	'statuscategorychangedate',
];

export const isDone = ({ statusCategory }: Status): boolean => statusCategory.key === 'done';

export const labelOf = (mark: string): string => `${OURS}-${mark}`;

export const marksOf = ({ fields: { labels = [] } }: Issue): string[] =>
	labels.filter((label) => label.startsWith(labelOf(''))).map((label) => label.slice(labelOf('').length));

/** Whoever changed its status or resolution last. */
function closerOf({ changelog }: Issue): string | undefined {
	const changes = (changelog?.histories ?? [])
		.filter(({ items }) => items.some(({ fieldId }) => fieldId === 'status' || fieldId === 'resolution'))
		.sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
	return changes[0]?.author?.displayName;
}

export function closingOf(
	issue: Issue,
	{ wontDo, doneStatuses }: { wontDo: string[]; doneStatuses: string[] },
): Closing | undefined {
	const { status, resolution, statuscategorychangedate = '' } = issue.fields;
	if (!isDone(status)) return undefined;
	const how = howClosed(wontDo, resolution?.name, status.name);
	// A status such as Won't Do says more than the resolution Done that comes with it.
	const saysMore = howClosed(wontDo, status.name) !== 'done';
	return {
		how,
		as: saysMore ? status.name : (resolution?.name ?? status.name),
		at: Date.parse(statuscategorychangedate) || undefined,
		by: closerOf(issue),
		mayBeOurs: how === 'done' && isAmong(doneStatuses, status.name),
		isFinal: false,
	};
}
