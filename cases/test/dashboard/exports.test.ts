import { DAY_MS, HOUR_MS } from '../../../nodes/ThreatIntel/core/time';
import { addNote, raise } from '../../src/store/changes';
import { acceptCase, muteSubject } from '../../src/store/decisions';
import { noteOutage } from '../../src/store/outages';
import { found, infection } from '../support/findings';
import { START, useClock, useTenant } from '../support/tenant';
import { useTickets } from '../tickets/support';
import { cards, CISO, flaw, leak, park, recordStatuses, Story } from './story';
import { SIGN_IN_URL, useDashboard } from './visitor';

const auditOf = async (scene, period = {}) =>
	(await (await scene.visitor()).open({ page: 'audit.csv', ...period })).body;

describe('with a ticket system', () => {
	const tickets = useTickets();
	const scene = useDashboard(tickets.tenant);

	test('the audit export does not call a ticket that an exception closed "done"', async () => {
		await tickets.after(flaw('Default login'));
		const terms = { kind: 'risk', reason: 'No fix yet', until: START + DAY_MS };
		await tickets.decide((tx, id) => acceptCase(tx, id, terms));
		expect(await tickets.after()).toMatchObject([{ isOpen: false }]);

		const audit = await auditOf(scene);
		expect(audit).toMatch(/Accepted risk: No fix yet.*Case closed: an exception covers it.*,ticketClosed,/s);
		expect(audit).not.toMatch(/done|dealt with/i);
	});
});

describe('by itself', () => {
	const tenant = useTenant();
	useClock();
	const scene = useDashboard(tenant);

	test('the audit export has each event of the period, with the priority that held at its time', async () => {
		const { store } = tenant;
		const finding = flaw('Default login', 'P3');
		await new Story(store, leak('old'), START - 9 * DAY_MS).id;
		const id = await new Story(store, finding, START - 3 * HOUR_MS)
			.filed(START - 2 * HOUR_MS, 'SEC-1')
			.accepted(START - HOUR_MS, START + DAY_MS, 'Left, "for now"').id;
		await recordStatuses(store, START - DAY_MS, START);
		await store.write({ actor: 'KEV' }, (tx) =>
			raise(tx, id, { priority: 'P1', note: 'Exploited', key: 'kev' }),
		);
		await store.write({ actor: CISO }, (tx) =>
			muteSubject(tx, 'bot@example.com', { reason: '=1+1', until: START + DAY_MS }),
		);

		const row = (hour, priority, rest) =>
			`2026-06-15T${hour}:00:00.000Z,${id},Default login,vulnerability,${priority},SEC-1,${rest},Head office`;
		expect((await auditOf(scene, { from: '2026-06-10' })).split('\r\n')).toEqual([
			'\ufefftime,case_id,case,kind,priority,ticket,finding_id,event,actor,detail,type,watchlist',
			row('09', 'P3', `${finding.id},${finding.title},watch,,found`),
			row('09', 'P3', ',Case opened,watch,,caseOpened'),
			row('10', 'P3', ',SEC-1 filed in Jira,Jira,,ticketFiled'),
			row('11', 'P3', `,"Accepted risk: Left, ""for now""",${CISO},Until 2026-06-16,exceptionMade`),
			row('11', 'P3', `,Case closed: an exception covers it,${CISO},,caseClosed`),
			row('12', 'P3', ',Raised to P1,KEV,Exploited,raised'),
			row('12', 'P3', ',The exception does not cover the news,KEV,,exceptionEnded'),
			row('12', 'P1', ',Case reopened,KEV,,caseReopened'),
			`2026-06-15T12:00:00.000Z,,,,,,,Muted bot@example.com: =1+1,${CISO},Until 2026-06-16,exceptionMade,`,
			'',
		]);
	});

	test('the audit export comes in parts, and loses nothing where they meet within one instant', async () => {
		const id = await new Story(tenant.store, leak('kim')).id;
		await tenant.store.write({ actor: CISO }, async (tx) => {
			const notes = Array.from({ length: 2100 }, (_, serial) =>
				tx.toRow({ caseId: id, type: 'noted', data: {}, note: `Note ${serial}` }),
			);
			await tx.db.insertInto('entries').values(notes).execute();
		});
		const { parts, body } = await (await scene.visitor()).open({ page: 'audit.csv' });
		expect(parts).toHaveLength(3);
		expect(body.match(/Note \d+/g)).toEqual(Array.from({ length: 2100 }, (_, serial) => `Note ${serial}`));
	});

	test('a saved copy has the figures, no form and no key, and links through the sign-in', async () => {
		const id = await new Story(tenant.store, leak('kim', 'P1')).id;
		const visitor = await scene.visitor();
		const copy = await (await visitor.open()).follow('Save a copy');
		expect(copy.headers['content-disposition']).toContain(
			`threat-intel-${tenant.store.tenant}-2026-06-15.html`,
		);
		expect(copy.text).toContain('Of 1 open case, 1 needs a person now');
		expect(copy.body).not.toMatch(new RegExp(`${visitor.key}|<form|href="\\?`));
		expect(copy.addressOf('kim')).toBe(`${SIGN_IN_URL}?next=%3Fcase%3D${id}`);
	});

	test("a case shows what is known of its flaw's exploitation, and links its ticket only by a web address", async () => {
		const id = await new Story(tenant.store, flaw('Bypass')).filed(START, 'SEC-1', 'javascript:void(0)').id;
		await tenant.store.db.updateTable('cases').set({ advisory: 'Its EPSS score is 0.04%.' }).execute();
		const page = await (await scene.visitor()).open({ case: id });
		expect(page.text).toMatch(/Its EPSS score is 0\.04%.*Ticket SEC-1/);
		expect(page.body).not.toContain('javascript:');
	});

	test("criminals' text stays text on every page, in the saved copy and in each CSV", async () => {
		const { store } = tenant;
		const text = `=HYPERLINK("x")"'></textarea></title><img src=x>\u202e\r\n+1;=2;"=3`;
		// The readers disarm most of this. Here it stands in the database as if none had.
		const taint = (finding) => ({
			...finding,
			title: text,
			reason: text,
			target: text,
			watchlists: [{ id: text, name: text }],
			group: { ...finding.group, name: text },
			subject: { ...finding.subject, name: text },
			details: { ...finding.details, account: text, device: text, site: text, host: text, source: text },
			facts: { cardid: text, cardfingerprint: text, bankname: text },
		});
		const ids = [
			await new Story(store, taint(found('credential', infection('ann')))).refused(START, text).asked(START)
				.id,
			await new Story(store, taint(flaw('Flaw')))
				.filed(START, text, `https://${text}`)
				.accepted(START, START + DAY_MS, text).id,
			await new Story(store, taint(cards(1)[0])).id,
		];
		await store.write({ actor: text }, (tx) => addNote(tx, ids[0], text));
		await park(store, text, ids[0], text, text);
		await noteOutage(store, text, text);
		const incidents = { [START]: [{ cause: text, from: new Date(START - HOUR_MS).toISOString(), to: null }] };
		await recordStatuses(store, START - HOUR_MS, START, { incidents });
		scene.settings.approvers = CISO;

		const visitor = await scene.visitor();
		const pages = [];
		for (const page of ['overview', 'overview.html', 'coverage', 'needs', 'approvals', 'cases', 'exceptions'])
			pages.push(await visitor.open({ page, subject: text }));
		pages.push(await pages.at(-1).submit('mute', { subject: '<img src=x>', text, lastDay: '2026-06-20' }));
		pages.push(await visitor.open({ page: 'cases', search: '"></title><img src=x>' }));
		for (const id of ids) pages.push(await visitor.open({ case: id }));
		visitor.cookie = '';
		pages.push(await pages.at(-1).submit('decide', { text }));
		visitor.cookie = visitor.cookiesSet[0].split(';')[0];
		for (const { body } of pages) {
			expect(body).toContain('&lt;img src=x&gt;');
			expect(body).not.toMatch(/<img|\u202e/);
		}

		for (const query of [{ page: 'audit.csv' }, ...ids.map((id) => ({ page: 'findings.csv', case: id }))]) {
			const { body } = await visitor.open(query);
			expect(body).toContain(`"'=HYPERLINK(""x"")`);
			expect(body).not.toMatch(/(?:^|[,;])"*[=+@-]/m);
		}
	});
});
