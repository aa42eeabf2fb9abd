import { LOOPBACK } from './loopback';
import { temporaryFolder } from './n8n/cleanup';
import { freePort } from './n8n/environment';
import { findProgram, serve } from './programs';

export interface Redis {
	host: string;
	port: number;
	stop(): Promise<void>;
}

/** A real Redis on loopback, which saves nothing. */
export async function startRedis(): Promise<Redis> {
	const port = await freePort();
	const args = ['--bind', LOOPBACK, '--port', String(port), '--save', ''];
	const options = { cwd: temporaryFolder('redis') };
	const stop = await serve(findProgram(['redis-server']), args, /Ready to accept connections/, options);
	return { host: LOOPBACK, port, stop };
}
