import type { RecordKind } from '../generators';
import { Refusal, requiredQuery, type ApiRequest, type Fields, type Route } from '../http';
import type { Service } from '../service';
import { inShape } from '../shapes';
import { sameText } from '../watchlists';
import { recordListRoute, type Selection } from './record-lists';

const ROOT = '/api/v1/dataleaks';
const RISK_LEVELS = ['Critical', 'High', 'Medium', 'Low', 'None'];
const VICTIM_TYPES = ['executive', 'employee', 'customer'];

function watchedTarget({ watchlists }: Service, request: ApiRequest, field: 'domain' | 'bin'): string {
	const target = requiredQuery(request, field);
	if (!watchlists.isWatched(field, field, target)) {
		throw new Refusal(403, `This ${field} is outside your watchlists`);
	}
	return target;
}

function credentialsOfEmail({ watchlists, records }: Service, request: ApiRequest): Selection {
	const email = requiredQuery(request, 'email');
	const domain = email.split('@')[1];
	if (!domain) throw new Refusal(400, 'email must be an email address');
	if (
		!watchlists.isWatched('domain', 'domain', domain) &&
		!watchlists.isWatched('executive', 'email', email)
	) {
		throw new Refusal(403, 'This email is outside your watchlists');
	}
	return { key: email, load: () => records.credentialsOf(email) };
}

function statistics({ records }: Service, domain: string): Fields {
	const credentials = records.list('credential', domain);
	const count = (field: string, value: string) =>
		credentials.filter((credential) => sameText(credential[field], value)).length;
	return {
		domain,
		credentialsCount: credentials.length,
		victimsCount: new Set(credentials.map(({ email }) => email)).size,
		documentsCount: records.stored('document', domain).length,
		victimTypes: Object.fromEntries(
			VICTIM_TYPES.map((type) => [`count${type}`, String(count('victim_type', type))]),
		),
		riskScore: RISK_LEVELS.find((level) => count('severity', level) > 0) ?? 'None',
		credentialRiskBreakdown: {
			Total: credentials.length,
			...Object.fromEntries(RISK_LEVELS.map((level) => [level, count('severity', level)])),
		},
		generatedAt: new Date().toISOString(),
	};
}

/** A user is the `userid` of leaked cards or credentials, and comes with those records. */
function user({ records }: Service, id: string): Fields {
	const ownedOf = (kind: RecordKind) =>
		records
			.storedForAllTargets(kind)
			.map(({ fields }) => fields)
			.filter(({ userid }) => userid === id);
	const cards = ownedOf('card');
	const credentials = ownedOf('credential');
	if (cards.length + credentials.length === 0) throw new Refusal(404, 'No such user');
	return { id, cards, credentials };
}

export function dataLeakRoutes(service: Service): Route[] {
	const list = (path: string, name: string, select: (request: ApiRequest) => Selection) =>
		recordListRoute(service, `${ROOT}/${path}`, { name, envelope: 'data', paging: 'hasMore' }, select);
	const ofTarget = (kind: RecordKind, field: 'domain' | 'bin') => (request: ApiRequest) => {
		const target = watchedTarget(service, request, field);
		return { key: target, load: () => service.records.stored(kind, target) };
	};
	const shaped = (selection: Selection): Selection => ({
		...selection,
		serve: (record) => inShape(service.settings.credentialShape, record),
	});
	return [
		list('credentials', 'credentials', (request) => shaped(ofTarget('credential', 'domain')(request))),
		list('credentials/email', 'credentials', (request) => shaped(credentialsOfEmail(service, request))),
		list('documents', 'documents', ofTarget('document', 'domain')),
		list('paymentcards/bins', 'cards', ofTarget('card', 'bin')),
		{
			method: 'GET',
			path: `${ROOT}/stats`,
			answer: (request) => statistics(service, watchedTarget(service, request, 'domain')),
		},
		{
			method: 'GET',
			path: `${ROOT}/user`,
			answer: (request) => ({ data: user(service, requiredQuery(request, 'id')) }),
		},
	];
}
