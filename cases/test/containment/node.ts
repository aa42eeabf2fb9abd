import { OKTA_TOKEN } from '../../../dev/stand-ins/okta';
import { Smtp } from '../../../dev/stand-ins/smtp';
import { runCaseNode } from '../support/case-node';
import { giveName } from '../support/names';
import { FIRST } from './scene';

const signForOkta = ({ accessToken = OKTA_TOKEN }, _type, request) => ({
	...request,
	headers: { ...request.headers, Authorization: `SSWS ${accessToken}` },
});

/** Runs the Case node itself, with n8n's HTTP client and a mail server on loopback. */
export function useContainNode(tenant) {
	const node = {
		smtp: undefined,

		/** `target` has the `operation`, its `credential` and the parameters that say where the directory is. */
		async output({ credential, ...target }, parameters = {}, hint = {}) {
			const name = hint.name ?? target.operation;
			await giveName(tenant, { name, on: 'containmentWork' });
			const settings = { approvers: FIRST, sender: 'n8n@example.com', dryRun: false };
			return await runCaseNode(
				tenant,
				{ resource: 'account', ...settings, ...target, ...parameters },
				{
					items: [{ on: 'containmentWork', name, ...hint }],
					credentials: { [credential.type]: credential.data, smtp: node.smtp.credential.data },
					authenticate: signForOkta,
				},
			);
		},

		/** What it did to which account. */
		async run(target, parameters = {}) {
			const output = await node.output(target, parameters);
			return output.filter(({ account }) => account).map(({ action, account }) => `${action} ${account}`);
		},
	};
	beforeEach(async () => {
		node.smtp = await new Smtp().start();
	});
	afterEach(() => node.smtp.close());
	return node;
}
