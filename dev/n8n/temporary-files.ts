import { chmodSync } from 'node:fs';
import { temporaryFolder } from './cleanup';

/** A test file in Jest never hears the process exit. So all of them get one folder, which Jest's own process removes. */
export default function collectTemporaryFiles(): void {
	const folder = temporaryFolder('tests');
	// PostgreSQL runs under another account, which must reach its own folder.
	chmodSync(folder, 0o711);
	process.env.TMPDIR = folder;
}
