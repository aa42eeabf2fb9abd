import { ROUTES } from '../api/datasets';
import { holdsArray, toPage, toResource } from '../api/envelope';
import { parseWatchedDomain } from '../core/input';
import { countOf, isRecord, type JsonRecord } from '../core/json';
import { maskVictim } from '../records/mask';
import { OPTIONS, readFinisher, REVEAL_SECRETS, revealsSecrets } from '../n8n/output';
import type { Resource } from './operation';
import { recordsOperation } from './records';
import { optionsOfRead, requestOne, withAdditions } from './requests';
import { requiredField, VALUES } from './values';

const { domain, userId } = VALUES;

/** The service sends these counts as text, which an If node would compare as text. */
function withNumericVictimTypes(stats: JsonRecord): JsonRecord {
	if (!isRecord(stats.victimTypes)) return stats;
	const counts = Object.entries(stats.victimTypes).map(([type, count]) => [type, countOf(count) ?? count]);
	return { ...stats, victimTypes: Object.fromEntries(counts) };
}

export const dataLeak: Resource = {
	choice: { name: 'Data Leak', description: 'Leaked credentials, documents and payment cards' },
	defaultOperation: 'getCredentials',
	operations: {
		getCards: recordsOperation('getCards', {
			name: 'Get Cards',
			action: 'Get leaked cards',
			description: 'List the leaked payment cards of a watched BIN, with their numbers masked',
		}),
		getCredentials: recordsOperation('getCredentials', {
			name: 'Get Credentials',
			action: 'Get leaked credentials by domain',
			description: 'List the leaked logins of a watched domain, with their passwords masked',
		}),
		getCredentialsByEmail: recordsOperation('getCredentialsByEmail', {
			name: 'Get Credentials by Email',
			action: 'Get leaked credentials by email',
			description: 'List the leaked logins of one email address, with their passwords masked',
		}),
		getDocuments: recordsOperation('getDocuments', {
			name: 'Get Documents',
			action: 'Get leaked documents',
			description: 'List the leaked documents of a watched domain',
		}),
		getStats: {
			choice: {
				name: 'Get Statistics',
				action: 'Get leak statistics',
				description:
					"Count a watched domain's leaked credentials, documents and victims, and get its risk score",
			},
			fields: [requiredField(domain), optionsOfRead()],
			async run(parameters, run) {
				const query = { domain: parameters.required(domain.field, parseWatchedDomain) };
				return [
					withNumericVictimTypes(
						await requestOne(parameters, run, { method: 'GET', path: ROUTES.leakStats, query }),
					),
				];
			},
		},
		getUser: {
			choice: {
				name: 'Get User',
				action: 'Get a leak victim',
				description: 'Get what is known about the victim that a leaked record names, with secrets masked',
			},
			fields: [requiredField(userId), optionsOfRead(REVEAL_SECRETS)],
			async run(parameters, { client, overrides }) {
				const query = { id: parameters.required(userId.field, userId.parse) };
				const options = parameters.within(OPTIONS);
				const finish = readFinisher(options);
				const reply = await client.request(
					withAdditions(parameters, { method: 'GET', path: ROUTES.leakUser, query }),
				);
				// The contract shows no shape, and a victim's record may hold records of every other kind.
				const users = holdsArray(reply) ? toPage(reply, 'data', 1).records : [toResource(reply)];
				return users.map((user) => finish(revealsSecrets(options) ? user : maskVictim(user, overrides)));
			},
		},
	},
};
