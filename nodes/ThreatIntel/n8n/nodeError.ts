import { NodeApiError, NodeOperationError, type Failure, type INode } from 'n8n-workflow';
import type { Fault } from '../core/fault';

/** n8n's durable scheduler pauses a node whose error names a lasting cause, so only a dead key gets one. */
function failureOf({ code, details: { retryAfterMs } }: Fault): Failure | undefined {
	if (code === 'rateLimited') return { cause: 'rate-limited', retryAfterMs };
	if (code === 'unavailable') return { cause: 'temporarily-unavailable', retryAfterMs };
	return code === 'key' ? { cause: 'credential-invalid' } : undefined;
}

export function toNodeError(
	node: INode,
	fault: Fault,
	itemIndex?: number,
): NodeApiError | NodeOperationError {
	const { message, cure: description, details } = fault;
	const options = { message, description, itemIndex, failure: failureOf(fault) };
	return details.status === undefined
		? new NodeOperationError(node, message, options)
		: new NodeApiError(node, { message }, { ...options, httpCode: String(details.status) });
}
