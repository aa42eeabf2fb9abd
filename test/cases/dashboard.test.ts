import { inOrder, Story } from '../../dev/sample-log';
import { dashboard } from '../../nodes/ThreatIntel/actions/case/dashboard';
import { ANSWERED, MAILED } from '../../nodes/ThreatIntel/cases/containment/entries';
import { entryType } from '../../nodes/ThreatIntel/cases/entry';
import { CLOSED, FILED } from '../../nodes/ThreatIntel/cases/tickets/entries';
import { DAY_MS, HOUR_MS } from '../../nodes/ThreatIntel/core/time';
import { Parameters } from '../../nodes/ThreatIntel/n8n/reader';
import { flawOn, found, password } from './findings';
import { Tables } from './tables';

const NOW = Date.UTC(2030, 2, 27, 12);
const [CISO, AUDITOR] = ['ciso@example.com', 'auditor@example.com'];
const SETTINGS = {
	deciders: 'The CISO <CISO@example.com>',
	viewers: `${AUDITOR};`,
	maxExceptionDays: 90,
	dashboardPath: 'view',
	exceptionPath: 'decide',
};

let tables, flaw;

const moveTo = (time) => vi.spyOn(Date, 'now').mockReturnValue(time);

function submit(form, email = CISO, settings = {}) {
	const json = { ...form, ...(email && { user: { email } }) };
	const context = {
		getNodeParameter: (name) => ({ ...SETTINGS, ...settings })[name],
		getInputData: () => [{ json }],
		getNode: () => ({ typeVersion: 2.1, parameters: {} }),
		getTimezone: () => 'Europe/Berlin',
	};
	const run = { log: tables.log(), input: [json], isTest: false, n8nUrl: 'https://n8n.example.com/' };
	return tables.run(dashboard.start(Parameters.ofItem(context, 0), run))[0].html;
}

const decide = (changes = {}, email = CISO) =>
	submit(
		{ subject: 'SEC-1', decision: 'Accept the risk', reason: 'No fix yet', until: '2030-04-10', ...changes },
		email,
	);

/** The fields that a link on the page fills in. */
const linkOf = (html, text) =>
	Object.fromEntries(
		new URL(new RegExp(`href="([^"]+)">${text}<`).exec(html)[1].replaceAll('&amp;', '&')).searchParams,
	);

const downloadIn = (html) => Buffer.from(/base64,([^"]+)/.exec(html)[1], 'base64').toString();
const openFindings = () => tables.cases().flatMap(({ open }) => open).length;

beforeEach(() => {
	moveTo(NOW);
	tables = new Tables();
	flaw = new Story('vpn.example.com', 'P1', 'Default login')
		.found(NOW - 2 * HOUR_MS)
		.filed(NOW - HOUR_MS, 'SEC-1');
	tables.append(flaw.entries);
});

describe('who may', () => {
	test.each(['other@example.com', 'ｃiso@example.com', null])(
		'%s sees nothing, and makes it read nothing',
		(email) => {
			for (const form of [{}, { case: flaw.id }, { page: 'Audit export' }])
				expect(submit(form, email)).toContain('You may not see the cases');
			expect(decide({}, email)).toContain('You may not decide');
			expect(tables.steps).toEqual([]);
		},
	);

	test('a viewer sees a case, and cannot decide on it', () => {
		const page = submit({ case: flaw.id }, 'Auditor@example.com');
		expect(page).toContain('vpn.example.com');
		expect(page).not.toContain('/form/decide');
		expect(decide({}, AUDITOR)).toContain('You may not decide');
		expect(openFindings()).toBe(1);
	});

	test('a bad setting fails with its name', () => {
		expect(() => submit({}, CISO, { deciders: '' })).toThrow("'Deciders' is empty");
		expect(() => submit({}, CISO, { viewers: 'everyone' })).toThrow("'Viewers'");
	});
});

describe('a case', () => {
	test('is found by its ID, its ticket or its host', () => {
		for (const text of [` ${flaw.id.toUpperCase()}`, 'sec-1', 'VPN.example.com'])
			expect(submit({ case: text })).toContain(`Case ${flaw.id}`);
		expect(submit({ case: 'SEC-2' })).toContain('0 cases');
	});

	test('tells who approved a containment, and leaves the bookkeeping out', () => {
		const story = new Story('ann@example.com', 'P2')
			.found(NOW - 4)
			.asked(NOW - 3)
			.contained(NOW - 1);
		const answer = ANSWERED.make(story.id, 'approver@example.com', { isApproved: true }, { at: NOW - 2 });
		const note = entryType('ofLaterRelease').make(story.id, 'other', { note: 'A remark' });
		tables.append(inOrder([...story.entries, answer, MAILED.make(story.id, 'Okta', {}), note]));
		const rows = submit({ case: story.id }).matchAll(/"What"><b>(.*?)<.*?"Who">(.*?)</g);
		expect([...rows].map(([, what, who]) => `${what} by ${who}`)).toEqual([
			'Found by watch',
			'Containment requested by Okta',
			'Containment approved by approver@example.com',
			'Account: contained by Okta',
			'Note by other',
		]);
	});

	test('without a ticket is named for all of its findings', () => {
		tables.append(['a', 'b'].map((host) => found('vulnerability', flawOn(host, 'High', 'Open redirect'))));
		expect(submit({ page: 'Open cases' })).toContain('Open redirect on 2 hosts');
	});

	test('whose ticket is closed is named for the findings that it has now', () => {
		const hosts = ['a', 'b', 'c'].map((host) =>
			found('vulnerability', flawOn(host, 'High', 'Open redirect')),
		);
		const { caseId } = hosts[0];
		const place = { system: 'Jira', route: '' };
		tables.append([
			...hosts,
			FILED.make(caseId, 'Jira', {
				...place,
				id: '9',
				name: 'SEC-9',
				url: '',
				title: 'Open redirect on 2 hosts',
			}),
			CLOSED.make(caseId, 'Jira', { ...place, how: 'done', byPerson: false }),
		]);
		expect(submit({ case: caseId })).toContain('Open redirect on 3 hosts');
	});

	test('that waits for an approver says so, also in the list that the overview leads to', () => {
		const stories = Array.from({ length: 11 }, (_, index) =>
			new Story(`user${index}@example.com`, 'P2').found(NOW - 2).asked(NOW - 1),
		);
		tables.append(stories.flatMap(({ entries }) => entries));
		expect(submit(linkOf(submit({}), 'See all open cases')).match(/Approve or decline/g)).toHaveLength(11);
		expect(submit({ case: stories[0].id })).toMatch(/Needs<.*Approve or decline.*mail/);
	});

	test('offers no mute that would be refused', () => {
		const story = new Story('test@example.com', 'P1').found(NOW, { signals: ['malware'] });
		tables.append(story.entries);
		expect(submit({ case: story.id })).not.toContain('Mute this');
	});

	test('offers to mute its one host', () => {
		decide(linkOf(submit({ case: flaw.id }), 'Mute this host'));
		expect(tables.cases()).toMatchObject([{ exception: { kind: 'mute', subject: 'vpn.example.com' } }]);
	});

	test('links to its ticket only by a web address', () => {
		expect(submit({ case: 'SEC-1' })).toContain('href="https://jira.example.com/browse/SEC-1"');
		const odd = new Story('odd.example.com', 'P1', 'Flaw').found(NOW).filed(NOW, 'SEC-2');
		odd.entries[1].data.url = 'javascript:void(0)';
		tables.append(odd.entries);
		expect(submit({ case: 'SEC-2' })).not.toContain('javascript:');
	});
});

describe('an exception', () => {
	test("lasts through its last day in the workflow's zone, and the history tells of its end", () => {
		expect(decide(linkOf(submit({ case: flaw.id }), 'Accept the risk'))).toContain(
			`Recorded as decided by ${CISO}`,
		);
		moveTo(Date.parse('2030-04-10T21:59:59Z'));
		expect(openFindings()).toBe(0);
		moveTo(Date.parse('2030-04-10T22:00:00Z'));
		expect(openFindings()).toBe(1);
		expect(submit({ case: flaw.id })).toContain(`<b>Exception expired</b><small>Made by ${CISO}: No fix yet`);
	});

	test('replaces the one before, and can be ended', () => {
		decide({ until: '2030-06-01' });
		const page = decide({ decision: 'Mark as a false positive', until: '1 April 2030' });
		const [{ exceptions, spells }] = tables.cases();
		expect(exceptions.filter(({ end }) => !end)).toMatchObject([{ kind: 'falsePositive' }]);
		expect(spells).toHaveLength(1);
		decide({ ...linkOf(page, 'End it now'), reason: 'It is real', until: '' });
		expect(openFindings()).toBe(1);
		expect(tables.entries().at(-1)).toMatchObject({
			actor: CISO,
			data: { note: `${CISO} ended the exception: It is real` },
		});
	});

	test('is refused if the case has changed since it was shown', () => {
		const link = linkOf(submit({ case: flaw.id }), 'Accept the risk');
		tables.append(flaw.found(NOW, { id: 'second' }).entries.at(-1));
		expect(decide(link)).toContain('Nothing was recorded. The case has changed');
		expect(openFindings()).toBe(2);
	});

	test('mutes an account before its first finding, until the mute is ended', () => {
		const page = decide({ decision: 'Mute an account or host', subject: 'mailto:Test@example.com' });
		moveTo(NOW + HOUR_MS);
		tables.append(new Story('test@example.com', 'P2').found(Date.now()).entries);
		expect(openFindings()).toBe(1);
		moveTo(NOW + DAY_MS);
		expect(decide(linkOf(page, 'End it now'))).toMatch(/<b>Muted<.*<b>Found<.*<b>Exception ended</s);
		expect(openFindings()).toBe(2);
	});

	test.each([
		['test@example.com', 'credential', password('Test+shop'), true],
		['test@example.com', 'credential', password('CORP\\test'), true],
		['test@bücher.example', 'credential', { ...password(''), email: 'test@xn--bcher-kva.example' }, true],
		['boss+test@example.com', 'credential', password('Boss+test'), true],
		['boss+test@example.com', 'credential', password('boss'), false],
		['https://Lab.example.com/', 'vulnerability', flawOn('lab'), true],
		['lab.example.com', 'vulnerability', { host: 'lab.example.com.' }, true],
		['test@lab.example.com', 'vulnerability', flawOn('lab'), false],
		['CORP\\test', 'credential', { ...password(''), email: undefined, username: 'CORP\\boss' }, false],
	])('a mute of %s, and a %s %j: muted is %s', (subject, kind, fields, isMuted) => {
		decide({ decision: 'Mute an account or host', subject });
		moveTo(NOW + HOUR_MS);
		tables.append(found(kind, fields));
		expect(openFindings()).toBe(isMuted ? 1 : 2);
	});

	test.each(['malware', 'session'])('does not mute an account with an open finding that has %s', (signal) => {
		tables.append(new Story('test@example.com', 'P1').found(NOW - 1, { signals: [signal] }).entries);
		const page = decide({ decision: 'Mute an account or host', subject: 'test@example.com' });
		expect(page).toContain('Nothing was recorded. That account has an open infection');
		expect(openFindings()).toBe(2);
	});

	test.each([
		[{ reason: ' ' }, 'Reason&#39; is empty'],
		[{ reason: 'x'.repeat(501) }, 'is too long'],
		[{ until: '' }, 'Every exception ends'],
		[{ until: '2030-03-26' }, 'from 2030-03-27 to 2030-06-25'],
		[{ until: '2030-06-26' }, 'is out of range'],
		[{ decision: 'Forget it' }, 'is not one of its choices'],
		[{ subject: 'SEC-9' }, 'No case or mute goes by that name'],
		[{ subject: 'web.example.com' }, 'Several cases'],
		[{ subject: 'done@example.com' }, 'This case is closed'],
		[{ decision: 'Mute an account or host' }, 'A mute is for an account or a host'],
		[{ decision: 'End an exception' }, 'has no exception'],
	])('with %j is refused', (changes, message) => {
		const others = ['One', 'Two'].map((name) => new Story('web.example.com', 'P3', name).found(NOW));
		tables.append(
			[...others, new Story('done@example.com', 'P3').found(NOW).closed(NOW)].flatMap(
				({ entries }) => entries,
			),
		);
		const before = tables.entries();
		expect(decide(changes)).toContain(message);
		expect(tables.entries()).toEqual(before);
	});

	test('that lacks its last day leads back to the form, as it was filled in', () => {
		const { shown } = linkOf(submit({ case: flaw.id }), 'Accept the risk');
		const page = decide({ until: '', shown });
		expect(page).toContain('href="https://n8n.example.com/form/decide?');
		expect(linkOf(page, 'Back to the form')).toEqual({
			...{ subject: 'SEC-1', decision: 'Accept the risk', reason: 'No fix yet', shown },
		});
	});

	test('that the full log cannot take is not shown as made', () => {
		tables.isFull = true;
		const page = decide();
		expect(page).toMatch(/Nothing was recorded.*N8N_DATA_TABLES_MAX_SIZE_BYTES/);
		expect(page).not.toContain('Exceptions in force');
	});
});

test('the audit export has each event of the period, with its actor and time', () => {
	const old = new Story('old@example.com', 'P2')
		.found(NOW - 9 * DAY_MS)
		.accepted(NOW - 8 * DAY_MS, NOW - DAY_MS, 'Left, "long" ago');
	tables.append(inOrder(old.entries));
	decide({ reason: '=1+1' });
	decide({ decision: 'Mute an account or host', subject: '@bot' });
	const ofFlaw = `${flaw.id},Vulnerability: Default login on vpn.example.com,vulnerability,P1,SEC-1`;
	expect(downloadIn(submit({ page: 'Audit export', from: '2030-03-25' })).split('\r\n')).toEqual([
		'\ufefftime,case_id,case,kind,priority,ticket,finding_id,event,actor,detail',
		`2030-03-26T12:00:00.000Z,${old.id},Leaked employee credential: old@example.com,credential,P2,,,Exception expired,,"Made by ${CISO}: Left, ""long"" ago"`,
		`2030-03-27T10:00:00.000Z,${ofFlaw},${flaw.entries[0].data.id},Found,watch,P1: Vulnerability: Default login on vpn.example.com`,
		`2030-03-27T11:00:00.000Z,${ofFlaw},,Ticket filed,Jira,SEC-1`,
		`2030-03-27T12:00:00.000Z,,,,,,,Muted,${CISO},"'@bot, until 2030-04-10: No fix yet"`,
		`2030-03-27T12:00:00.000Z,${ofFlaw},,Accepted risk,${CISO},Until 2030-04-10: =1+1`,
		'',
	]);
});

test('outside text stays text on every page, in the saved copy and in the CSV', () => {
	const text = `=HYPERLINK("x")"'><img src=x>\u202e\r\n+1;=2;"=3`;
	const story = new Story(text, 'P1', text)
		.found(NOW, { title: text, target: text, reason: text })
		.refused(NOW, text);
	const accepted = new Story(`${text}.`, 'P1')
		.found(NOW)
		.filed(NOW, text)
		.accepted(NOW, NOW + DAY_MS, text);
	tables.append([...story.entries, ...accepted.entries]);
	const overview = submit({});
	const pages = [
		{ page: 'Open cases' },
		{ case: story.id },
		{ case: accepted.id },
		{ case: '<img src=x>' },
	].map((form) => submit(form));
	for (const page of [overview, downloadIn(overview), ...pages]) {
		expect(page).toContain('&lt;img src=x&gt;');
		expect(page).not.toMatch(/<img|\u202e/);
	}
	const csv = downloadIn(submit({ page: 'Audit export' }));
	expect(csv).toContain(`"'=HYPERLINK(""x"")`);
	expect(csv).not.toMatch(/(?:^|[,;])"*[=+@-]/m);
});

test('an empty log gives a page that says that nothing is watching, and a damaged row is told of', () => {
	tables.clear('log');
	tables.insert({ caseId: 'by hand' });
	const page = submit({});
	for (const text of ['No case is open', 'Is the watch workflow published?', '1 damaged or foreign row'])
		expect(page).toContain(text);
	expect(page.replace(/base64,[^"]+/, '')).not.toMatch(/NaN|undefined|Infinity/);
});
