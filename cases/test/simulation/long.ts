import '../../../dev/sqlite/register';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readTenantAccess } from '../../src/database/credential';
import { closeConnections, openTenant } from '../../src/database/open';
import { playHistories } from './history';

/** In memory where the system offers that, since each commit waits for the disk. */
const FAST_FOLDER = '/dev/shm';

// npm run test:long:cases -- [count] [first seed]
async function main(): Promise<void> {
	const [count = 10_000, seed = 1] = process.argv.slice(2).map(Number);
	if (![count, seed].every(Number.isInteger) || count < 1)
		throw new Error('Give a number of histories and a seed, as in: npm run test:long:cases -- 5000 7');

	const folder = mkdtempSync(join(existsSync(FAST_FOLDER) ? FAST_FOLDER : tmpdir(), 'threat-intel-cases-'));
	process.env.N8N_USER_FOLDER = folder;
	try {
		const access = readTenantAccess({
			tenant: 'main',
			database: 'builtIn',
			accessKey: 'a key for the simulation',
		});
		const counts = await playHistories(await openTenant(access, 'create'), count, seed);
		console.log(`${count} histories from seed ${seed} ended with the right tickets`, counts);
	} finally {
		await closeConnections();
		rmSync(folder, { recursive: true, force: true });
	}
}

main().catch((error) => {
	console.error(error.message);
	process.exitCode = 1;
});
