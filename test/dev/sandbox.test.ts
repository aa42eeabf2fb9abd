import axios from 'axios';
import { seeded, startSandbox, type Fault, type Fields, type Sandbox } from '../../dev/sandbox';

const [domain] = seeded.domains;
const [bin] = seeded.bins;
const CREDENTIALS = `/dataleaks/credentials?domain=${domain}`;

let sandbox: Sandbox;
beforeEach(async () => {
	sandbox = await startSandbox();
});
afterEach(() => sandbox.close());

function call(method: string, path: string, data?: Fields) {
	return axios.request({
		method,
		url: `${sandbox.url}/api/v1${path}`,
		data,
		headers: { authorization: `Bearer ${sandbox.apiKey}` },
		validateStatus: null,
		maxRedirects: 0,
		proxy: false,
	});
}
const get = (path: string) => call('GET', path);

test('all 41 routes answer', async () => {
	await axios.get(`${sandbox.url}/health`, { proxy: false });
	const { data: group } = await call('POST', '/watchlists/create', { name: 'New' });
	await call('PUT', `/watchlists/${group.id}`, { name: 'Renamed' });
	await call('POST', '/watchlists/delete', { ids: [group.id] });
	const entries = {
		domain: { domain: 'new.example' },
		keyword: { keyword: 'new' },
		bin: { bin: '424242' },
		ransom: { group: 'new' },
		executive: { fullName: 'Test Officer' },
		assets: { vendor: 'Example', product: 'Mail' },
	};
	for (const [segment, fields] of Object.entries(entries)) {
		const { data: entry } = (await call('POST', `/watchlists/${segment}`, fields)).data;
		const id = entry.id ?? entry.assetid;
		await get(`/watchlists/${segment}`);
		await call('PUT', `/watchlists/${segment}/${id}`, fields);
		const deleted = await call('POST', `/watchlists/${segment}/delete`, { ids: [id] });
		expect(deleted.data).toEqual({ success: true, count: 1 });
	}
	const reads = [
		'/watchlists',
		'/watchlists/stats',
		...['credentials', 'documents', 'stats'].map((name) => `/dataleaks/${name}?domain=${domain}`),
		`/dataleaks/credentials/email?email=${seeded.executiveEmail}`,
		`/dataleaks/paymentcards/bins?bin=${bin}`,
		`/dataleaks/user?id=${sandbox.records.add('card', bin).userid}`,
		...['cves', 'hosts', 'ports', 'subdomains', 'vulnerabilities'].map(
			(name) => `/exposure/${name}?domainId=${sandbox.watchlists.domainId(domain)}`,
		),
	];
	await Promise.all(reads.map(get));

	expect(new Set(sandbox.requests.map(({ method, path }) => `${method} ${path}`)).size).toBe(41);
	expect(sandbox.requests.filter(({ status }) => status !== 200)).toEqual([]);
});

test('a revoked key gets 401 with a request ID', async () => {
	sandbox.settings.acceptedKey = 'another';
	expect(await get('/watchlists')).toMatchObject({ status: 401, headers: { 'x-request-id': 'req-1' } });
});

test('deleting a watchlist takes its entries out of scope', async () => {
	await call('POST', '/watchlists/delete', { ids: sandbox.watchlists.groups.map(({ id }) => id) });
	for (const path of [
		CREDENTIALS,
		`/dataleaks/credentials/email?email=${seeded.executiveEmail}`,
		`/dataleaks/paymentcards/bins?bin=${bin}`,
		`/exposure/hosts?domainId=${sandbox.watchlists.domainId(domain)}`,
	]) {
		expect((await get(path)).status).toBe(403);
	}
});

test('a full quota gets 409 with its figures, and denied billing 403', async () => {
	sandbox.settings.quotas.bin = 2;
	expect(await call('POST', '/watchlists/bin', { bin: '424242' })).toMatchObject({
		status: 409,
		data: { error: 'quota_bins_reached', used: 2, limit: 2 },
	});
	sandbox.settings.billingDenied = true;
	expect(await get('/watchlists')).toMatchObject({ status: 403, data: { status: 'unpaid' } });
});

test.each(['newestFirst', 'oldestFirst', 'shuffled'] as const)(
	'%s pages hold each record once',
	async (order) => {
		Object.assign(sandbox.settings, { order, pageSize: 5 });
		const pages = await Promise.all([1, 2, 3, 4].map((page) => get(`${CREDENTIALS}&page=${page}`)));
		const served = pages.flatMap(({ data }) => data.data);
		const added = sandbox.records.list('credential', domain);

		expect(pages.map(({ data }) => data.paging.hasMore)).toEqual([true, true, false, false]);
		expect(served.toSorted((a, b) => a.id - b.id)).toEqual(added);
		if (order !== 'shuffled') expect(served).toEqual(order === 'oldestFirst' ? added : added.toReversed());
	},
);

test("a domain's credential shows under its address until it is removed", async () => {
	const email = `test.user@${domain}`;
	const record = sandbox.records.add('credential', domain, { email });
	expect((await get(`/dataleaks/credentials/email?email=${email}`)).data.data).toEqual([record]);
	sandbox.records.remove(record);
	expect((await get(`/dataleaks/credentials/email?email=${email}`)).data.data).toEqual([]);
});

test.each<[Fault, number | 'broken', number]>([
	[{ type: 'status', status: 503 }, 503, 0],
	[{ type: 'redirect', location: '/health' }, 302, 0],
	[{ type: 'html' }, 200, 0],
	[{ type: 'reset' }, 'broken', 0],
	[{ type: 'resetAfterWrite' }, 'broken', 1],
	[{ type: 'cutOff' }, 'broken', 1],
])('the fault %j spoils one request', async (fault, outcome, writes) => {
	sandbox.faults.inject({ ...fault, path: '/create', times: 1 });
	const create = () =>
		call('POST', '/watchlists/create', { name: 'New' }).then(
			({ status }) => status,
			() => 'broken',
		);
	expect(await create()).toBe(outcome);
	expect(sandbox.watchlists.groups.filter(({ name }) => name === 'New')).toHaveLength(writes);
	expect(await create()).toBe(200);
});

test('requests over the rate limit get 429', async () => {
	sandbox.settings.requestsPerSecond = 2;
	const replies = await Promise.all([1, 2, 3].map(() => get('/watchlists')));
	expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 429]);
});

test('it listens on loopback, or on the address that it is given and no other', async () => {
	expect(sandbox.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
	const other = await startSandbox({ host: '127.0.0.2' });
	const health = (url) => axios.get(`${url}/health`, { proxy: false });
	try {
		expect(other.url).toMatch(/^http:\/\/127\.0\.0\.2:/);
		expect((await health(other.url)).data).toEqual({ status: 'ok' });
		await expect(health(other.url.replace('.2:', '.3:'))).rejects.toThrow('ECONNREFUSED');
	} finally {
		await other.close();
	}
});
