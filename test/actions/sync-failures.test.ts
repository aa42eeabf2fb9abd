import fc from 'fast-check';
import { locator, useSandbox } from '../support/service';

const service = useSandbox({ empty: true });

const NAMES = [...'abcdefg'].map((name) => `${name}.example`);
const SPELLINGS = [(name) => name, (name) => `${name.toUpperCase()}.`, (name) => `https://www.${name}/login`];
const FAULTS = [
	...[400, 401, 500, 503].map((status) => ({ type: 'status', status })),
	...['reset', 'resetAfterWrite', 'cutOff', 'html'].map((type) => ({ type })),
];

const histories = fc.record({
	before: fc.subarray(NAMES),
	after: fc.shuffledSubarray(NAMES, { minLength: 1 }),
	spell: fc.constantFrom(...SPELLINGS),
	spareQuota: fc.constantFrom(-1, 0, 1, 50),
	writesBeforeFault: fc.nat(5),
	fault: fc.constantFrom(...FAULTS),
	times: fc.constantFrom(1, 2, Infinity),
});

test('no failure part-way through a Sync leaves out an entry that the old and the new list both hold', async () => {
	const { watchlists, faults, settings, requests } = service.sandbox;
	const { id } = watchlists.addGroup('Synced');
	const watched = () => watchlists.entries('domain').map(({ domain }) => domain);
	let broken = 0;

	const property = fc.asyncProperty(histories, async (history) => {
		const { before, after, spell, spareQuota, writesBeforeFault, fault, times } = history;
		for (const name of watched()) watchlists.unwatch('domain', name);
		for (const domain of before) watchlists.watch('domain', { domain, watchlistid: id });
		settings.quotas.domain = before.length + spareQuota;
		faults.clear();
		service.forgetRequests();

		const snapshots = [];
		const breakWrites = () => faults.inject({ ...fault, method: 'POST', times });
		let writes = 0;
		if (writesBeforeFault === 0) breakWrites();
		settings.beforeAnswer = ({ method }) => {
			snapshots.push(watched());
			if (method === 'POST' && ++writes === writesBeforeFault) breakWrites();
		};
		const { output } = await service.run(
			{
				resource: 'domain',
				operation: 'sync',
				watchlistId: locator('id', id),
				domain: '={{ $json.value }}',
				removeMissing: true,
			},
			{ items: after.map((name) => ({ value: spell(name) })), onError: 'continueRegularOutput' },
		);

		// At every moment, since n8n may be stopped at any.
		const inBoth = before.filter((name) => after.includes(name));
		for (const snapshot of [...snapshots, watched()])
			expect(snapshot).toEqual(expect.arrayContaining(inBoth));

		const reported = (...statuses) =>
			output.filter(({ status }) => statuses.includes(status)).map(({ domain }) => domain);
		expect(watched()).toEqual(expect.arrayContaining(reported('added', 'unchanged', 'kept')));
		expect(reported('removed').sort()).toEqual(before.filter((name) => !watched().includes(name)));
		const hasFailedAddition = output.some(({ status, row }) => status === 'refused' && row !== null);
		if (hasFailedAddition) broken++;
		if (hasFailedAddition && !requests.some(({ status }) => status === 409))
			expect(watched()).toEqual(expect.arrayContaining(before));
	});
	await fc.assert(property, { seed: 1, numRuns: 150 });
	expect(broken).toBeGreaterThan(30);
}, 120_000);
