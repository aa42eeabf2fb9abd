import { packedTarball } from './community-package';
import { ensureInstalled } from './install';

/** Jest's `globalSetup`: the install stays out of any test's timeout, and all test files share one tarball. */
export default async function prepareN8n(): Promise<void> {
	await ensureInstalled();
	await packedTarball();
}
