import { DURABLE_CURSORS } from '../../../dev/n8n';
import { isN8n1 } from '../support/version';
import { ALWAYS, IN_CURSOR_TABLE, IN_STATIC_DATA, WITH_OVERLAPPING_POLLS } from './scenarios';
import { testAll, type Setting } from './stage';

const SETTINGS: Record<string, Setting> = {
	'default settings': {
		pollSeconds: 4,
		scenarios: { ...IN_STATIC_DATA, ...ALWAYS, ...WITH_OVERLAPPING_POLLS },
	},
	// n8n 1 has no durable cursors.
	...(!isN8n1 && {
		'durable cursors': { env: DURABLE_CURSORS, pollSeconds: 5, scenarios: { ...IN_CURSOR_TABLE, ...ALWAYS } },
	}),
};

testAll(SETTINGS);
