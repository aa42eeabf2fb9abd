import type { ICredentialDataDecryptedObject } from 'n8n-workflow';
import { createTransport } from 'nodemailer';
import { Fault, toFault } from '../../../nodes/ThreatIntel/core/fault';
import { textOf } from '../../../nodes/ThreatIntel/core/json';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';

const TIMEOUT_MS = 15_000;
const MAX_REASON_LENGTH = 300;

export interface Mail {
	from: string;
	to: string[];
	subject: string;
	text: string;
}

/** Both throw the fault `rejected` if the server refuses a mail for what it says, and otherwise `unavailable`. */
export interface Mailer {
	verify(): Promise<void>;
	/** Gives the recipients that the server refused, while it took the mail for others. */
	send(mail: Mail): Promise<string[]>;
}

/** n8n would swap a message that holds a system's error code for its own, so the cause goes into the cure. */
function faultOf(error: unknown): Fault {
	const { code, responseCode = 0 } = Object(error) as { code?: string; responseCode?: number };
	const cause = oneLine(toFault(error).message, MAX_REASON_LENGTH);
	return new Fault(
		code === 'EMESSAGE' && responseCode >= 500 ? 'rejected' : 'unavailable',
		'The mail server takes no mail',
		`Check the SMTP credential, 'Sender' and 'Approvers'. The mail that waits goes out by itself. Cause: ${cause}`,
	);
}

/** Connects as n8n's SMTP credential describes. */
export function smtpMailer(credential: ICredentialDataDecryptedObject): Mailer {
	const { host, port, secure, disableStartTls, hostName, user, password } = credential;
	const transport = createTransport({
		host: String(host).trim(),
		port: Number(port),
		secure: secure !== false,
		ignoreTLS: secure === false && disableStartTls === true,
		name: textOf(hostName),
		auth: user || password ? { user: String(user), pass: String(password) } : undefined,
		connectionTimeout: TIMEOUT_MS,
		greetingTimeout: TIMEOUT_MS,
		socketTimeout: TIMEOUT_MS,
		disableFileAccess: true,
		disableUrlAccess: true,
	});
	const rethrow = (error: unknown): never => {
		throw faultOf(error);
	};
	return {
		async verify() {
			await transport.verify().catch(rethrow);
		},
		async send(mail) {
			const { rejected } = await transport.sendMail(mail).catch(rethrow);
			return rejected.map(String);
		},
	};
}
