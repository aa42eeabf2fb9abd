import { inVirtualTime } from '../../dev/virtual';

/** Plays a story against 25 vulnerabilities of one domain, 10 a page. */
function withList(settings, story) {
	return inVirtualTime(
		{ empty: true, pageSize: 10, order: 'oldestFirst', ...settings },
		async ({ sandbox, clock }) => {
			const { id } = sandbox.watchlists.watch('domain', 'example.com');
			sandbox.records.addMany('vulnerability', 'example.com', 25);
			const read = async (page = 1) => {
				const { status, headers, body } = await sandbox.respond({
					method: 'GET',
					path: '/api/v1/exposure/vulnerabilities',
					query: { domainId: String(id), page: String(page) },
					authorization: `Bearer ${sandbox.apiKey}`,
				}).outcome;
				const { vulnerabilities: rows, pagination } = JSON.parse(body);
				return { status, retryAfter: headers['retry-after'], rows, total: pagination?.totalRecords };
			};
			await story(read, sandbox, clock);
		},
	);
}

test.each([
	['sliding', true, '50'],
	['fixed', true, '10'],
	['sliding', false, undefined],
])('a %s minute, where sending Retry-After is %s, asks for %s s', (rateWindow, sendsRetryAfter, retryAfter) =>
	withList({ requestsPerMinute: 2, rateWindow, sendsRetryAfter }, async (read, _, clock) => {
		await clock.sleep(40_000);
		expect([await read(), await read()]).toMatchObject([{ status: 200 }, { status: 200 }]);
		await clock.sleep(10_000);
		expect(await read()).toMatchObject({ status: 429, retryAfter });
		await clock.sleep(Number(retryAfter ?? 50) * 1000);
		expect((await read()).status).toBe(200);
	}),
);

test('deep pages are refused, and a total is clamped', () =>
	withList({ deepestRecord: 20, clampTotalAt: 20 }, async (read) => {
		expect([await read(2), await read(3)]).toMatchObject([{ status: 200, total: 20 }, { status: 400 }]);
	}));

test('an unstable order differs from one request to the next', () =>
	withList({ order: 'unstable' }, async (read) => {
		const pages = [await read(), await read(), await read(3)].map(({ rows }) => rows.map(({ id }) => id));
		expect(pages.map((ids) => new Set(ids).size)).toEqual([10, 10, 5]);
		expect(pages[0]).not.toEqual(pages[1]);
	}));

test('renumbering changes the row IDs and nothing else', () =>
	withList({}, async (read, { records }) => {
		const { rows } = await read();
		records.renumber('vulnerability', 'example.com');
		expect((await read()).rows).toEqual(rows.map((row) => ({ ...row, id: row.id + 25 })));
	}));

test('IDs can restart for each domain', () =>
	withList({ idsRestartPerTarget: true }, async (_, { records }) => {
		expect(['example.org', 'example.com'].map((domain) => records.add('vulnerability', domain).id)).toEqual([
			1, 26,
		]);
	}));
