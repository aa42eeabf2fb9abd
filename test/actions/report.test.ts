import { createHmac } from 'node:crypto';
import { useSandbox } from '../support/service';

const service = useSandbox({ empty: true });

describe('Report > Card Hotlist', () => {
	const SECRET = 'a-long-fingerprint-secret-2f8a6d41';
	const HEADER = 'fingerprint,expiry,card_id,added_on';
	const BIN = '411111';
	const OTHER_BIN = '555555';
	const TODAY = '2030-06-15';

	const leak = (fields = {}, bin = BIN) =>
		service.sandbox.records.add('card', bin, { expirydate: '03/45', ...fields });
	const rowOf = ({ cardnumber, cardid }, addedOn = TODAY) =>
		[createHmac('sha256', SECRET).update(cardnumber).digest('hex'), '2045-03', cardid, addedOn].join();

	async function hotlist(lastTexts = [''], options = {}) {
		const { output, error } = await service.run(
			{ resource: 'report', operation: 'cardHotlist', lastFile: '={{ $json.text }}' },
			{
				items: lastTexts.map((text) => ({ text })),
				credential: { fingerprintSecret: SECRET },
				...options,
			},
		);
		const [added, listed, masked] = output.map(({ text }) => text.split('\n').slice(1, -1));
		return { added, listed, masked, error, output, texts: output.slice(1).map(({ text }) => text) };
	}

	beforeEach(() => {
		jest.spyOn(Date, 'now').mockReturnValue(Date.parse(`${TODAY}T23:30:00Z`));
		service.sandbox.watchlists.watch('bin', BIN);
	});

	test('lists a valid card once, with the day on which it entered the list', async () => {
		const old = leak();
		const formula = leak({ cardid: '=1,"2"', created_at: '2020-01-01T00:00:00Z' });
		leak({ cardnumber: old.cardnumber, cardid: old.cardid, bank_name: 'The same card again' });
		leak({ expirydate: '05/30' });
		const { added, listed, texts } = await hotlist([`\ufeff${HEADER}\r\n${rowOf(old, '2024-03-02')}\r\n`]);
		expect(added).toEqual([rowOf({ ...formula, cardid: `"'=1,""2"""` })]);
		expect(listed).toEqual([rowOf(old, '2024-03-02'), ...added].sort());
		expect((await hotlist(texts)).texts).toEqual(texts);
	});

	test("names the additions by the day in the workflow's time zone", async () => {
		leak({ expirydate: '06/30' });
		const { output } = await hotlist([''], { timezone: 'Europe/Berlin' });
		expect(output).toMatchObject([
			{ fileName: 'card-hotlist-added-2030-06-16.csv', cards: 1 },
			{ fileName: 'card-hotlist.csv', cards: 1 },
			{ fileName: 'cards-without-fingerprint.csv', cards: 0 },
		]);
	});

	test('keeps the ID of every card that shares a masked number and an expiry', async () => {
		const cards = [1, 2, 3].map(() => leak({ cardnumber: '411111******1234', name_on_card: 'Test Person' }));
		expect((await hotlist()).masked).toEqual(
			cards.map(({ cardid }) => `411111******1234,2045-03,${cardid}`).sort(),
		);
	});

	test.each([
		['every BIN', [0, 1, 2]],
		['one of two BINs', [0, 1]],
	])('loses no card to an empty reply for %s', async (_, gone) => {
		service.sandbox.watchlists.watch('bin', OTHER_BIN);
		const cards = [leak(), leak({ cardnumber: '411111******1234' }), leak({}, OTHER_BIN)];
		const { texts, listed, masked } = await hotlist();
		expect([listed.length, masked.length]).toEqual([2, 1]);
		service.sandbox.records.remove(gone.map((index) => cards[index]));
		expect((await hotlist(texts)).texts).toEqual(texts);
	});

	test('drops what has expired, also after an empty reply', async () => {
		const { listed } = await hotlist([
			`${HEADER}\nab,2030-05,1,2024-03-02\ncd,2030-06,2,2024-03-02\nef,,3,2024-03-02`,
		]);
		expect(listed).toEqual(['cd,2030-06,2,2024-03-02', 'ef,,3,2024-03-02']);
	});

	test('drops a card that the service no longer lists among others', async () => {
		const kept = leak();
		const dropped = leak();
		const { texts } = await hotlist();
		service.sandbox.records.remove([dropped]);
		expect((await hotlist(texts)).listed).toEqual([rowOf(kept)]);
	});

	test('gives no file without a secret, a BIN or a whole list', async () => {
		leak();
		const failure = async (options = {}) => (await hotlist([''], options)).error.message;
		expect(await failure({ credential: {} })).toContain('no Fingerprint Secret');
		service.sandbox.faults.inject({ type: 'status', status: 400, path: /paymentcards/ });
		expect(await failure()).toContain('HTTP 400');
		service.sandbox.faults.inject({ type: 'status', status: 200, path: /watchlists\/bin/, body: [] });
		expect(await failure()).toContain('no watched BIN');
	});
});

describe('Report > Posture', () => {
	const DOMAIN = 'example.com';

	async function posture(lastRows = []) {
		const items = lastRows.map((row) => ({ ...row, updatedAt: '2030-06-08T07:00:00.000Z' }));
		const { output, error } = await service.run(
			{ resource: 'report', operation: 'posture' },
			{ items: items.length > 0 ? items : [{}] },
		);
		const lines = output[0]?.html.match(/<tr>.*/g).map((row) => row.match(/(?<=">)[^<]*/g).join(' | '));
		return { ...output[0], lines: lines?.slice(1), error };
	}

	beforeEach(() => void service.sandbox.watchlists.watch('domain', DOMAIN));

	test('has a row for each domain, the most exposed first, and the change since the last', async () => {
		const { watchlists, records } = service.sandbox;
		for (const domain of ['clean.example', 'exposed.example']) watchlists.watch('domain', domain);
		records.addMany('credential', `test.person@${DOMAIN}`, 2, { severity: 'High' });
		records.addMany('document', DOMAIN, 3);
		const severities = ['critical', 'high', 'high', 'low'];
		const flaws = records.addMany('vulnerability', 'exposed.example', 4, (index) => ({
			severity: severities[index],
		}));
		const first = await posture();
		expect(first.lines).toEqual([
			'exposed.example | None | 0 | 0 | 0 | 1 | 2 | 4 | First report',
			'example.com | High | 2 | 1 | 3 | 0 | 0 | 0 | First report',
			'clean.example | None | 0 | 0 | 0 | 0 | 0 | 0 | First report',
		]);

		records.remove(flaws.slice(0, 2));
		records.add('credential', `other.person@${DOMAIN}`, { severity: 'Critical' });
		const spoiled = first.rows.map((row) => (row.domain === 'clean.example' ? { ...row, totals: '{' } : row));
		expect((await posture(spoiled)).lines).toEqual([
			'exposed.example | None | 0 | 0 | 0 | 0 (-1) | 1 (-1) | 2 (-2) | 2030-06-08',
			'example.com | Critical (was High) | 3 (+1) | 2 (+1) | 3 | 0 | 0 | 0 | 2030-06-08',
			'clean.example | None | 0 | 0 | 0 | 0 | 0 | 0 | First report',
		]);
	});

	test('lists a domain that is on two watchlists once, and counts its flaws once', async () => {
		const { watchlists, records } = service.sandbox;
		watchlists.watch('domain', { domain: 'Example.com', watchlistid: watchlists.addGroup('Second').id });
		records.addMany('vulnerability', DOMAIN, 2, { severity: 'high' });
		const { lines, rows } = await posture();
		expect(lines).toEqual(['example.com | None | 0 | 0 | 0 | 0 | 2 | 2 | First report']);
		expect(rows).toHaveLength(1);
	});

	test('says that its vulnerabilities leave the CVEs out', async () => {
		service.sandbox.records.add('vulnerability', DOMAIN, { severity: 'critical' });
		service.sandbox.records.add('cve', DOMAIN, { base_severity: 'CRITICAL', score: 9.8 });
		const { lines, html } = await posture();
		expect(lines).toEqual(['example.com | None | 0 | 0 | 0 | 1 | 0 | 1 | First report']);
		expect(html).toMatch(/vulnerabilities count what scans found on .* hosts.* leave out the CVEs/);
	});

	test('shows a risk score as the service wrote it, and as text', async () => {
		let rows = [];
		async function riskWith(riskScore) {
			service.sandbox.faults.clear();
			service.sandbox.faults.inject({
				type: 'status',
				status: 200,
				path: /stats/,
				body: { domain: DOMAIN, riskScore },
			});
			const report = await posture(rows);
			rows = report.rows;
			return report.lines[0].split(' | ')[1];
		}
		expect(await riskWith('7.5')).toBe('7.5');
		expect(await riskWith('7.2')).toBe('7.2 (-0.3)');
		expect(await riskWith('<b>72/100')).toBe('&lt;b&gt;72/100 (was 7.2)');
	});

	test.each([/stats/, /vulnerabilities/])(
		'fails, and names the domain, if %s cannot be read',
		async (path) => {
			service.sandbox.faults.inject({ type: 'status', status: 400, path });
			expect((await posture()).error.message).toMatch(/ of example\.com: .*HTTP 400/);
		},
	);
});
