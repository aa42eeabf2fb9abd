import { packedTarball } from './community-package';
import { ensureInstalled } from './install';
import collectTemporaryFiles from './temporary-files';

/** Jest's `globalSetup`. The install stays out of any test's timeout, and no two test files build at once. */
export default async function prepareN8n(): Promise<void> {
	collectTemporaryFiles();
	await ensureInstalled();
	await packedTarball('root');
	await packedTarball('cases');
}
