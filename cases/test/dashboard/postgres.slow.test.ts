// The same tests on a real PostgreSQL, since each query is written once for both databases.
process.env.CASES_DATABASE = 'postgres';
afterAll(() => {
	delete process.env.CASES_DATABASE;
});

describe.each(['./access.test', './lists.test', './decisions.test', './report.test', './exports.test'])(
	'%s on PostgreSQL',
	(file) => {
		jest.requireActual(file);
	},
);
