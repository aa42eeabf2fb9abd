import { LIMITS } from '../../nodes/ThreatIntel/core/limits';
import { locator, useSandbox } from '../support/service';

const service = useSandbox({ empty: true, pageSize: 10, paging: 'totals' });

const LOGINS = { resource: 'dataLeak', operation: 'getCredentials', domain: 'example.com' };
const FINDINGS = { resource: 'finding', operation: 'getAll', events: ['credential'] };
const LISTS = [
	['/credentials', LOGINS],
	['/credentials', { ...LOGINS, output: 'group' }],
	['/credentials', FINDINGS],
	['/credentials', { ...FINDINGS, output: 'group' }],
	['/ports', { resource: 'exposure', operation: 'getPorts', domainId: locator('id', '101') }],
	['/keyword', { resource: 'keyword', operation: 'getAll' }],
];

beforeEach(() => {
	const { watchlists, records } = service.sandbox;
	watchlists.watch('domain', 'example.com');
	records.addMany('credential', 'example.com', 55, (index) => ({ email: `person${index}@example.com` }));
	records.addMany('port', 'example.com', 55);
	for (let index = 0; index < 55; index++) watchlists.watch('keyword', `word ${index}`);
});

const hintsOf = ({ resultData }) => resultData.runData.Node[0].hints ?? [];

describe.each(LISTS)('%s, read by %j', (path, parameters) => {
	const read = async (more = {}) => await service.run({ ...parameters, returnAll: true, ...more });

	describe('that announces 55 rows and ends after 30', () => {
		const CUT = expect.stringContaining('announced 55 records, but the list ended after 30');
		beforeEach(() => {
			for (const page of [4, 5, 6])
				service.sandbox.faults.inject({ type: 'status', status: 200, path, page, body: { data: [] } });
		});

		test('is an error', async () => {
			expect((await read()).error.message).toEqual(CUT);
		});
	});

	test('is refused past the limit on results', async () => {
		jest.replaceProperty(LIMITS, 'results', 54);
		const { error } = await read();
		expect([error.message, error.description]).toEqual([
			expect.stringMatching(/^There are more than 54 results/),
			expect.stringContaining("set a 'Limit'"),
		]);
		expect((await read({ returnAll: false, limit: 54 })).output).toHaveLength(54);
	});
});

test('an account with no BIN gets its findings, and a notice', async () => {
	const result = await service.run({ resource: 'finding', operation: 'getAll', returnAll: true });
	expect([result.error, result.output.length, hintsOf(result)]).toMatchObject([
		undefined,
		55,
		[{ type: 'info', message: expect.stringContaining("nothing to watch for the event 'Leaked Card'") }],
	]);
});
