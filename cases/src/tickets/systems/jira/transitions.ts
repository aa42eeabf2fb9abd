// Closing and reopening. Each project's workflow has its own ways between statuses.
import type { HttpClient } from '../../../http';
import { DONE, isAmong, needsPerson, unlessRefused } from '../statuses';
import type { StatusChange } from '../system';
import { isDone, type Status } from './issue';

interface Transition {
	id: string;
	to: Status;
	fields?: { resolution?: { allowedValues?: Array<{ id: string; name: string }> } };
}

/** `path` is the issue's. */
async function transitionsOf(http: HttpClient, path: string): Promise<Transition[]> {
	const query = { expand: 'transitions.fields' };
	const reply = await http.request<{ transitions: Transition[] }>('GET', `${path}/transitions`, { query });
	return reply.transitions;
}

/** Takes the first way that works, since one may need a field that another does not. Undefined if there is none. */
async function takeAny(
	http: HttpClient,
	path: string,
	ways: Array<{ id: string; fields?: object }>,
): Promise<StatusChange | undefined> {
	let change: StatusChange | undefined;
	for (const { id, fields } of ways) {
		const body = { transition: { id }, fields };
		change = await unlessRefused(http.request('POST', `${path}/transitions`, { body }).then(() => DONE));
		if (change.outcome === 'done') break;
	}
	return change;
}

/** Jira refuses a resolution unless the transition's screen has the field. */
function resolutionFor({ fields }: Transition, wanted: string): object | undefined {
	if (!fields?.resolution) return undefined;
	const known = fields.resolution.allowedValues?.find(({ name }) => isAmong([wanted], name));
	return { resolution: known ? { id: known.id } : { name: wanted } };
}

/** Won't Do and Cancelled are in the category Done too, so only the statuses of the settings are taken. */
export async function closeIssue(
	http: HttpClient,
	path: string,
	{ doneStatuses, resolution }: { doneStatuses: string[]; resolution: string },
): Promise<StatusChange> {
	const ways = (await transitionsOf(http, path))
		.filter(({ to }) => isDone(to) && isAmong(doneStatuses, to.name))
		.map((way) => ({ id: way.id, fields: resolutionFor(way, resolution) }));
	const change = await takeAny(http, path, ways);
	return change ?? needsPerson(`No transition leads from its status to ${doneStatuses.join(' or ')}`);
}

/** To a status for new work where there is one, so that it shows in the queue. */
export async function reopenIssue(http: HttpClient, path: string): Promise<StatusChange> {
	const transitions = await transitionsOf(http, path);
	const waysTo = (category: string) =>
		transitions.filter(({ to }) => to.statusCategory.key === category).map(({ id }) => ({ id }));
	const change = await takeAny(http, path, [...waysTo('new'), ...waysTo('indeterminate')]);
	return change ?? needsPerson('No transition leads out of its status');
}
