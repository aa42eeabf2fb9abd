import { bodyFields, positiveInteger, Refusal, type ApiRequest, type Fields, type Route } from '../http';
import { pageOf, type ListStyle } from '../pages';
import type { Service } from '../service';
import { entryKinds, entryShapes, type EntryKind } from '../watchlists';

const ROOT = '/api/v1/watchlists';
const FORMATS: Record<string, RegExp> = {
	bin: /^\d{6,8}$/,
	domain: /^([a-z0-9-]+\.)+[a-z0-9-]+$/i,
	email: /^[^@\s]+@[^@\s]+$/,
};

function textFields(
	request: ApiRequest,
	required: string[],
	optional: string[] = [],
	clearable: string[] = [],
): Fields {
	const body = bodyFields(request);
	const names = [...required, ...optional.filter((name) => body[name] !== undefined)];
	for (const name of names) {
		const value = body[name];
		if (value === '' && clearable.includes(name)) continue;
		const format = FORMATS[name] ?? (required.includes(name) ? /\S/ : /^/);
		if (typeof value !== 'string' || !format.test(value)) {
			throw new Refusal(400, `The field ${name} is missing or not valid`);
		}
	}
	return Object.fromEntries(names.map((name) => [name, body[name]]));
}

function idsToDelete(request: ApiRequest, isValid: (id: unknown) => boolean): Set<string> {
	const { ids } = bodyFields(request);
	if (!Array.isArray(ids) || ids.length === 0 || !ids.every(isValid)) {
		throw new Refusal(400, 'The field ids must be a list of IDs');
	}
	return new Set(ids.map(String));
}

function existingGroup({ watchlists }: Service, id: unknown) {
	const group = watchlists.groups.find((candidate) => candidate.id === id);
	if (!group) throw new Refusal(404, 'No such watchlist');
	return group;
}

function groupRoutes(service: Service): Route[] {
	const { watchlists, settings } = service;
	const style: ListStyle = { name: 'watchlists', envelope: 'data', paging: 'hasMore' };
	return [
		{ method: 'GET', path: ROOT, answer: (request) => pageOf(watchlists.groups, style, request, settings) },
		{
			method: 'POST',
			path: `${ROOT}/create`,
			answer: (request) => watchlists.addGroup(String(textFields(request, ['name']).name)),
		},
		{
			method: 'PUT',
			path: `${ROOT}/{id}`,
			answer: (request, id) => Object.assign(existingGroup(service, id), textFields(request, ['name'])),
		},
		{
			method: 'POST',
			path: `${ROOT}/delete`,
			answer(request) {
				const ids = idsToDelete(request, (id) => typeof id === 'string' || Number.isInteger(id));
				const groups = watchlists.groups.filter(({ id }) => ids.has(id));
				for (const { id } of groups) watchlists.removeGroup(id);
				return { success: true, count: groups.length };
			},
		},
		{
			method: 'GET',
			path: `${ROOT}/stats`,
			answer: ({ query }) =>
				Object.fromEntries(
					entryKinds.map((kind) => [
						entryShapes[kind].plural,
						watchlists.entries(kind, query.watchlistid).length,
					]),
				),
		},
	];
}

function checkQuota({ settings, watchlists }: Service, kind: EntryKind): void {
	const quotas: Partial<Record<EntryKind, number>> = settings.quotas;
	const limit = quotas[kind] ?? Infinity;
	const used = watchlists.entries(kind).length;
	const metric = entryShapes[kind].plural;
	if (used >= limit) {
		throw new Refusal(409, `quota_${metric}_reached`, { metric, used, limit, requestedIncrement: 1 });
	}
}

function entryRoutes(service: Service, kind: EntryKind): Route[] {
	const { watchlists, settings } = service;
	const { segment, plural, idField, required, optional, bareList } = entryShapes[kind];
	const path = `${ROOT}/${segment}`;
	const style: ListStyle = bareList
		? { name: plural, envelope: 'bare', paging: 'none' }
		: { name: plural, envelope: 'data', paging: 'hasMore' };

	function entryFields(request: ApiRequest, mandatory: string[]): Fields {
		const fields = textFields(request, mandatory, [...required, ...optional, 'watchlistid'], optional);
		if (fields.watchlistid !== undefined) existingGroup(service, fields.watchlistid);
		return fields;
	}

	/** Only an asset names its group as well. */
	function shown(entry: Fields): Fields {
		if (kind !== 'asset') return entry;
		return {
			...entry,
			watchlist: watchlists.groups.find(({ id }) => id === entry.watchlistid)?.name ?? null,
		};
	}

	return [
		{
			method: 'GET',
			path,
			answer: (request) =>
				pageOf(watchlists.entries(kind, request.query.watchlistid).map(shown), style, request, settings),
		},
		{
			method: 'POST',
			path,
			answer(request) {
				const fields = entryFields(request, required);
				checkQuota(service, kind);
				return { data: shown(watchlists.watch(kind, fields)) };
			},
		},
		{
			method: 'PUT',
			path: `${path}/{id}`,
			answer(request, idText) {
				const id = positiveInteger(idText, 'id');
				const entry = watchlists.entries(kind).find((candidate) => candidate[idField] === id);
				if (!entry) throw new Refusal(404, 'No such entry');
				return shown(Object.assign(entry, entryFields(request, [])));
			},
		},
		{
			method: 'POST',
			path: `${path}/delete`,
			answer(request) {
				const ids = idsToDelete(request, Number.isInteger);
				const entries = watchlists.entries(kind).filter((entry) => ids.has(String(entry[idField])));
				for (const entry of entries) watchlists.unwatch(kind, entry);
				return { success: true, count: entries.length };
			},
		},
	];
}

export function watchlistRoutes(service: Service): Route[] {
	return [...groupRoutes(service), ...entryKinds.flatMap((kind) => entryRoutes(service, kind))];
}
