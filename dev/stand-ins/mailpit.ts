import { join } from 'node:path';
import { freePort, waitFor } from '../n8n';
import { temporaryFolder } from '../n8n/cleanup';
import { cacheFolder } from '../n8n/release';
import { findProgram, serve } from '../programs';

export interface Mail {
	to: string[];
	subject: string;
	text: string;
	html: string;
}

interface Message {
	To: Array<{ Address: string }>;
	Subject: string;
	Text: string;
	HTML: string;
}

/** A real SMTP server on loopback, which keeps what it is sent. */
export class Mailpit {
	/** The mails that were read, and after `close` all of them, for the secret search. */
	readonly received: Mail[] = [];
	readonly refusals: string[] = [];
	port = 0;
	private api = '';
	private readonly read = new Map<string, Mail>();
	private stop?: () => Promise<void>;

	get credential() {
		const data = { host: '127.0.0.1', port: this.port, secure: false, disableStartTls: true };
		return { type: 'smtp', data };
	}

	async start(): Promise<this> {
		const program = findProgram(['mailpit'], [join(cacheFolder(process.env), 'mailpit', 'bin')]);
		const cwd = temporaryFolder('mailpit');
		const web = `127.0.0.1:${await freePort()}`;
		this.port = await freePort();
		this.api = `http://${web}/api/v1`;
		const args = [
			...['--smtp', `127.0.0.1:${this.port}`, '--listen', web, '--database', join(cwd, 'mail.db')],
			...['--max', '0', '--enable-chaos', '--disable-version-check', '--smtp-disable-rdns'],
		];
		this.stop = await serve(program, args, /accessible via/, { cwd });
		await waitFor('Mailpit to listen', () => this.mails().catch(() => false));
		return this;
	}

	async close(): Promise<void> {
		await this.mails().finally(this.stop);
	}

	/** Oldest first. */
	async mails(): Promise<Mail[]> {
		const { messages } = await this.request<{ messages: Array<{ ID: string }> }>('/messages?limit=10000');
		const mails: Mail[] = [];
		for (const { ID } of messages.reverse()) mails.push(this.read.get(ID) ?? (await this.open(ID)));
		return mails;
	}

	/** From now on it refuses each mail as a server in trouble does. */
	goDown(): Promise<void> {
		return this.refuse(100);
	}

	recover(): Promise<void> {
		return this.refuse(0);
	}

	private async open(id: string): Promise<Mail> {
		const { To, Subject, Text, HTML } = await this.request<Message>(`/message/${id}`);
		const to = To.map(({ Address }) => Address);
		const mail = { to, subject: Subject, text: Text.replaceAll('\r\n', '\n'), html: HTML };
		this.read.set(id, mail);
		this.received.push(mail);
		return mail;
	}

	private async refuse(percent: number): Promise<void> {
		const body = JSON.stringify({ Sender: { ErrorCode: 451, Probability: percent } });
		await this.request('/chaos', { method: 'PUT', body });
	}

	private async request<Reply>(path: string, init?: RequestInit): Promise<Reply> {
		const response = await fetch(`${this.api}${path}`, init);
		if (!response.ok) throw new Error(`Mailpit answered ${path} with ${response.status}`);
		return (await response.json()) as Reply;
	}
}
