import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { listenOnLoopback } from '../loopback';

export const SMTP_PASSWORD = 'smtp-password-91c4e7';

const refusal = (responseCode: number, message: string) =>
	Object.assign(new Error(message), { responseCode });

/** A mail server in this process, for tests that cannot wait for Mailpit. */
export class Smtp {
	/** Each as it was sent, with its long lines joined again. */
	readonly mails: Array<{ to: string[]; source: string }> = [];
	isDown = false;
	unknownRecipients: string[] = [];
	/** Its filter refuses a mail that matches this. */
	spam?: RegExp;
	port = 0;

	private readonly server = new SMTPServer({
		disabledCommands: ['STARTTLS'],
		allowInsecureAuth: true,
		disableReverseLookup: true,
		onConnect: (_session, done) => done(this.isDown ? refusal(421, 'Try later') : null),
		onAuth: ({ username, password }, _session, done) =>
			password === SMTP_PASSWORD ? done(null, { user: username }) : done(refusal(535, 'Wrong password')),
		onRcptTo: ({ address }, _session, done) =>
			done(this.unknownRecipients.includes(address) ? refusal(550, 'No such user') : null),
		onData: async (stream, { envelope }, done) => {
			const source = (await text(stream)).replace(/=\r\n|\r\n(?= )/g, '').replaceAll('=3D', '=');
			if (this.spam?.test(source)) return done(refusal(554, 'Spam'));
			this.mails.push({ to: envelope.rcptTo.map(({ address }) => address), source });
			done();
		},
	});

	get credential() {
		const data = { host: '127.0.0.1', port: this.port, secure: false, user: 'n8n', password: SMTP_PASSWORD };
		return { type: 'smtp', data };
	}

	get subjects(): string[] {
		return this.mails.map(({ source }) => /^Subject: (.*)/m.exec(source)?.[1] ?? '');
	}

	async start(): Promise<this> {
		this.port = await listenOnLoopback(this.server.server);
		return this;
	}

	async close(): Promise<void> {
		await new Promise<void>((resolve) => this.server.close(resolve));
	}
}
