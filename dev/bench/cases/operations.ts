import type { INodeParameters } from 'n8n-workflow';
import { chain, outputOf, type Execution, type NodeDraft } from '../../n8n';
import { duration, expectCount, median, repeat } from '../report';
import { BANK } from './findings';
import { CASES_NODES, type Scene } from './scene';

const RUNS = 5;
const CASES_PER_RUN = 10;

const FRESH = 'Fresh cases';
const ofFresh = (field: string) => `={{ $('${FRESH}').item.json.${field} }}`;

/** Each is one call, with the number of items that it must give. */
const READS: Record<string, [INodeParameters, items: number]> = {
	'Get Many, 20 open cases': [{ limit: 20 }, 20],
	'Get Many, 20 in any state': [{ limit: 20, states: [] }, 20],
	'Get Many, by account': [{ limit: 1, states: [], filters: { account: `staff.2.1@${BANK.domain}` } }, 1],
	'Get Many, by BIN': [{ limit: 4, states: [], filters: { bin: BANK.bins[0] } }, 4],
	'Get Many, by kind': [{ limit: 8, states: [], filters: { kinds: ['vulnerability'] } }, 8],
	Report: [{ operation: 'report' }, 1],
};

const ABOUT_CASE = { caseId: ofFresh('caseId'), reason: 'It is a benchmark', shownRevision: '', key: '' };
const ABOUT_ACCOUNT = { ...ABOUT_CASE, subject: ofFresh('accounts[0]') };
const ABOUT_TICKET = { resource: 'ticket', system: 'Desk', ticketId: ofFresh('caseId') };

/** Each runs for every fresh case, in an order in which each write changes something. */
const STEPS: Record<string, INodeParameters> = {
	Get: { ...ABOUT_CASE, operation: 'get' },
	'Add Note': { ...ABOUT_CASE, operation: 'addNote', note: 'Seen' },
	'Link Ticket': {
		...ABOUT_CASE,
		...ABOUT_TICKET,
		operation: 'linkTicket',
		ticketUrl: 'https://example.com/1',
	},
	'Update Ticket': {
		...ABOUT_TICKET,
		operation: 'updateTicket',
		state: 'open',
		options: { dueOn: '2039-01-01' },
	},
	Accept: { ...ABOUT_CASE, operation: 'accept' },
	'End Exception': { ...ABOUT_CASE, operation: 'endException' },
	Mute: { ...ABOUT_ACCOUNT, operation: 'mute' },
	'End Exception, of a mute': { ...ABOUT_ACCOUNT, operation: 'endException', exceptionOf: 'subject' },
	Close: { ...ABOUT_CASE, operation: 'close' },
};

const caseNode = (name: string, parameters: INodeParameters): NodeDraft => ({
	name,
	type: `${CASES_NODES}.threatIntelCase`,
	parameters: { resource: 'case', operation: 'getAll', ...parameters },
});

const WORKFLOW = chain('Operations', [
	{ name: 'Start', type: 'n8n-nodes-base.manualTrigger' },
	...Object.entries(READS).map(([name, [parameters]]) => ({
		...caseNode(name, parameters),
		executeOnce: true,
	})),
	caseNode(FRESH, { limit: CASES_PER_RUN, filters: { kinds: ['credential'], priorities: ['P2'] } }),
	...Object.entries(STEPS).map(([name, parameters]) => caseNode(name, parameters)),
]);

async function runOnFreshCases(scene: Scene, id: string): Promise<Execution> {
	const tickets = scene.jira.issues.length + scene.leak(CASES_PER_RUN).length;
	await scene.until('their tickets', () => scene.jira.issues.length === tickets);
	await scene.untilIdle();
	const execution = await scene.run(id);
	for (const [name, [, items]] of Object.entries(READS))
		expectCount(`items of ${name}`, outputOf(execution, name).length, items);
	for (const name of Object.keys(STEPS)) {
		const done = outputOf(execution, name).filter(({ changed }) => changed !== false);
		expectCount(`cases for ${name}`, done.length, CASES_PER_RUN);
	}
	return execution;
}

/** The time of one call of each operation, by n8n's own record. It needs the watch and the tickets published. */
export async function timeOperations(scene: Scene): Promise<Record<string, string>> {
	const id = await scene.import(WORKFLOW);
	let executions: Execution[] = [];
	await scene.probe(async () => (executions = await repeat(RUNS, () => runOnFreshCases(scene, id))));
	const msOf = (name: string) =>
		median(executions.map(({ runData }) => runData[name]?.[0]?.executionTime ?? NaN));
	return Object.fromEntries([
		...Object.keys(READS).map((name) => [name, duration(msOf(name))]),
		...Object.keys(STEPS).map((name) => [name, duration(msOf(name) / CASES_PER_RUN)]),
	]);
}
