import { locator, useSandbox } from '../support/service';

const service = useSandbox();
const sync = async (values, parameters = {}, options = {}) =>
	await service.run(
		{
			resource: 'domain',
			operation: 'sync',
			watchlistId: locator('id', 'wl-1'),
			domain: '={{ $json.value }}',
			...parameters,
		},
		{ items: values.map((value) => (value === undefined ? {} : { value })), ...options },
	);
const report = ({ output }) => output.map(({ status, domain }) => `${status} ${domain ?? ''}`.trim());
const watched = () => service.sandbox.watchlists.entries('domain').map(({ domain }) => domain);
const writes = () => service.sent().filter(({ method }) => method !== 'GET');

test('adds what is missing, however it is typed, and a second run changes nothing', async () => {
	const typed = ['EXAMPLE.com.', '', null, 'https://new.example/x', 'new[.]example; bücher.example'];
	const first = await sync(typed);
	expect(report(first)).toEqual([
		'unchanged example.com',
		'added new.example',
		'added xn--bcher-kva.example',
	]);
	expect(first.items.map(({ pairedItem }) => pairedItem.item)).toEqual([0, 3, 4]);
	expect(writes().map(({ body }) => body)).toEqual(
		['new.example', 'xn--bcher-kva.example'].map((domain) => ({ domain, watchlistid: 'wl-1' })),
	);

	service.forgetRequests();
	const second = await sync(typed);
	expect(second.output).toEqual(first.output.map((line) => ({ ...line, status: 'unchanged' })));
	expect(writes()).toEqual([]);
});

test('removes only on request, and only from the chosen watchlist even if the service ignores the filter', async () => {
	service.sandbox.watchlists.watch('domain', { domain: 'other.example', watchlistid: 'wl-2' });
	service.sandbox.settings.beforeAnswer = (request) => delete request.query.watchlistid;
	expect(report(await sync(['example.com']))).toEqual(['unchanged example.com']);
	expect(report(await sync(['example.com'], { removeMissing: true }))).toEqual([
		'unchanged example.com',
		'removed example.org',
	]);
	expect(watched()).toEqual(['example.com', 'other.example']);
});

test('an entry whose watchlist the service does not give is never removed', async () => {
	service.sandbox.faults.inject({
		type: 'status',
		status: 200,
		method: 'GET',
		path: '/domain',
		body: { data: [{ id: 102, domain: 'example.org' }], paging: { hasMore: false } },
	});
	expect(report(await sync(['example.com'], { removeMissing: true }))).toEqual([
		'added example.com',
		'kept example.org',
	]);
});

test.each([
	[
		'an item is unreadable',
		['example.com', 'example org', 'new.example'],
		['unchanged example.com', 'refused', 'added new.example', 'kept example.org'],
		'row 2 could not be read',
	],
	[
		'no item has a value',
		[undefined, ' '],
		['kept example.com', 'kept example.org'],
		'no input item has a value',
	],
])('nothing is removed when %s', async (_, values, lines, reason) => {
	const result = await sync(values, { removeMissing: true });
	expect(report(result)).toEqual(lines);
	expect(result.output.at(-1).reason).toContain(reason);
	expect(watched()).toEqual(expect.arrayContaining(['example.com', 'example.org']));
});

test.each([
	[
		'without a watchlist',
		{ removeMissing: true, watchlistId: locator('list', '') },
		"'Watchlist' is empty [item 0]",
	],
	[
		'with a watchlist for each item',
		{ watchlistId: locator('id', '=wl-{{ $itemIndex + 1 }}') },
		"differs from the first item's [item 1]",
	],
	['with a switch that is not one', { dryRun: '={{ "maybe" }}' }, "'Dry Run' is neither true nor false"],
])('it is refused %s', async (_, parameters, message) => {
	const { error } = await sync(['a.example', 'b.example'], parameters);
	expect([error.message, writes()]).toEqual([expect.stringContaining(message), []]);
});

test.each([
	['an expression that fails', '={{ $json.value.trim() }}', { value: ['example.org'] }],
	['an error from an earlier node', '={{ $json.value }}', { error: 'The table timed out' }],
])('%s is no blank row, and stops the removing', async (_, domain, item) => {
	const parameters = {
		resource: 'domain',
		operation: 'sync',
		watchlistId: locator('id', 'wl-1'),
		removeMissing: true,
		domain,
	};
	const result = await service.run(parameters, { items: [{ value: 'example.com' }, item] });
	expect(report(result)).toEqual(['unchanged example.com', 'refused', 'kept example.org']);
});

test('"false" from an expression does not remove', async () => {
	expect(report(await sync(['example.com'], { removeMissing: '={{ "false" }}' }))).toEqual([
		'unchanged example.com',
	]);
});

test('a dry run reports and writes nothing', async () => {
	const result = await sync(['example.com', 'new.example'], { removeMissing: true, dryRun: true });
	expect(report(result)).toEqual(['unchanged example.com', 'added new.example', 'removed example.org']);
	expect([result.output[1].dryRun, writes()]).toEqual([true, []]);
});

test('a delete that falls short names the entry that stayed', async () => {
	service.sandbox.settings.beforeAnswer = ({ body }) => body?.ids?.pop();
	expect(report(await sync(['new.example'], { removeMissing: true }))).toEqual([
		'added new.example',
		'removed example.com',
		'refused example.org',
	]);
});

test('BINs come as numbers or text, and a card number is refused unsent', async () => {
	const { output } = await sync([411111, '4000-00', '4111111111111111'], {
		resource: 'bin',
		bin: '={{ $json.value }}',
		watchlistId: locator('name', 'Cards'),
	});
	expect(output.map(({ status, bin }) => [status, bin])).toEqual([
		['unchanged', '411111'],
		['added', '400000'],
		['refused', undefined],
	]);
	expect(JSON.stringify([output, service.sent()])).not.toContain('4111111111111111');
});

test('assets are told apart by vendor, product, version and domain', async () => {
	const asset = {
		resource: 'asset',
		vendor: 'example',
		product: 'GATEWAY',
		additionalFields: { version: '={{ $json.value }}' },
		removeMissing: true,
	};
	const lines = async (versions) =>
		(await sync(versions, asset)).output.map(({ status, version }) => `${status} ${version}`);
	expect(await lines([4.2, '5.0'])).toEqual(['unchanged 4.2', 'added 5.0']);
	expect(await lines(['5.0'])).toEqual(['unchanged 5.0', 'removed 4.2']);
});

const REMOVING = { removeMissing: true };
const failAdditions = (more = {}) =>
	service.sandbox.faults.inject({ type: 'status', status: 503, method: 'POST', path: '/domain', ...more });

test('it adds before it removes', async () => {
	await sync(['a.example', 'b.example'], REMOVING);
	expect(writes().map(({ path }) => path.split('/').at(-1))).toEqual(['domain', 'domain', 'delete']);
});

describe('at the quota', () => {
	const OLD = ['example.com', 'example.org'];
	const deletions = () => writes().filter(({ path }) => path.endsWith('/delete'));
	/** Once the Sync has made room. */
	const thenFail = (more) => {
		service.sandbox.settings.beforeAnswer = ({ path }) => path.endsWith('/delete') && failAdditions(more);
	};
	beforeEach(() => void (service.sandbox.settings.quotas.domain = 2));

	test('old entries make room where all new ones then fit', async () => {
		await sync(['a.example', 'b.example'], REMOVING);
		expect(watched()).toEqual(['a.example', 'b.example']);
	});

	test('also where the quota was lowered', async () => {
		service.sandbox.settings.quotas.domain = 1;
		await sync(['a.example'], REMOVING);
		expect(watched()).toEqual(['a.example']);
	});

	test('nothing goes where some would still not fit, and it stops asking', async () => {
		const result = await sync(['example.com', 'a.example', 'b.example'], REMOVING);
		expect(report(result)).toEqual([
			'unchanged example.com',
			'refused a.example',
			'refused b.example',
			'kept example.org',
		]);
		expect([result.output[2].reason, writes().length]).toEqual([expect.stringContaining('2 of 2 used'), 1]);
	});

	test('nothing goes where other watchlists fill it', async () => {
		for (const name of 'xyz')
			service.sandbox.watchlists.watch('domain', { domain: `${name}.example`, watchlistid: 'wl-2' });
		const result = await sync(['a.example'], REMOVING);
		expect([report(result), deletions()]).toEqual([
			['refused a.example', 'kept example.com', 'kept example.org'],
			[],
		]);
	});

	test('nothing goes where the service gives no figures', async () => {
		failAdditions({ status: 409, body: { error: 'quota_domains_reached' } });
		await sync(['a.example'], REMOVING);
		expect([watched(), deletions()]).toEqual([OLD, []]);
	});

	test('an entry that made room is put back if the addition fails all the same', async () => {
		thenFail({ status: 400, times: 1 });
		const result = await sync(['a.example'], REMOVING);
		expect(report(result)).toEqual(['refused a.example', 'kept example.com', 'kept example.org']);
		expect(
			service.sandbox.watchlists
				.entries('domain', 'wl-1')
				.map(({ domain }) => domain)
				.sort(),
		).toEqual(OLD);
	});

	test('an outage costs one entry at most, and the report says so', async () => {
		thenFail();
		const { output } = await sync(['a.example', 'b.example'], REMOVING, { onError: 'continueErrorOutput' });
		expect(watched()).toEqual(['example.org']);
		expect(output[2]).toMatchObject({
			status: 'removed',
			reason: expect.stringContaining('not be put back'),
		});
	});
});

describe('when the service fails the additions', () => {
	const five = [...'abcde'].map((name) => `${name}.example`);
	beforeEach(() => void failAdditions());
	afterEach(() => expect(watched()).toEqual(['example.com', 'example.org']));

	test('it keeps the old entries, says why and soon stops asking', async () => {
		const result = await sync(five, REMOVING, { onError: 'continueErrorOutput' });
		expect(report(result)).toEqual([
			...five.map((name) => `refused ${name}`),
			'kept example.com',
			'kept example.org',
		]);
		expect([result.output[5].reason, writes().length]).toEqual([
			expect.stringContaining('an addition was refused'),
			3,
		]);
	});

	test('it fails, and sums the report up', async () => {
		const { error } = await sync(five, REMOVING);
		expect(error.message).toMatch(/incomplete \(0 added, 0 unchanged, 0 removed, 2 kept, 5 refused\).*503/);
	});

	test('it gives the report beside the error, if it may continue', async () => {
		const { output, errorItems } = await sync(five, REMOVING, {
			onError: 'continueErrorOutput',
		});
		expect([output.length, errorItems.length]).toEqual([7, 1]);
	});
});

test('a row that says www.example.com leaves example.com watched', async () => {
	expect(report(await sync(['www.example.com'], REMOVING))).toEqual([
		'unchanged example.com',
		'removed example.org',
	]);
	expect(watched()).toContain('example.com');
});

test('Sync keeps a www. entry while a row spells it so, and no longer', async () => {
	service.sandbox.watchlists.watch('domain', { domain: 'www.a.example', watchlistid: 'wl-1' });
	const lines = async (typed) =>
		report(await sync([typed, 'example.com, example.org'], REMOVING)).filter((line) =>
			line.includes('a.example'),
		);
	expect(await lines('www.a.example')).toEqual(['added a.example', 'kept www.a.example']);
	expect(await lines('a.example')).toEqual(['unchanged a.example', 'removed www.a.example']);
});

describe('assets whose Version', () => {
	const syncAssets = async (version, items) => {
		const parameters = {
			resource: 'asset',
			vendor: 'Example',
			product: '={{ $json.product }}',
			additionalFields: { version },
			...REMOVING,
		};
		return (await sync([], parameters, { items })).output;
	};
	const statuses = (lines) => lines.map(({ status }) => status);

	test('expression finds no field are neither replaced nor removed', async () => {
		const lines = await syncAssets('={{ $json.Versoin }}', [{ product: 'Gateway', version: '4.2' }]);
		expect([statuses(lines), writes()]).toEqual([['refused', 'kept'], []]);
		expect(lines[0].reason).toContain("'Version' has no value in this item");
	});

	test('is missing only in some rows are synced', async () => {
		const items = [{ product: 'Gateway', version: '4.2' }, { product: 'Gateway' }, { product: 'Portal' }];
		expect(statuses(await syncAssets('={{ $json.version }}', items))).toEqual([
			'unchanged',
			'added',
			'added',
		]);
	});

	test('is a blank cell are other assets', async () => {
		expect(statuses(await syncAssets('={{ $json.version }}', [{ product: 'Gateway', version: '' }]))).toEqual(
			['added', 'removed'],
		);
	});
});

test.each([
	['plain items', (index) => ({ number: index }), 'Row 7'],
	['a sheet', (index) => ({ row_number: index + 2 }), 'Row 8'],
	['a data table', (index) => ({ id: index + 11, createdAt: 'then', updatedAt: 'now' }), 'Row 17'],
])('a bad seventh row of %s is one problem, under its own number', async (_, numbering, row) => {
	const domains = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `${name}.example`);
	const items = [...domains, 'not a domain'].map((domain, index) => ({ domain, ...numbering(index) }));
	const { output } = await service.run(
		{
			resource: 'domain',
			operation: 'sync',
			watchlistId: 'wl-1',
			domain: '={{ $json.domain }}',
			removeMissing: true,
		},
		{ items },
	);
	expect(output.filter(({ status }) => status === 'kept')).toHaveLength(2);
	expect(output.flatMap(({ problem }) => problem ?? [])).toEqual([
		expect.stringMatching(new RegExp(`^${row}: 'Domain' .*not a valid domain name`)),
	]);
	expect(JSON.stringify(output)).not.toMatch(/item \d/);
});

test('an empty source is one problem, and so is each refused addition', async () => {
	const problemsOf = async (domains) =>
		(await sync(domains, { removeMissing: true })).output.flatMap(({ problem }) => problem ?? []);
	expect(await problemsOf([' '])).toEqual([expect.stringContaining('no input item has a value')]);
	service.sandbox.faults.inject({ type: 'status', status: 400, method: 'POST' });
	expect(await problemsOf(['new.example'])).toEqual([expect.stringMatching(/^Row 1, new\.example: /)]);
});

test('an unreadable row is given by its number and its text', async () => {
	const items = [{ value: 'example.com' }, { value: 'example org' }, { value: 'a..example', row_number: 17 }];
	expect((await sync([], {}, { items })).output.slice(1)).toMatchObject([
		{ status: 'refused', row: 2, input: 'example org' },
		{ status: 'refused', row: 17, input: 'a..example' },
	]);
});

test.each(['4111 1111 1111 1112', '4111111111111111|12|27|123', '４１１１１１１１１１１１１１１１'])(
	'the text of the row %s is cut after six digits',
	async (value) => {
		const { output } = await sync([value], { resource: 'bin', bin: '={{ $json.value }}' });
		expect(output[0].input.replace(/\D/g, '')).toBe('411111');
	},
);

test('a keyword is one phrase, commas and all', async () => {
	service.sandbox.watchlists.watch('keyword', { keyword: 'Blue-Sky Bank', watchlistid: 'wl-2' });
	service.sandbox.watchlists.watch('keyword', { keyword: 'Old Brand', watchlistid: 'wl-2' });
	const parameters = {
		resource: 'keyword',
		keyword: '={{ $json.value }}',
		watchlistId: locator('name', 'Cards'),
		...REMOVING,
	};
	const { output } = await sync(['blue–sky\u00a0bank', 'Sky, Inc.', 'N/A'], parameters);
	expect(output.map(({ status, keyword }) => `${status} ${keyword}`)).toEqual([
		'unchanged blue–sky bank',
		'added Sky, Inc.',
		'removed Old Brand',
	]);
});

describe('executives', () => {
	const executives = () =>
		service.sandbox.watchlists
			.entries('executive', 'wl-2')
			.map(({ fullName, email }) => `${fullName} ${email}`);
	const syncExecutives = async (additionalFields, items) => {
		const parameters = {
			resource: 'executive',
			fullName: '={{ $json.name }}',
			additionalFields,
			watchlistId: locator('id', 'wl-2'),
			...REMOVING,
		};
		return (await sync([], parameters, { items })).output.map(({ status }) => status);
	};
	beforeEach(() => {
		service.sandbox.watchlists.watch('executive', {
			fullName: 'Test One',
			email: 'one@example.com',
			username: 'one',
			watchlistid: 'wl-2',
		});
	});

	test('keep the fields that the sheet does not have', async () => {
		expect(await syncExecutives({}, [{ name: 'test one' }])).toEqual(['unchanged']);
		expect(
			await syncExecutives({ email: '={{ $json.mail }}' }, [{ name: 'Test One', mail: 'One@example.com' }]),
		).toEqual(['unchanged']);
		expect(writes()).toEqual([]);
	});

	test('follow a changed address, and need none', async () => {
		const items = [
			{ name: 'Test One', mail: 'uno@example.com' },
			{ name: 'Test Two', mail: 'n/a' },
		];
		expect(await syncExecutives({ email: '={{ $json.mail }}' }, items)).toEqual([
			'added',
			'added',
			'removed',
		]);
		expect(executives()).toEqual(['Test One uno@example.com', 'Test Two null']);
	});

	test('are not removed for a row that has an address and no name', async () => {
		const items = [
			{ name: '', mail: 'one@example.com' },
			{ name: 'Test Two', mail: '' },
		];
		expect(await syncExecutives({ email: '={{ $json.mail }}' }, items)).toEqual(['refused', 'added', 'kept']);
	});
});
