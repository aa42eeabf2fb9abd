import type { Refusal, Reply } from '../sandbox/http';
import { demand, demandLengths, HttpStandIn, type Received } from './server';

export const SLACK_CHANNEL = 'C0EXAMPLE1';
export const SLACK_TOKEN = 'slack-token';

/** Slack allows one message a second in a channel, and short bursts. */
const BURST = 2;

export class Slack extends HttpStandIn {
	readonly hosts = ['slack.com'];
	readonly messages: string[] = [];
	private readonly postedAt: number[] = [];

	/** Slack answers 200 to what it refuses, but for a rate limit. */
	protected override refuse({ message, reply }: Refusal): Reply {
		return { status: reply.status === 429 ? 429 : 200, body: { ok: false, error: message } };
	}

	protected answer({ method, path, headers, body }: Received): Reply {
		demand(`${method} ${path}` === 'POST /api/chat.postMessage', 'unknown_method', 404);
		demand(headers.authorization === `Bearer ${SLACK_TOKEN}`, 'invalid_auth');
		const message = JSON.parse(body) as { channel: string; text: string };
		demand(message.channel === SLACK_CHANNEL, 'channel_not_found');
		demand(message.text, 'no_text');
		demandLengths(message, { text: 4000 });
		demand(!/[<>]|&(?!amp;|lt;|gt;)/.test(message.text), 'A control character is not escaped');
		demand(Date.now() - (this.postedAt.at(-BURST) ?? 0) >= 1000, 'ratelimited', 429);
		this.postedAt.push(Date.now());
		this.messages.push(message.text);
		return { status: 200, body: { ok: true } };
	}
}
