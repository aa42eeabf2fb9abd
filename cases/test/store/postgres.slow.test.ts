// The same tests on a real PostgreSQL, since each query is written once for both databases.
process.env.CASES_DATABASE = 'postgres';
afterAll(() => {
	delete process.env.CASES_DATABASE;
});

describe.each([
	'./record.test',
	'./exceptions.test',
	'../case-node.test',
	'../known-exploited.test',
	'../import/log.test',
	'../import/tickets.test',
	'../watch/ransomware.test',
	'../watch/retention.test',
])('%s on PostgreSQL', (file) => {
	jest.requireActual(file);
});
