import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { listenOnLoopback } from '../../../../dev/loopback';
import type { StandIn } from './server';

const MAX_LINE_LENGTH = 998;
const REPLIES: Record<string, string> = { DATA: '354 Go ahead', QUIT: '221 Bye' };

const decodeQuotedPrintable = (text: string) =>
	text.replaceAll('=\n', '').replace(/=([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));

export interface Mail {
	subject: string;
	body: string;
}

/** The rows of the HTML table in a mail. */
export const rowsOf = ({ body }: Mail) =>
	body
		.split('<tr')
		.slice(1)
		.map((row) => [...row.matchAll(/<t[dh](?: [^>]*)?>(.*?)<\/t[dh]>/g)].map(([, cell]) => cell).join(' | '));

/** An SMTP server that keeps each message, headers included. */
export class Mailbox implements StandIn {
	readonly received: string[] = [];
	readonly refusals: string[] = [];
	port = 0;
	private readonly server = createServer((socket) => this.converse(socket));

	get credential() {
		const data = { host: '127.0.0.1', port: this.port, secure: false, disableStartTls: true };
		return { nodeType: 'n8n-nodes-base.emailSend', type: 'smtp', data };
	}

	get mails(): Mail[] {
		return this.received.map((message) => {
			const end = message.indexOf('\n\n');
			const headers = message.slice(0, end).replace(/\n[ \t]+/g, ' ');
			return { subject: /^Subject: (.*)/m.exec(headers)?.[1] ?? '', body: message.slice(end + 2) };
		});
	}

	async start(): Promise<this> {
		this.port = await listenOnLoopback(this.server);
		return this;
	}

	async close(): Promise<void> {
		await once(this.server.close(), 'close');
	}

	private converse(socket: Socket): void {
		const say = (reply: string) => socket.write(`${reply}\r\n`);
		let message: string[] | undefined;
		const lines = createInterface({ input: socket, crlfDelay: Infinity });
		lines.on('error', () => socket.destroy());
		lines.on('line', (line) => {
			if (line.length > MAX_LINE_LENGTH) this.refusals.push(`A line has ${line.length} characters`);
			if (message && line !== '.') return void message.push(line);
			if (message) this.received.push(decodeQuotedPrintable(message.join('\n')));
			message = line === 'DATA' ? [] : undefined;
			say(REPLIES[line] ?? '250 OK');
		});
		say('220 mail.example');
	}
}
