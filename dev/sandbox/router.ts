import { Refusal, type ApiRequest, type Reply, type Route } from './http';
import { dataLeakRoutes } from './routes/data-leaks';
import { exposureRoutes } from './routes/exposure';
import { ransomwareRoutes } from './routes/ransomware';
import { watchlistRoutes } from './routes/watchlists';
import type { Service } from './service';
import type { Settings } from './settings';

const health: Route = { method: 'GET', path: '/health', answer: () => ({ status: 'ok' }) };

function checkAccess({ authorization }: ApiRequest, { acceptedKey, billingDenied }: Settings): void {
	if (authorization !== `Bearer ${acceptedKey}`) {
		throw new Refusal(401, 'Unauthorized', { message: 'The API key is missing, wrong or revoked' });
	}
	if (billingDenied) {
		throw new Refusal(403, 'Billing access denied', { reason: 'subscription_inactive', status: 'unpaid' });
	}
}

export function createRouter(service: Service): (request: ApiRequest) => Reply {
	const routes = [
		health,
		...watchlistRoutes(service),
		...dataLeakRoutes(service),
		...exposureRoutes(service),
		...ransomwareRoutes(service),
	];

	function answer(request: ApiRequest): unknown {
		if (request.path.startsWith('/api/v1/')) checkAccess(request, service.settings);
		const lastSlash = request.path.lastIndexOf('/');
		const paths = [request.path, `${request.path.slice(0, lastSlash)}/{id}`];
		const route = routes.find(({ method, path }) => method === request.method && paths.includes(path));
		if (!route) throw new Refusal(404, 'No such route');
		return route.answer(request, request.path.slice(lastSlash + 1));
	}

	return (request) => {
		try {
			return { status: 200, body: answer(request) };
		} catch (error) {
			if (error instanceof Refusal) return error.reply;
			throw error;
		}
	};
}
