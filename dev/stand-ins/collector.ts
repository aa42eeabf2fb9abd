import type { Reply } from '../sandbox/http';
import { demand, HttpStandIn, type Received } from './server';

export const COLLECTOR_AUTHORIZATION = 'Splunk collector-token';

const MAX_BODY_BYTES = 1_000_000;

interface OcsfEvent {
	time: number;
	metadata: { version: string };
	finding_info: { uid: string; types: string[]; first_seen_time?: number };
}

/** Splunk's HTTP Event Collector. */
export class Collector extends HttpStandIn {
	readonly batches: OcsfEvent[][] = [];

	get events(): OcsfEvent[] {
		return this.batches.flat();
	}

	protected answer({ method, path, headers, body }: Received): Reply {
		demand(`${method} ${path}` === 'POST /services/collector/event', 'No such route', 404);
		demand(headers.authorization === COLLECTOR_AUTHORIZATION, 'Invalid token', 403);
		demand(Buffer.byteLength(body) <= MAX_BODY_BYTES, 'The body is too large', 413);
		const entries = body.split('\n').map((line) => JSON.parse(line) as { time: number; event?: OcsfEvent });
		this.batches.push(
			entries.map(({ time, event }) => {
				demand(event, 'The event field is required');
				demand(time === event.time / 1000, 'time is in seconds');
				return event;
			}),
		);
		return { status: 200, body: { text: 'Success', code: 0 } };
	}
}
