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
	const read = async (typeVersion, more = {}) =>
		await service.run({ ...parameters, returnAll: true, ...more }, { typeVersion });

	describe('that announces 55 rows and ends after 30', () => {
		const CUT = expect.stringContaining('announced 55 records, but the list ended after 30');
		beforeEach(() => {
			for (const page of [4, 5, 6])
				service.sandbox.faults.inject({ type: 'status', status: 200, path, page, body: { data: [] } });
		});

		test.each([2, 2.1])('is an error in version %s', async (typeVersion) => {
			expect((await read(typeVersion)).error.message).toEqual(CUT);
		});

		test('is a warning in version 1', async () => {
			const result = await read(1);
			expect([result.output.length, hintsOf(result)]).toMatchObject([
				30,
				[{ type: 'warning', message: CUT }],
			]);
		});
	});

	test('is refused past the limit on results, from version 2.1 on', async () => {
		jest.replaceProperty(LIMITS, 'results', 54);
		const { error } = await read(2.1);
		expect([error.message, error.description]).toEqual([
			expect.stringMatching(/^There are more than 54 results/),
			expect.stringContaining("set a 'Limit'"),
		]);
		expect((await read(2.1, { returnAll: false, limit: 54 })).output).toHaveLength(54);
		expect((await read(2)).output).toHaveLength(55);
	});
});

test.each([1, 2, 2.1])(
	'an account with no BIN gets its findings in version %s, and a notice',
	async (typeVersion) => {
		const result = await service.run(
			{ resource: 'finding', operation: 'getAll', returnAll: true },
			{ typeVersion },
		);
		expect([result.error, result.output.length, hintsOf(result)]).toMatchObject([
			undefined,
			55,
			[{ type: 'info', message: expect.stringContaining("nothing to watch for the event 'Leaked Card'") }],
		]);
	},
);
