// The same tests on a real PostgreSQL, since each query is written once for both databases.
process.env.CASES_DATABASE = 'postgres';
afterAll(() => {
	delete process.env.CASES_DATABASE;
});

describe.each(['./names.test', './delivery.test', './sources.test', './alerts.test'])(
	'%s on PostgreSQL',
	(file) => {
		jest.requireActual(file);
	},
);
