import type { ApiRequest, Fields, Route } from '../http';
import type { ListStyle } from '../pages';
import type { Service } from '../service';
import { recordListRoute, type Selection } from './record-lists';

/*
 * The service's own route is not known, so these two are made up, and share neither envelope, paging nor field names.
 * Both serve the same records, which are stored, added and altered as flat ones.
 */
export const RANSOMWARE_ROUTES = {
	flat: '/api/v1/sandbox/ransomware',
	nested: '/api/v1/sandbox/extortion-posts',
} as const;

/** By query parameter, the stored field that must hold its text. */
const FILTERS = { domain: 'website', search: 'victim', group: 'group' };

function nested(record: Fields): Fields {
	const { id, victim, website, group, country, post_url: link, created_at: createdAt, ...rest } = record;
	return {
		uuid: id && `post-${id}`,
		organization: { name: victim, url: website && `https://www.${website}/`, country },
		threatActor: { name: group, url: 'http://testleaksite.onion/' },
		post: { link, publishedAt: createdAt && Math.floor(Date.parse(String(createdAt)) / 1000) },
		...rest,
	};
}

function select({ records }: Service, { query }: ApiRequest): Selection {
	const isWanted = (fields: Fields) =>
		Object.entries(FILTERS).every(([parameter, field]) =>
			String(fields[field])
				.toLowerCase()
				.includes(query[parameter]?.toLowerCase() ?? ''),
		);
	return {
		key: JSON.stringify(Object.keys(FILTERS).map((parameter) => query[parameter])),
		load: () => records.storedForAllTargets('ransomware').filter(({ fields }) => isWanted(fields)),
	};
}

export function ransomwareRoutes(service: Service): Route[] {
	const route = (path: string, style: ListStyle, serve?: Selection['serve']) =>
		recordListRoute(service, path, style, (request) => ({ ...select(service, request), serve }));
	return [
		route(RANSOMWARE_ROUTES.flat, { name: 'victims', envelope: 'data', paging: 'hasMore' }),
		route(RANSOMWARE_ROUTES.nested, { name: 'posts', envelope: 'named', paging: 'totals' }, nested),
	];
}
