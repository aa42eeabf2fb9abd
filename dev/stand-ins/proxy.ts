import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline, type Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { listenOnLoopback } from '../loopback';
import { temporaryFolder } from '../n8n/cleanup';

/**
 * Takes n8n's outside requests, so that nodes with a fixed address run unchanged. It hands a known host's to a
 * stand-in on loopback, and refuses the rest: it never forwards anything.
 */
export class Proxy {
	/** The port of each host's stand-in. */
	readonly routes = new Map<string, number>();
	private readonly folder = temporaryFolder('proxy');
	private readonly certificates = new Map<string, Buffer>();
	private readonly tunnels = new Set<Duplex>();
	private readonly server = createServer((_, response) => response.writeHead(502).end());

	/** Gives the environment that sends n8n here. */
	async start(): Promise<Record<string, string>> {
		this.openssl('ecparam -genkey -name prime256v1 -noout -out key.pem');
		this.openssl('req -x509 -key key.pem -subj /CN=stand-ins -out authority.pem');
		this.server.on('connect', ({ url = '' }, socket) => this.tunnel(url.replace(/:443$/, ''), socket));
		const url = `http://127.0.0.1:${await listenOnLoopback(this.server)}`;
		const NODE_EXTRA_CA_CERTS = join(this.folder, 'authority.pem');
		return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost', NODE_EXTRA_CA_CERTS };
	}

	async close(): Promise<void> {
		for (const socket of this.tunnels) socket.destroy();
		await once(this.server.close(), 'close');
	}

	private tunnel(host: string, socket: Duplex): void {
		const port = this.routes.get(host);
		this.tunnels.add(socket.on('error', () => socket.destroy()));
		if (!port) return void socket.end('HTTP/1.1 502 No stand-in for this host\r\n\r\n');
		socket.write('HTTP/1.1 200 OK\r\n\r\n');
		const key = readFileSync(join(this.folder, 'key.pem'));
		const secure = new TLSSocket(socket, { isServer: true, key, cert: this.certificateFor(host) });
		pipeline(secure, connect(port, '127.0.0.1'), secure, () => socket.destroy());
	}

	private certificateFor(host: string): Buffer {
		const signed = 'req -x509 -key key.pem -CA authority.pem -CAkey key.pem';
		const certificate =
			this.certificates.get(host) ??
			this.openssl(`${signed} -subj /CN=${host} -addext subjectAltName=DNS:${host}`);
		this.certificates.set(host, certificate);
		return certificate;
	}

	private openssl(command: string): Buffer {
		return execFileSync('openssl', command.split(' '), { cwd: this.folder, stdio: 'pipe' });
	}
}
