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

async function take(
	http: HttpClient,
	path: string,
	{ id }: Transition,
	fields?: object,
): Promise<StatusChange> {
	const body = { transition: { id }, fields };
	return await unlessRefused(http.request('POST', `${path}/transitions`, { body }).then(() => DONE));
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
	const ways = (await transitionsOf(http, path)).filter(
		({ to }) => isDone(to) && isAmong(doneStatuses, to.name),
	);
	let change = needsPerson(`No transition leads from its status to ${doneStatuses.join(' or ')}`);
	for (const way of ways) {
		change = await take(http, path, way, resolutionFor(way, resolution));
		if (change.outcome === 'done') break;
	}
	return change;
}

export async function reopenIssue(http: HttpClient, path: string): Promise<StatusChange> {
	const ways = (await transitionsOf(http, path)).filter(({ to }) => !isDone(to));
	const way = ways.find(({ to }) => to.statusCategory.key === 'new') ?? ways[0];
	return way ? await take(http, path, way) : needsPerson('No transition leads out of its status');
}
