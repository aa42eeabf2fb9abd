import { cleanApiKey, cleanBaseUrl } from '../../nodes/ThreatIntel/core/credential';
import {
	cutoffParser,
	ipAddressIn,
	listOf,
	parseBin,
	parseDomain,
	parseEmail,
	parseNumericId,
	parsePhrase,
	withoutWww,
} from '../../nodes/ThreatIntel/core/input';
import { parseFieldOverrides } from '../../nodes/ThreatIntel/n8n/overrides';

const parseDate = (value) => cutoffParser((local) => Date.parse(`${local}Z`))(value).time;
const parseApex = (value) => withoutWww(parseDomain(value));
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
	[listOf(parseNumericId), [101, 102], ['101 102', '101,102', 'ID\n101\n102']],
	[parseDomain, 'www.example.com', ['https://www.example.com/login']],
	[parseApex, 'example.com', ['www.example.com', 'https://WWW.example.com/login', '*.www.example.com']],
	[parseApex, 'www.com', ['www.com']],
	[parseApex, 'www.gov.uk', ['www.gov.uk']],
	[parseApex, 'example.co.uk', ['www.example.co.uk']],
	[
		parseDomain,
		'example.com',
		[
			'*.example.com',
			'@example.com',
			'.example.com',
			'*@example.com',
			'https://*.example.com/',
			'•example.com',
			'- example.com',
			'<example.com>',
			'(example.com)',
			'`example.com`',
			'**example.com**',
			'„example.com“',
			'[our site](https://example.com/)',
			'example.com,',
			'example.com/index.html',
			'https://example.com/team/ann.doe',
			'https://example.com/login?next=https://example.com/a',
		],
	],
	[
		parseDomain,
		'my-shop.example',
		['my\u2011shop.example', 'my–shop.example', 'my—shop.example', 'my−shop.example'],
	],
	[parseDomain, 'xn--bcher-kva.example', ['xn—bcher-kva.example']],
	[
		parseEmail,
		"o'brien@example.com",
		['o’brien@example.com', 'O´Brien@example.com', "'o'brien@example.com'", '‘o’brien@example.com’'],
	],
	[
		parseEmail,
		'ann-doe@example.com',
		[
			'•ann-doe@example.com',
			'* ann-doe@example.com',
			'–ann–doe@example.com',
			'ann\u2011doe@example.com',
			'mailto:ann-doe@example.com?subject=Hi',
			'SMTP:ann-doe@example.com',
			'(ann-doe@example.com)',
		],
	],
	[parsePhrase, 'Blue-Sky Bank', ['Blue\u2011Sky\u00a0Bank', ' Blue-Sky  Ba\u00adnk\n']],
	[
		parseBin,
		'411111',
		[
			'411111xxxxxx',
			'411111******',
			'4111 11XX XXXX XXXX',
			'411111******1111',
			'411111*',
			'411111…',
			'4111 11•• ••••',
			'• 411111',
			'411,111',
			'411 111',
			'41 11 11',
			'411111,00',
		],
	],
	[parseBin, '41111122', ['4111 1122', '4111-1122-xxxx-xxxx', '41,111,122']],
	[
		parseDate,
		Date.UTC(2026, 0, 31),
		[
			'2026/01/31',
			'2026-1-31',
			'2026.01.31',
			'31 Jan 2026',
			'31-JAN-2026',
			'31st January 2026',
			'Jan 31, 2026',
			'Saturday, January 31, 2026',
			'31.01.2026',
			'31.1.2026',
			'31/01/2026',
			'1/31/2026',
			'2026年1月31日',
			'2026\u201101\u201131',
			'"2026-01-31"',
			Date.UTC(2026, 0, 31),
			'1769817600000',
			1769817600,
		],
	],
	[
		parseDate,
		Date.UTC(2026, 1, 1, 21, 5),
		[
			'01.02.2026 21:05',
			'2026/2/1 9:05 PM',
			'Feb 1, 2026 at 9:05\u202fpm',
			'Sun, 01 Feb 2026 21:05:00 GMT',
			'Sun Feb 01 2026 22:05:00 GMT+0100 (Central European Standard Time)',
		],
	],
	[parseDate, Date.UTC(2026, 1, 2), ['02/02/2026', '2 Feb 2026 12:00 AM']],
	[
		listOf(parseDomain),
		['a.example', 'b.example'],
		[
			'Domain\na.example\nb.example',
			'Please watch these:\r\na.example\r\nb.example',
			'Domain name a.example b.example',
			'Domains: a.example, b.example',
			'# ours\na.example\nb.example',
			['Domain', 'a.example', 'b.example'],
			'• a.example\n• b.example',
			'- a.example\n* b.example',
			'•\ta.example\n•\tb.example',
			'- a.example - b.example',
			'-a.example\n-b.example',
			'1. a.example\n2. b.example',
			'1) a.example 2) b.example',
			'1.\ta.example\n2.\tb.example',
			'(1)a.example\n(2)b.example',
			'a.example b.example',
			'a.example\u00a0b.example',
			'a.example、b.example',
			'a.example and b.example',
			'a.example | b.example',
			"['a.example', 'b.example']",
			'"a.example, b.example"',
			'a.example\nN/A\n-\nb.example',
			'a.example, n/a, b.example',
			'a.example N/A b.example',
			'a.example\tb.example',
			'a.example\tMain site\nb.example\tShop, old',
			'a.example\t\nb.example\tShop',
			'1\ta.example\n2\tb.example',
			'Owner\tDomain\nIT\ta.example\nWeb team\tb.example',
			'domain,owner\na.example,IT\nb.example,Web',
			'"Domain";"Owner"\n"a.example";"IT"\n"b.example";"Web"',
		],
	],
	[listOf(parseDomain), ['example.com'], ['example.com\tMain site']],
	[listOf(parseDomain), [], ['N/A', '', null, 'Domain']],
	[
		listOf(parseBin),
		['411111', '400000'],
		[
			'411111 400000',
			'411,111\n400,000',
			'```\n411111\n400000\n```',
			'sep=;\nBIN;Bank\n411111;A\n400000;B',
			'BIN\n4111 11\n4000 00',
			'1. 411111\n2. 400000',
			'411111xxxxxx 400000******',
			'411111\tVisa Classic\n400000\tVisa Gold',
			'- 411111\n- 400000',
		],
	],
	[
		listOf(parseEmail),
		['ann@example.com', 'bo@example.com'],
		[
			'"Doe, Ann" <ann@example.com>; Bo <bo@example.com>',
			'Doe, Ann <ann@example.com>; Bo <bo@example.com>',
			'Ann Doe <ann@example.com> Bo <bo@example.com>',
			'To: ann@example.com, Bo <bo@example.com>',
			'E-mail address\n•ann@example.com\n•bo@example.com',
			'Ann Doe\tann@example.com\nBo\tbo@example.com',
		],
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
	[listOf(parseNumericId), 'not a valid ID', ['1\u202f234', '1.5', '-1', '1/../2', '378282246310005']],
	[listOf(parseNumericId), 'not a single text', [{ id: 1 }, [true]]],
	[parseFieldOverrides, 'not a JSON object', ['{', '[]', '{“card”: {}}', '{"card": []}']],
	[
		parseFieldOverrides,
		'unknown name',
		['{"cards": {}}', '{"card": {"secret": "a"}}', '{"constructor": {}}'],
	],
	[
		parseDomain,
		'wrapped or shortened link',
		[
			'https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fexample.com&data=1',
			'https://urldefense.com/v3/__https://example.com__;!!a$',
			'https://urldefense.proofpoint.com/v2/url?u=https-3A__example.com',
			'https://search.example/url?q=https://example.com',
			'bit.ly/abc',
		],
	],
	[parseDomain, 'two domains with a slash', ['a.example/b.example', 'a.example/b.example/c.example']],
	[parseDomain, 'an email address', ['ann@example.com']],
	[parseDomain, 'not a valid domain', ['★example.com', 'example®.com', 'a.*.example']],
	[parseDomain, 'several columns', ['example.com\tMain site']],
	[parsePhrase, 'several columns', ['Blue Sky\tBrand']],
	[parsePhrase, 'several lines', ['Blue Sky\nRed Sky']],
	[parseDomain, 'footnote mark', ['example.com™', 'example¹.com']],
	[parseEmail, 'wildcard', ['*@example.com', '@example.com', 'admin*@example.com', '%@example.com']],
	[parseEmail, 'not a valid email', ['★ann@example.com', '1)ann@example.com', '-ann@example.com']],
	[parseBin, 'range of BINs', ['411111-19', '411111–411119', '411111 to 411119', '411111/19']],
	[parseBin, 'another number', ['1 411111', '12. 411111', '411111 2']],
	[parseBin, 'footnote mark', ['411111¹', '①411111']],
	[listOf(parseDomain), "a spreadsheet's error", ['#N/A\nb.example', 'a.example, #REF!']],
	[parsePhrase, "a spreadsheet's error", ['#N/A', '#NAME?']],
	[listOf(parseDomain), 'a title', ['Export of 31 January\n\ndomain\na.example']],
	[parseBin, 'several BINs', ['411111, 400000']],
	[listOf(parseBin), 'another number', ['1 411111\n2 400000']],
	[listOf(parseBin), 'range of BINs', ['411111-19', '411111 - 411119']],
	[listOf(parseBin), 'whole card number', ['4111 1111 1111 1111', '41111111 11111111']],
	[listOf(parseBin), 'several columns', ['411111\t250000\n400000\t130000']],
	[listOf(parseDomain), 'several columns', ['example com\tb.example', 'a.example\tb.example\tc example']],
	[listOf(parseDomain), 'entry (number 1) that is not a valid domain', ['example\nb.example']],
	[listOf(parseDomain), 'not a valid domain', ['my shop.example', 'a.example b']],
	[listOf(parseDomain), 'may be numbering', ['1.a.example\n2.b.example']],
	[
		parseDate,
		'not a valid date',
		['31/01/26', '31.02.2026', '13/13/2026', '31 Foo 2026', '2026-01-31 09:00 EST', 46053],
	],
];

test.each(REFUSALS.flatMap(([parse, problem, forms]) => forms.map((typed) => [typed, problem, parse])))(
	'%j is refused: %s',
	(typed, problem, parse) => {
		expect(() => parse(typed)).toThrow(problem);
	},
);

test.each(['01/02/2026', '1-2-2026 09:00'])('%s is refused as ambiguous', (typed) => {
	expect(() => parseDate(typed)).toThrow(
		expect.objectContaining({ cure: expect.stringContaining('ambiguous') }),
	);
});

test('overrides may be blank, text or an object', () => {
	const parsed = { card: { id: ['a', 'b'], secrets: ['c'] } };
	expect(['', ' {} ', '{"card": {"id": "a, b", "secrets": "c"}}', parsed].map(parseFieldOverrides)).toEqual([
		{},
		{},
		parsed,
		parsed,
	]);
});

test.each([
	['2001:db8::1', '2001:db8::1'],
	['2001:0DB8:0:0:0:0:0:0001', '2001:db8::1'],
	['[2001:db8::1]', '2001:db8::1'],
	['[2001:db8::1]:8443', '2001:db8::1'],
	['hxxps://[2001:db8::1]:8443/in', '2001:db8::1'],
	['2001[:]db8[:][:]1', '2001:db8::1'],
	['fe80::1%eth0', 'fe80::1'],
	['10.0.0.1:22', '10.0.0.1'],
	['2001:db8::/32', undefined],
	['2001:db8::1::2', undefined],
	['12:30', undefined],
	['411111', undefined],
])('the IP address in %s is %s', (typed, address) => {
	expect(ipAddressIn(typed)).toBe(address);
});

describe('a pasted table', () => {
	const read = listOf(parseEmail);

	test.each([
		'Name,Email\n"Lee, Ann",ann@example.com\nBo,bo@example.com',
		'Name;Email\n"Ann ""A; L"" Lee";ann@example.com\nBo;"bo@example.com"',
		'Email,Note\r\nann@example.com,"first\r\nsecond"\r\nbo@example.com,',
		'Team\tEmail\nIT\t"ann@example.com\nbo@example.com"',
	])('keeps a quoted cell whole: %j', (table) => {
		expect(read(table)).toEqual(['ann@example.com', 'bo@example.com']);
	});

	test.each([
		['Name,Email\nLee, Ann,ann@example.com\nBo,bo@example.com', 'several columns'],
		['Name,Email\nAnn,ann@example.com\nBo,bo@', 'entry (number 2)'],
		['Staff report,\n,\nName,Email\nAnn,ann@example.com', 'a title'],
		['Values,\nName,Email\nAnn,ann@example.com', 'a title'],
	])('is refused with the cause, and loses no row: %j', (table, cause) => {
		expect(() => read(table)).toThrow(cause);
	});
});
