import { ensureInstalled } from './install';
import collectTemporaryFiles from './temporary-files';

/** Jest's `globalSetup` for the end-to-end tests, so that the install stays out of any test's timeout. */
export default async function prepareN8n(): Promise<void> {
	collectTemporaryFiles();
	await ensureInstalled();
}
