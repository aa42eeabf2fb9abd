import { cleanApiKey, cleanBaseUrl } from '../../nodes/ThreatIntel/core/credential';
import {
	listOf,
	parseBin,
	parseDate,
	parseDomain,
	parseEmail,
	parseNumericId,
} from '../../nodes/ThreatIntel/core/input';
import { parseFieldOverrides } from '../../nodes/ThreatIntel/n8n/overrides';

const MARCH = Date.UTC(2026, 2, 1);

const FORMS = [
	[
		cleanBaseUrl,
		'https://api.example.com',
		[
			' https://API.example.com/ ',
			'api.example.com',
			'https://api.example.com/api/v1/',
			'https://api.example.com:443/api/v1/watchlists?page=1',
			'\ufeffhttps://api.example.com\n',
		],
	],
	[
		cleanBaseUrl,
		'http://127.0.0.1:8080/gate/way',
		['http://127.0.0.1:8080/gate/way//', 'http://127.0.0.1:8080/gate/way/api/v1'],
	],
	[
		cleanBaseUrl,
		'https://example.com/api/v1/intel',
		['https://example.com/api/v1/intel', 'https://example.com/api/v1/intel/api/v1'],
	],
	[
		cleanApiKey,
		'k-1',
		[' k-1\r\n', 'Bearer k-1', 'bearer  k-1 ', 'Authorization: Bearer k-1', 'k-1\u200b\u00a0'],
	],
	[
		parseDomain,
		'example.com',
		[
			'EXAMPLE.com.',
			'\u00a0example.com\u200b',
			'https://example.com:8443/a?b=c@d#e',
			'example.com/',
			'example[.]com',
			'example(dot)com',
			'hxxps[:]//example[.]com/x',
			'hxxp[://]example{.}com',
			'ｅｘａｍｐｌｅ。com',
			'"example.com"',
			['example.com'],
		],
	],
	[
		parseDomain,
		'xn--bcher-kva.example',
		['BÜCHER.example', 'bu\u0308cher.example', 'https://bücher.example/'],
	],
	[
		parseEmail,
		'a+b@example.com',
		[
			'A+B@Example.COM ',
			'Test User <a+b@example.com>',
			'"User, Test" <a+b@example.com>',
			'a+b@example.com <a+b@example.com>',
			'mailto:a+b@example.com',
			'a+b[@]example[.]com',
			'<a+b@example.com>',
		],
	],
	[parseEmail, "o'test@xn--bcher-kva.example", ["O'Test@bücher.example"]],
	[parseBin, '411111', [411111, '4111 11', '4111-11', '4111\u00a011', '411111.0', "'411111", '４１１１１１']],
	[
		parseDate,
		MARCH,
		[
			'2026-03-01',
			' 2026-03-01T00:00 ',
			'2026-03-01 00:00:00',
			'2026-03-01T01:00:00.000+01:00',
			'2026-02-28T19:00:00-0500',
			new Date(MARCH),
		],
	],
	[
		listOf(parseNumericId),
		[1, 2],
		[[1, '2', 1], '1,2', '1; 2;', '1\r\n\r\n2\r', '1\r2', '1\u20282', '[1, 2]', ['1, 2', null, ''], '1\t2'],
	],
	[listOf(parseNumericId), [7], [7, ' 7 ']],
	[
		listOf(parseEmail),
		['a@example.com', 'b@example.com'],
		['"User, A" <a@example.com>; B <b@example.com>, A@example.com'],
	],
];

test.each(FORMS.flatMap(([parse, clean, forms]) => forms.map((typed) => [typed, clean, parse])))(
	'%j is read as %j',
	(typed, clean, parse) => {
		expect(parse(typed)).toEqual(clean);
	},
);

const REFUSALS = [
	[
		cleanBaseUrl,
		'not a valid address',
		[
			'',
			'ftp://example.com',
			'https://user:pw@example.com',
			'https:/example.com',
			'https//example.com',
			'api example.com',
		],
	],
	[cleanApiKey, 'API Key', ['', 'Bearer ', 'two words', 'k\r\nX-Other: 1', 'ké']],
	[
		parseDomain,
		'not a valid domain',
		[
			'example',
			'a.example, b.example',
			'a.example/x,b.example y',
			'user@example.com',
			'*.example.com',
			'mail.example\\.com',
			'https://a.example/,https://b.example/',
			'192.0.2.1',
			'a..example',
			'-a.example',
			42,
		],
	],
	[
		parseEmail,
		'not a valid email',
		[
			'a',
			'a@b',
			'a@example.com, b@example.com',
			'a@example.com, B <b@example.com>',
			'a b@example.com',
			'a@example.com/x',
		],
	],
	[parseBin, 'not a valid BIN', ['41111', '411111111', '4.11111E+5', '4111 1X', -411111.5, -411111]],
	[parseBin, 'whole card number', ['4111 1111 1111 1111', 4111111111111111, '4111111111111111|12|27']],
	[
		parseDate,
		'not a valid date',
		['01/02/2026', '2026-02-30', '2026-03-01T25:00', 20260301, new Date(NaN), 'yesterday'],
	],
	[listOf(parseNumericId), 'not a valid ID', ['1 2', '1.5', '-1', '1/../2', '378282246310005']],
	[listOf(parseNumericId), 'not a single text', [{ id: 1 }, [true]]],
	[parseFieldOverrides, 'not a JSON object', ['{', '[]', '{“card”: {}}', '{"card": []}']],
	[
		parseFieldOverrides,
		'unknown name',
		['{"cards": {}}', '{"card": {"secret": "a"}}', '{"constructor": {}}'],
	],
];

test.each(REFUSALS.flatMap(([parse, problem, forms]) => forms.map((typed) => [typed, problem, parse])))(
	'%j is refused: %s',
	(typed, problem, parse) => {
		expect(() => parse(typed)).toThrow(problem);
	},
);

test('overrides may be blank, text or an object', () => {
	const parsed = { card: { id: ['a', 'b'], secrets: ['c'] } };
	expect(['', ' {} ', '{"card": {"id": "a, b", "secrets": "c"}}', parsed].map(parseFieldOverrides)).toEqual([
		{},
		{},
		parsed,
		parsed,
	]);
});
