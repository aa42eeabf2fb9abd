import { queryFor } from '../../nodes/ThreatIntel/api/datasets';
import { ransomwareDatasetOf } from '../../nodes/ThreatIntel/api/ransomwareRoute';

const BASE_URL = 'https://api.example.com';
const read = (ransomwareRoute, baseUrl = BASE_URL) => ransomwareDatasetOf({ ransomwareRoute, baseUrl });

test.each([
	['/api/v1/victims?q={domain}'],
	['api/v1/victims?q={domain}'],
	['  GET /api/v1/victims?q={domain}\n'],
	['`/api/v1/victims?q={{ Domain }}`'],
	['"GET /api/v1/victims?q=%7Bdomain%7D&page=1"'],
	['{base_url}/api/v1/victims?page={page}&q={domain}#top'],
	['\u200b/api/v1/victims?q={domain}'],
	['https://API.example.com/api/v1/victims?q={domain}'],
	['https://api.example.com:443/api/v1/victims?q={domain}'],
	['http://api.example.com/api/v1/victims?q={domain}'],
	['api.example.com/api/v1/victims?q={domain}'],
	['/victims?q={domain}', `${BASE_URL}/api/v1/`],
	['/api/v1/victims?q={domain}', `${BASE_URL}/api/v1`],
	['/api/v1/victims?q={domain}', `${BASE_URL}/gateway`],
	['/gateway/api/v1/victims?q={domain}', `${BASE_URL}/gateway`],
	[`${BASE_URL}/gateway/api/v1/victims?q={domain}`, `${BASE_URL}/gateway`],
])('%j is the same route', (...[route, baseUrl]) => {
	const dataset = read(route, baseUrl);
	expect(dataset).toMatchObject({ path: '/api/v1/victims', source: 'domain' });
	expect(queryFor(dataset, 'example.com')).toEqual({ q: 'example.com' });
});

test('other parameters stay, and a value goes in as text', () => {
	const dataset = read('/victims?limit=500&q=name:{keyword}');
	expect(queryFor(dataset, 'Smith & $& {}')).toEqual({ limit: '500', q: 'name:Smith & $& {}' });
	expect(read('/victims?limit=500')).toMatchObject({ source: 'all', query: { limit: '500' } });
});

test.each([
	['https://other.example/victims', 'on another host'],
	['//other.example/victims', 'on another host'],
	['other.example/victims', 'on another host'],
	['https://api.example.com.other.example/victims', 'on another host'],
	['https://api.example.com@other.example/victims', 'on another host'],
	['https://api.example.com:8443/victims', 'on another host'],
	['/victims/{domain}', 'placeholder in its path'],
	['/victims?q={domain}&g={group}', 'more than one placeholder'],
	['/victims?q={company}', 'unknown placeholder'],
	['/victims?{domain}', 'unknown placeholder'],
	['/victims?c=DE&c=FR', 'names a parameter twice'],
	['ransomware victims', 'is not a path'],
	[BASE_URL, 'is not a path'],
])('%s is refused: %s', (route, problem) => {
	expect(read(route)).toMatchObject({ code: 'input', message: expect.stringContaining(problem) });
});

test.each(['/../victims', `${BASE_URL}/victims`])("%s may not leave the Base URL's path", (route) => {
	expect(read(route, `${BASE_URL}/gateway`).message).toContain('does not lie under');
});

test.each([undefined, '', ' \n'])('%j is no route, and the cure says where to find one', (route) => {
	expect(read(route)).toMatchObject({ code: 'noTargets', cure: expect.stringContaining('API reference') });
});
