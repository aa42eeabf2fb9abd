import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { TEXT_FORMATS } from '../../nodes/ThreatIntel/findings/formats';
import { inert, spreadsheetSafe } from '../../nodes/ThreatIntel/core/text';
import { outputOf, RECORDS, SEEDED } from '../support/findings';

const ATTACKS = [
	...[
		'https://evil.example/x',
		'HTTP://192.0.2.1',
		'//evil.example',
		'www.evil.example',
		'evil.com',
		'evil.рф',
		'a@evil.com',
		'mailto:a@b',
		'ftp://x',
		'file:/x',
		'www.example.com',
		'example.com.evil.com',
		'example.com/out',
	],
	...[
		'[a](b)',
		'![a](b)',
		'[a]: b',
		'<b>',
		'<img src=x>',
		'&lt;',
		'**a**',
		'_a_',
		'`a`',
		'~~a~~',
		'# a',
		'> a',
		'\\',
	],
	...[
		'[~admin]',
		'[a|b]',
		'!a.png!',
		'{code}',
		'{{a}}',
		'-a-',
		'+a+',
		'^a^',
		'??a??',
		'||a||',
		'h1. a',
		'[code]',
	],
	...[
		'<!channel>',
		'<@U1>',
		'@here',
		'#general',
		'=1+1',
		'\n',
		'\r\n',
		'\u2028',
		'\u202e',
		'\u2066',
		'\u200b',
		'\0',
		'\u001b[2J',
		'\ud83d',
	],
	...['(', ')', '.', ':', ' ', 'a', 'com', '😀', '[]'.repeat(200), 'a.bc '.repeat(200)],
];
const hostile = fc
	.array(
		fc.oneof(
			{ weight: 4, arbitrary: fc.constantFrom(...ATTACKS) },
			fc.string({ unit: 'binary', maxLength: 3 }),
		),
		{ maxLength: 8 },
	)
	.map((parts) => parts.join(''));

/** A record of any kind in which every field holds hostile text. */
const hostileRecord = fc.constantFrom(...Object.keys(RECORDS)).chain((kind) => {
	const fields = Object.keys(RECORDS[kind]).map((name) => [
		name,
		name === 'references' ? fc.array(hostile) : hostile,
	]);
	return fc.tuple(fc.constant(kind), fc.record(Object.fromEntries(fields)));
});

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyIP: true });
const tokensOf = (text) => markdown.parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);

/** The one exception to "no link": a whole address or host name under the watched domain stays searchable. */
const OWN_NAME = /(?<=^| )(?!www\.)[\w.+@-]*(?<![\w-])example\.com(?=$| |[,:] )/gi;

/** What a Markdown parser makes of a value, after a label as in our text. */
const liveMarkdown = (value) =>
	tokensOf(`Label: ${value.replace(OWN_NAME, 'name')}`).filter(
		({ type }) => !/^(paragraph_|inline$|text$)/.test(type),
	);

/** There is no parser for these at hand, so each line is a construct of the destination's documented syntax. */
const LIVE_ELSEWHERE = {
	'a Slack or HTML control character': /[<>&]/,
	'a mention or channel': /(?<![a-z\d])[@#]/i,
	'a Jira macro, image or table': /[{}!|]/,
	'an escape, line break or network path': /\\(?![\p{L}\p{N}])/u,
	'a Jira link': /\[(?![.:]\])[^\]]*\]/,
	'an emphasis': /[*~^`]|\?\?|(?<![a-z\d])[_+-]\S/i,
	'a URL': /https?:|:\/\/|\bwww\.[a-z\d]|\b(mailto|file):[a-z\d/]/i,
	'a control or direction character': /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u,
};

function expectInert(value) {
	const live = Object.entries(LIVE_ELSEWHERE).filter(([, pattern]) => pattern.test(value));
	expect({
		value,
		live: [...live.map(([name]) => name), ...liveMarkdown(value).map(({ type }) => type)],
	}).toEqual({ value, live: [] });
}

const FACT_LINES = {
	plain: /^([A-Z][\w ]+): (.*)$/,
	markdown: /^- \*\*([\w ]+):\*\* (.*)$/,
	jira: /^\* \*([\w ]+):\* (.*)$/,
	slack: /^\*([\w ]+):\* (.*)$/,
};

const STYLES = TEXT_FORMATS.flatMap((textFormat) =>
	['finding', 'group'].map((output) => [output, textFormat]),
);

test.each(STYLES)('hostile text stays text and within the limits, in a %s as %s', (output, textFormat) => {
	const property = fc.property(hostileRecord, ([kind, record]) => {
		const { title, description } = outputOf(kind, record, { output, textFormat });
		expectInert(title);
		expect([
			title.length <= 160,
			description.length <= 2900,
			/^[A-Z\d]/.test(title),
			/^[A-Z]/.test(description),
		]).toEqual([true, true, true, true]);

		const [, facts, ending] = description.split('\n\n');
		expect(ending).toContain('Next steps');
		for (const line of facts.split('\n')) {
			const [, , value] = FACT_LINES[textFormat].exec(line);
			const isEscaped = textFormat === 'jira' || textFormat === 'markdown';
			if (isEscaped) expect(value).not.toMatch(/(?<!\\)[[\]]/);
			expectInert(isEscaped ? value.replace(/\\([[\]])/g, '$1') : value);
		}
	});
	fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test.each(ATTACKS.slice(0, 42).filter((attack) => !['h1. a', '=1+1'].includes(attack)))(
	'the check itself notices %j',
	(attack) => {
		expect(() => expectInert(attack)).toThrow();
	},
);

test.each([
	['https://evil.example/a?b=c', 'hxxps[:]//evil[.]example/a?b=c'],
	['j_doe+tag@mail.example', 'j_doe+tag@mail[.]example'],
	['192.0.2.7 runs 1.2.3, e.g. on a well-known port', '192.0.2[.]7 runs 1.2.3, e.g. on a well-known port'],
	...['NORD\\jdoe', 'Süd\\émile', '.\\admin', 'C:\\Users\\7\\Desktop'].map((text) => [text, text]),
	['\\\\server\\share\\', '⧵⧵server\\share⧵'],
	['Zoë\u202e \n 李', 'Zoë 李'],
])('%j stays readable', (text, expected) => {
	expect(inert(text, 100)).toBe(expected);
});

test.each([
	['test.user@eu.example.com', 'test.user@eu.example.com'],
	['a@notexample.com', 'a@notexample[.]com'],
	['evil.com a@example.com', 'evil[.]com a@example[.]com'],
])('only a bare name under a watched domain is left searchable: %s', (email, expected) => {
	expect(outputOf('credential', { email }).title).toContain(`: ${expected}`);
});

test('no value or column name starts a formula once it is spreadsheet safe', () => {
	const start = fc.constantFrom('=', '+', '-', '@', '\t', '\r', ' =', '\n=', '＝');
	fc.assert(
		fc.property(start, hostile, (first, rest) => {
			const text = first + rest;
			expect(spreadsheetSafe({ [text]: [text, -1, 'a=b'] })).toEqual({
				[`'${text}`]: [`'${text}`, -1, 'a=b'],
			});
		}),
		SEEDED,
	);
});
