import { DAY_MS, HOUR_MS } from '../../../nodes/ThreatIntel/core/time';
import { found, infection } from '../support/findings';
import { START, useClock, useTenant } from '../support/tenant';
import { cards, customer, flaw, leak, Story } from './story';
import { useDashboard } from './visitor';

const tenant = useTenant();
useClock();
const scene = useDashboard(tenant);

const BRANCH = { watchlists: [{ id: '2', name: 'Branch' }] };

const titlesOn = (page) => page.all('.list .case a');

describe('among a few cases', () => {
	let visitor;
	beforeEach(async () => {
		const { store } = tenant;
		await new Story(store, leak('kim.lee'), START - 9 * DAY_MS).filed(START - 9 * DAY_MS, 'SEC-1').id;
		await new Story(store, leak('jo_akim', 'P3', BRANCH), START - 2 * DAY_MS).filed(START, 'SEC-12').id;
		await new Story(store, flaw('Bypass CVE-2026-31337', 'P1'), START - DAY_MS).id;
		await new Story(store, leak('gone'), START - 5 * DAY_MS).closed(START - 4 * DAY_MS).id;
		await new Story(store, flaw('Old TLS', 'P4', { host: 'shop' }), START - 3 * DAY_MS).accepted(
			START - HOUR_MS,
			START + DAY_MS,
			'Known',
		).id;
		await tenant.record([
			found('credential', infection('ann', 'DESKTOP-K7Q2')),
			...cards(2),
			customer('buyer'),
		]);
		visitor = await scene.visitor();
	});

	const NAMES = /kim\.lee|jo_akim|Bypass|gone|TLS|DESKTOP|cards|buyer/;
	const namesFor = async (query) =>
		titlesOn(await visitor.open({ page: 'cases', ...query })).map((title) => NAMES.exec(title)[0]);

	test('a search finds any part of an account, device, host, flaw or BIN, and a ticket', async () => {
		const [{ id }] = await tenant.cases();
		for (const [search, names] of [
			['kim', ['jo_akim', 'kim.lee']],
			[' IM.LE ', ['kim.lee']],
			['Kim Lee <Kim.Lee+shop@example.com>', ['kim.lee']],
			['lee@example[.]com', ['kim.lee']],
			['ann@example.com', ['DESKTOP']],
			['k7q2', ['DESKTOP']],
			['cve‐2026‐31337', ['Bypass']],
			['https://shop.example.com/', ['TLS']],
			['411111', ['cards']],
			['sec-1', ['kim.lee']],
			[id.toUpperCase(), ['kim.lee']],
			['branch', ['jo_akim']],
			['gone', ['gone']],
			['buyer', ['buyer']],
			['_', ['jo_akim']],
			['%', []],
			['nobody\0', []],
		])
			expect([search, (await namesFor({ search, state: 'all', role: 'all' })).sort()]).toEqual([
				search,
				names,
			]);
	});

	test('each filter narrows the list, which leaves out customers until they are asked for', async () => {
		for (const [query, names] of [
			[{}, ['Bypass', 'DESKTOP', 'kim.lee', 'cards', 'jo_akim']],
			[{ priority: 'P2' }, ['kim.lee', 'cards']],
			[{ kind: 'card' }, ['cards']],
			[{ watchlist: '2' }, ['jo_akim']],
			[{ watchlist: 'Unknown' }, []],
			[{ state: 'closed' }, ['gone']],
			[{ state: 'accepted' }, ['TLS']],
			[{ overdue: 'yes' }, ['kim.lee']],
			[{ role: 'customer' }, ['buyer']],
			[{ search: 'kim', priority: 'P3' }, ['jo_akim']],
		])
			expect([query, await namesFor(query)]).toEqual([query, names]);
	});

	test('the list can be sorted', async () => {
		for (const [sort, names] of [
			['oldest', ['kim.lee', 'gone', 'TLS', 'jo_akim', 'Bypass']],
			['newest', ['Bypass', 'jo_akim', 'TLS', 'gone', 'kim.lee']],
			['due', ['kim.lee', 'jo_akim', 'Bypass', 'gone', 'TLS']],
		]) {
			const sorted = (await namesFor({ sort, state: 'all' })).filter((name) => names.includes(name));
			expect([sort, sorted]).toEqual([sort, names]);
		}
	});

	test('the list and the case name the watchlist, and the filter offers each', async () => {
		const list = await visitor.open({ page: 'cases', search: 'jo_akim' });
		expect(list.all('.list .case small')).toEqual(['Branch']);
		expect(list.all('[name=watchlist] option')).toEqual(['Any', 'Branch', 'Head office']);
		expect((await list.follow('jo_akim')).text).toContain('Watchlist Branch');
	});

	test("a link with a ticket in place of a case's ID searches, and bad addresses are explained", async () => {
		expect(titlesOn(await visitor.open({ case: 'SEC-12' }))).toEqual([expect.stringContaining('jo_akim')]);
		for (const [query, status, words] of [
			[{ case: 'f'.repeat(32) }, 404, 'no such case'],
			[{ page: 'constructor' }, 404, 'no such page'],
			[{ page: 'cases', priority: 'P9' }, 400, "'Priority' is not one of its choices"],
			[{ page: 'cases', part: '-1' }, 400, "'Page' is not a valid number"],
			[{ from: 'soon' }, 400, "'From' is not a valid date"],
		])
			expect(await visitor.open(query)).toMatchObject({ status, text: expect.stringContaining(words) });
	});
});

test('a list is followed to its end, also where a search matches too many to fetch by ID', async () => {
	const logins = Array.from({ length: 620 }, (_, serial) =>
		serial % 10 === 0 ? leak(`user${serial}`, 'P1', BRANCH) : leak(`user${serial}`),
	);
	await tenant.record([...logins, flaw('Other', 'P1', BRANCH)]);
	const visitor = await scene.visitor();
	for (const [query, sizes] of [
		[{ page: 'cases', watchlist: '2' }, [50, 13]],
		[{ page: 'cases', search: 'ser', priority: 'P1' }, [50, 12]],
		[{ page: 'needs' }, [50, 13]],
	]) {
		const titles = (await visitor.everyPage(query)).map(titlesOn);
		expect(titles.map(({ length }) => length)).toEqual(sizes);
		expect(new Set(titles.flat()).size).toBe(sizes[0] + sizes[1]);
	}
	expect((await visitor.open({ page: 'cases', watchlist: 'head office' })).text).toContain('558 cases');
	expect((await (await visitor.open()).follow('See all')).text).toContain('63 cases');
});

test('a batch of cards is listed whole, and as CSV with card ID and fingerprint', async () => {
	await tenant.record(cards(520));
	const [{ id }] = await tenant.cases();
	const pages = await (await scene.visitor()).everyPage({ case: id });
	expect(new Set(pages.flatMap((page) => page.all('[data-label="Card ID"]'))).size).toBe(520);

	const { headers, body } = await pages[0].follow('Download the cards');
	const [header, first, ...rest] = body.trimEnd().split('\r\n');
	expect(headers['content-disposition']).toBe(`attachment; filename="cards-${id}.csv"`);
	expect(header).toMatch(/masked_number,expiry,card_id,fingerprint,security_code_leaked,/);
	expect(first).toMatch(/^411111\W+0000,2039-05,c-0,fingerprint-0,no,/);
	expect(rest).toHaveLength(519);
});
