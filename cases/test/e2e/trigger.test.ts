import { readFileSync } from 'node:fs';
import { byId, CASES_WORKFLOWS, chain, outputOf, readWorkflowFile } from '../../../dev/n8n';
import { Mailpit } from '../../../dev/stand-ins/mailpit';
import { Slack, SLACK_CHANNEL, SLACK_TOKEN } from '../../../dev/stand-ins/slack';
import { startChatModel } from '../../../test/e2e/support/chat-model';
import { expectSuccess } from '../../../test/e2e/workflows/imported';
import { startOwnApi, startTeams } from './support/own-systems';
import { BIN, DOMAIN, useStage } from './support/stage';

const stage = useStage();

const TYPE = 'n8n-nodes-threat-intel-cases.threatIntel';
const trigger = (parameters) => ({ name: 'Trigger', type: `${TYPE}CaseTrigger`, parameters });
const caseNode = (name, parameters) => ({ name, type: `${TYPE}Case`, parameters });
const MANUAL = { name: 'Start', type: 'n8n-nodes-base.manualTrigger' };

const infect = (name, device = 'LAPTOP-7') =>
	stage.sandbox.records.add('credential', DOMAIN, {
		email: `${name}@${DOMAIN}`,
		url: `https://sso.${DOMAIN}/login`,
		victim_type: 'employee',
		source: 'RedLine stealer log',
		computer_name: device,
	});

/** Gives the function that reads a case's history. */
async function historyReader(filters) {
	const reader = await stage.import(
		chain('Read', [
			MANUAL,
			caseNode('Find', { operation: 'getAll', filters }),
			caseNode('Get', { operation: 'get' }),
		]),
	);
	return async () => {
		const [{ history = [] } = {}] = outputOf(await reader.run(), 'Get');
		return history.map(({ event, note }) => note ?? event);
	};
}

test('each file and recipe does its job, and a P1 is told with its ticket within 15 seconds', async () => {
	const api = await startOwnApi(stage);
	const teams = await startTeams(stage);
	const slack = await stage.start(new Slack());
	const mailpit = await stage.start(new Mailpit());
	await stage.addCredential({ type: 'slackApi', data: { accessToken: SLACK_TOKEN } });
	await stage.addCredential(mailpit.credential);
	const at = (path) => ({ httpRequest: { url: `${api.url}${path}` } });
	const fromEmail = `security@${DOMAIN}`;

	await stage.watch({ options: { roles: ['employee', 'customer'] } });
	await stage.fileInJira();
	await stage.publish('alerts-slack.json', { Send: { channelId: byId(SLACK_CHANNEL) } });
	await stage.publish('alerts-mail.json', { Send: { fromEmail, toEmail: `soc@${DOMAIN}` } });
	await stage.publish('alerts-teams.json', {
		Send: { teamId: byId('61165b04-e4cc-4026-b43f-926b4e2a7182'), channelId: byId('19:soc@thread.tacv2') },
	});
	await stage.publish('block-cards.json', at('/block'));
	await stage.publish('reset-customers.json', at('/reset'));
	await stage.publish('recipes/after-ticket.json', at('/filed'));
	await stage.publish('recipes/page-for-p1.json', at('/page'));
	await stage.publish('recipes/isolate-device.json', at('/isolate'));
	await stage.publish('recipes/tell-employee.json', { Send: { fromEmail } });

	const leakedAt = Date.now();
	infect('kim');
	await stage.until('the alert in Slack', () => slack.messages.length > 0);
	expect(Date.now() - leakedAt).toBeLessThan(15_000);
	await stage.until('every step', async () => {
		return api.calls.length === 3 && teams.messages.length === 1 && (await mailpit.mails()).length === 2;
	});
	const [{ ticket, ticketUrl }] = api.bodiesAt('/filed');
	const mails = await mailpit.mails();
	const mailTo = (name) => mails.find(({ to }) => to.join() === `${name}@${DOMAIN}`);
	for (const text of [
		slack.messages[0],
		teams.messages[0],
		mailTo('soc').text,
		api.bodiesAt('/page')[0].details,
	])
		expect(text).toMatch(new RegExp(`LAPTOP-7.*Next steps.*${ticketUrl}`, 's'));
	expect(ticket).toBe(stage.jira.issues[0].key);
	expect(api.bodiesAt('/isolate')).toEqual([{ device: 'LAPTOP-7', accounts: [`kim@${DOMAIN}`] }]);
	expect(mailTo('kim').subject).toBe('Please change your work password');
	const historyOfDevice = await historyReader({ device: 'LAPTOP-7' });
	expect(await historyOfDevice()).toEqual(
		expect.arrayContaining(['Isolate device: done', 'Slack alerts: done']),
	);

	for (const site of ['shop', 'bank']) {
		const login = { email: 'pat@mail.test', password: 'Same-Secret-1', url: `https://${site}.${DOMAIN}/` };
		stage.sandbox.records.add('credential', DOMAIN, {
			...login,
			victim_type: 'customer',
			source: 'Combo list',
			computer_name: undefined,
		});
	}
	await stage.until('the reset', () => api.bodiesAt('/reset').length > 0);
	stage.sandbox.records.addMany('card', BIN, 3);
	const historyOfCards = await historyReader({ bin: BIN });
	await stage.until('the note on the cards', async () =>
		(await historyOfCards()).some((line) => /^Blocked at the processor.*: \d{4}, \d{4}, \d{4}$/.test(line)),
	);
	expect([api.bodiesAt('/block').length, api.bodiesAt('/reset')]).toEqual([
		3,
		[{ account: 'pat@mail.test' }],
	]);
});

test('an agent answers what is open for a person', async () => {
	const model = await startChatModel({ account: `Kim@${DOMAIN}` });
	await stage.start({ start: async () => ({ ...model, port: 0, received: model.requests, refusals: [] }) });
	await stage.addCredential({ type: 'openAiApi', data: { apiKey: 'unused', url: model.url } });
	await stage.watch();
	const agent = readWorkflowFile(CASES_WORKFLOWS, 'recipes/ask-an-agent.json');
	await stage.publish(agent, { chatTrigger: { public: true }, Model: { model: 'stand-in' } });
	infect('kim', 'KIMS-LAPTOP');
	infect('lee', 'LEES-LAPTOP');

	const { webhookId } = agent.nodes.find((node) => node.webhookId);
	const answer = await stage.until('an answer', async () => {
		const response = await fetch(`${stage.n8n.url}/webhook/${webhookId}/chat`, {
			method: 'POST',
			headers: { 'content-type': 'application/json' },
			body: JSON.stringify({ action: 'sendMessage', sessionId: '1', chatInput: 'What is open for Kim?' }),
		});
		const { output = '' } = await response.json();
		return output.includes('KIMS-LAPTOP') && output;
	});
	expect(answer).not.toContain('LEES-LAPTOP');
});

test("nothing is written for a test run's item, also after a step that drops its caseId", async () => {
	await stage.watch();
	infect('kim');
	const history = await historyReader({ device: 'LAPTOP-7' });
	const before = await stage.until('the case', async () => (await history()).length > 0 && (await history()));
	const workflow = await stage.import(
		chain('Try it', [
			trigger({ name: 'Try it', on: 'events' }),
			caseNode('Note', { operation: 'addNote', note: 'Seen' }),
			{ name: 'Drop', type: 'n8n-nodes-base.set', typeVersion: 3.4, parameters: { options: {} } },
			caseNode('Mute', { operation: 'mute', subject: `lee@${DOMAIN}`, reason: 'A test' }),
			caseNode('Find', { operation: 'getAll', filters: { device: 'LAPTOP-7' } }),
			caseNode('Close', { operation: 'close', reason: 'A test' }),
		]),
	);
	const execution = await workflow.run();
	expectSuccess(execution);
	expect(outputOf(execution, 'Drop')).toEqual([{}]);
	for (const name of ['Note', 'Mute', 'Close'])
		expect(outputOf(execution, name)).toMatchObject([{ changed: false, isTest: true }]);
	expect(await history()).toEqual(before);
});

test("n8n's own ways: a long Wait, a stopped execution, a cut connection, a second holder and a restart", async () => {
	const watch = await stage.watch();
	const waiting = (name, amount) =>
		chain(name, [
			trigger({ name, on: 'events' }),
			{
				name: 'Wait',
				type: 'n8n-nodes-base.wait',
				typeVersion: 1.1,
				parameters: { amount, unit: 'seconds' },
			},
		]);
	await stage.publish(waiting('Long', 3600));
	const slow = await stage.publish(waiting('Slow', 50));
	const cut = await stage.publish(waiting('Cut', 0));
	await stage.n8n.workflows.update(cut.id, { connections: {} });
	await cut.publish();

	infect('kim');
	const running = await stage.until('the slow execution', async () => {
		const filter = JSON.stringify({ workflowId: slow.id, status: ['running'] });
		return (await stage.n8n.rest.request('GET', `/executions?${new URLSearchParams({ filter })}`)).results[0];
	});
	await stage.n8n.rest.request('POST', `/executions/${running.id}/stop`, {});
	const history = await historyReader({ device: 'LAPTOP-7' });
	await stage.until('both ends', async () => (await history()).length >= 3);
	expect((await history()).slice(1).sort()).toEqual([
		'Long: handed over',
		'Slow: parked, after this error: Someone stopped its execution',
	]);

	await stage.n8n.workflows.update(cut.id, { connections: waiting('Cut', 0).connections });
	await cut.publish();
	await stage.n8n.restart();
	await stage.until('the item that had no connection', async () => (await history()).includes('Cut: done'));
	const refusals = await Promise.allSettled([stage.publish(waiting('Long', 1)), stage.watch()]);
	expect(refusals.map(({ reason }) => reason?.message)).toEqual([
		expect.stringContaining("is held by the node 'Trigger' of the workflow 'Long'"),
		expect.stringContaining(`(${watch.id})`),
	]);
	await watch.unpublish();
	await stage.watch();
	// A node that n8n registers twice would poll twice as often.
	expect(readFileSync(stage.n8n.logFile, 'utf8')).not.toContain('already registered cron');
}, 240_000);
