import { CONTAIN_OPERATIONS } from '../../nodes/ThreatIntel/actions/case/contain';
import { Parameters } from '../../nodes/ThreatIntel/n8n/reader';
import { leak } from './leaks';
import { Tables } from './tables';

const SETTINGS = {
	baseDn: 'OU=Staff,DC=corp,DC=test',
	oktaUrl: 'example.okta.com',
	graphUrl: 'https://graph.microsoft.com',
	approvers: 'approver@example.com',
	sender: 'n8n@example.com',
	dryRun: false,
	minPriority: 'P2',
	hoursToAnswer: 24,
	automaticPerHour: 0,
	formPath: 'contain',
};

const USER = {
	dn: 'CN=jdoe,OU=Staff,DC=corp,DC=test',
	objectGUID: '1',
	sAMAccountName: 'j-doe',
	mail: 'JDoe@example.com',
	proxyAddresses: ['SMTP:jdoe@example.com', "smtp:o'doe@example.com"],
	userAccountControl: '512',
	primaryGroupID: '513',
	pwdLastSet: '0',
	adminCount: [],
	servicePrincipalName: [],
};

/** Runs an operation on one leak, with these nodes for its directory, and gives the mail. */
function mailOf(operation, nodes, settings = {}) {
	const [tables, mails] = [new Tables(), []];
	tables.nodes = { 'Send mail': (mail) => ({ messageId: mails.push(mail) }), ...nodes };
	tables.append(leak('jdoe'));
	const context = {
		getNodeParameter: (name) => ({ ...SETTINGS, ...settings })[name],
		getInputData: () => [],
		getNode: () => ({ typeVersion: 2.1, parameters: {} }),
		getTimezone: () => 'UTC',
	};
	const run = { log: tables.log(), input: [], isTest: false, n8nUrl: 'https://n8n.example.com/' };
	tables.run(CONTAIN_OPERATIONS[operation].start(Parameters.ofItem(context, 0), run));
	return `${mails[0].subject}\n${mails[0].text}`;
}

const inLdap = (settings, user = {}, groups = () => []) =>
	mailOf(
		'containInActiveDirectory',
		{ 'Find account': () => ({ ...USER, ...user }), 'Find admin groups': groups },
		settings,
	);

describe('settings', () => {
	test.each([
		'J-Doe',
		'a; CORP\\j-doe ,',
		'"J Doe" <JDoe@Example.com>',
		'a\r\n• j‑doe\r\n',
		'“o’doe@example.com”',
		'\u200bjdoe@example.com.',
		'mailto:jdoe@example.com',
		['a', 'j-doe'],
	])('%j protects the account', (protectedAccounts) => {
		expect(inLdap({ protectedAccounts })).toMatch(/^\[protected]/);
	});

	test('a second directory of a kind goes by its own name', () => {
		expect(inLdap({ directoryName: ' Lab ' })).toMatch(/^Approve containment of j-doe in Lab\n/);
	});

	test('a like name does not', () => {
		expect(inLdap({ protectedAccounts: 'doe, j-doe2, jdoe@example.org' })).toMatch(
			/^Approve.*https:\/\/n8n.example.com\/form\/contain\?request=/s,
		);
	});

	test.each([
		[{ baseDn: 'corp.test' }, "'Base DN' is not a distinguished name"],
		[{ approvers: ' ' }, "'Approvers' is empty"],
		[
			{ approvers: 'a@example.com, security' },
			"'Approvers' has an entry (number 2) that is not a valid email",
		],
		[{ dryRun: 'maybe' }, "'Dry Run' is neither true nor false"],
		[{ windowsDomain: 'CORP\\jdoe' }, "'Windows Domain' is not one short name"],
		[{ hoursToAnswer: 0 }, "'Hours to Answer' is not a valid number"],
	])('%j fails with its name', (settings, message) => expect(() => inLdap(settings)).toThrow(message));
});

describe('Active Directory', () => {
	test.each([{ adminCount: '1' }, { primaryGroupID: '512' }, { servicePrincipalName: ['a/b', 'c/d'] }])(
		'%j makes an admin',
		(user) => expect(inLdap({}, user)).toMatch(/^\[protected]/),
	);

	test('admin groups are sought in the whole domain', () => {
		const groups = ({ base }) => (base === 'DC=corp,DC=test' ? { dn: 'CN=Domain Admins' } : []);
		expect(inLdap({}, {}, groups)).toMatch(/^\[protected]/);
	});

	test.each([() => ({ error: 'Busy' }), (input) => input])(
		'a failed search is never "no admin group"',
		(groups) => {
			expect(() => inLdap({}, {}, groups)).toThrow(/^Active Directory: (Busy|The LDAP node failed)/);
		},
	);
});

describe('cloud directories', () => {
	const reply = (body, statusCode = 200) => ({ statusCode, data: JSON.stringify(body) });

	function inEntra(changes, roles = reply({ value: [] })) {
		const user = { id: '1', userPrincipalName: 'jdoe@example.com', accountEnabled: true, ...changes };
		const answer = ({ url }) =>
			url.includes('Role') ? roles : reply(url.includes('$filter') ? { value: [user] } : user);
		return mailOf('containInEntraId', { 'Call directory': answer });
	}

	test('a guest is left to a person', () => {
		expect(inEntra({ userType: 'Guest' })).toMatch(/^\[needs a person].*their own organisation/s);
	});

	test.each([
		[{ statusCode: 200, data: '<html>Sign in to the proxy</html>' }, "The reply is not the directory's"],
		[reply({}), "The reply is not the directory's"],
		[reply({ error: { message: 'Insufficient privileges' } }, 403), 'HTTP 403: Insufficient privileges'],
		[{ statusCode: 302, data: '' }, 'HTTP 302'],
		[{ error: { message: 'socket hang up' } }, 'socket hang up'],
	])('%j is never "no admin role"', (roles, reason) => {
		expect(() => inEntra({}, roles)).toThrow(`Entra ID: ${reason}`);
	});

	test.each([401, 404])(
		'an Okta search that ends in %i is an outage, and not "no such account"',
		(status) => {
			const answer = () => reply({ errorSummary: 'No' }, status);
			expect(() => mailOf('containInOkta', { 'Call directory': answer })).toThrow(`Okta: HTTP ${status}: No`);
		},
	);
});
