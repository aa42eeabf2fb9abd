import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { NodeOperationError, type IHookFunctions, type IWebhookFunctions } from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { CASES_CREDENTIAL, readTenantAccess } from '../database/credential';
import { openStore } from '../database/open';
import { readAddresses, requireSignInForm } from './addresses';
import { serve, type Dashboard, type PageRequest } from './serve';
import { readSettings } from './settings';

const FORM_TYPE = 'application/x-www-form-urlencoded';

/** Fails publishing for a bad setting. It leaves the database alone: if that is down as n8n starts, it may come back. */
export async function checkSetup(context: IHookFunctions): Promise<void> {
	const failure = await attempt(async () => {
		readSettings((name) => context.getNodeParameter(name, ''));
		requireSignInForm(context);
		readTenantAccess(await context.getCredentials(CASES_CREDENTIAL));
	});
	// The editor shows only the message of an error in publishing.
	if (failure instanceof Fault) throw new NodeOperationError(context.getNode(), failure.withCure);
}

function requestOf(context: IWebhookFunctions): PageRequest {
	const { method, originalUrl, headers, rawBody } = context.getRequestObject();
	const isForm = headers['content-type']?.startsWith(FORM_TYPE);
	return {
		method,
		search: /\?.*/s.exec(originalUrl)?.[0] ?? '',
		headers,
		body: (isForm && rawBody?.toString()) || '',
	};
}

/** The settings are read for every request, so a person who is taken off a list is out at once. */
const dashboardOf = (context: IWebhookFunctions): Dashboard => ({
	...readAddresses(context, context.evaluateExpression('{{ $execution.resumeFormUrl }}')),
	settings: readSettings((name) => context.getNodeParameter(name, '')),
	zone: context.getTimezone(),
	openStore: async () => await openStore(context),
	logFault: (fault) => context.logger.error(`Threat Intel Dashboard: ${fault.withCure}`),
});

/** Writes the reply itself, so that a page costs no execution. */
export async function answerRequest(context: IWebhookFunctions): Promise<void> {
	const dashboard = dashboardOf(context);
	const { status, headers, body } = await serve(dashboard, requestOf(context));
	const response = context.getResponseObject();
	// n8n lets every origin read a webhook's reply.
	response.removeHeader('access-control-allow-origin');
	response.status(status).setHeaders(new Map(Object.entries(headers)));
	if (typeof body === 'string') {
		response.end(body);
		return;
	}
	// A download that fails halfway is cut off, so that the browser does not take it for whole.
	const failure = await attempt(
		async () => await pipeline(Readable.from(body, { objectMode: false }), response),
	);
	if (failure instanceof Fault) dashboard.logFault(failure);
}
