import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { answerRequests, listLeftToPerson, listWaitingRequests } from '../../src/containment/approvals';
import { contain } from '../../src/containment/contain';
import { passTime } from '../../src/store/clock';
import { hasDueWork } from '../../src/work/queue';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { MemoryDirectory } from './memory-directory';

export const FIRST = 'first@example.com';
export const SECOND = 'second@example.com';

const SETTINGS = {
	isDryRun: false,
	sender: 'n8n@example.com',
	approvers: [FIRST, SECOND],
	hoursToAnswer: 24,
	protectedAccounts: [],
	minPriority: 'P2',
	windowsDomain: 'corp',
	staffDomains: [],
	automaticPerHour: 0,
};

/** What an approver and an analyst see and do, in any directory. */
export function peopleOf(tenant) {
	const people = {
		waiting: () => listWaitingRequests(tenant.store.db, { limit: 10_000 }),

		tasks: async () => (await listLeftToPerson(tenant.store.db, { limit: 100 })).map(({ task }) => task),

		/** Answers these requests, or all that wait, and gives for each why its answer does not count. */
		async answer(isApproved, { approver = FIRST, ids = undefined } = {}) {
			const meant = ids ?? (await people.waiting()).map(({ id }) => id);
			const change = (tx) => answerRequests(tx, meant, { approver, isApproved });
			return (await tenant.store.write({ actor: approver }, change)).map(({ refusal }) => refusal);
		},

		approve: (options = {}) => people.answer(true, options),
		decline: (options = {}) => people.answer(false, options),

		/** What the tickets are told. */
		async notes() {
			const entries = await tenant.store.db
				.selectFrom('entries')
				.select('note')
				.orderBy('revision')
				.execute();
			return entries.flatMap(({ note }) => note ?? []);
		},

		states: async () => (await tenant.cases()).map(({ state }) => state),

		decide: (change) => tenant.store.write({ actor: SECOND }, change),
	};
	return people;
}

/** Contain with a directory and a mail server in memory, on a real store. */
export function useScene() {
	const tenant = useTenant();
	const clock = useClock();
	const scene = {
		...peopleOf(tenant),
		tenant,
		clock,
		directory: undefined,
		settings: undefined,
		mails: [],
		isMailDown: false,
		output: [],

		async addDirectory(name, kind = undefined) {
			await giveName(tenant, { name, on: 'containmentWork' });
			return new MemoryDirectory(name, kind);
		},

		isDue: (directory = scene.directory) => hasDueWork(tenant.store.db, directory.name),

		/** One execution, which gives what it did. */
		async execute(directory = scene.directory) {
			const { name } = directory;
			const verify = async () => {
				if (scene.isMailDown)
					throw new Fault('unavailable', 'The mail server takes no mail', '451 Try later');
			};
			const send = async (mail) => {
				await verify();
				scene.mails.push(mail);
				return [];
			};
			const { store } = tenant;
			const cause = { actor: 'Contain', name };
			scene.output = await contain({
				store,
				name,
				cause,
				directory,
				mailer: { verify, send },
				settings: scene.settings,
			});
			return scene.output
				.filter(({ account }) => account)
				.map(({ action, account }) => `${action} ${account}`);
		},

		/** Records the leaks, and runs four minutes later, which is within the limit for mails. */
		async run(leaks = [], directory = scene.directory) {
			await tenant.record(leaks);
			clock.pass(4 * 60_000);
			await passTime(tenant.store);
			return (await scene.execute(directory)).sort();
		},

		subjects: () => scene.mails.map(({ subject }) => subject),
		lastText: () => scene.mails.at(-1).text,
	};

	beforeEach(async () => {
		scene.directory = await scene.addDirectory('Test');
		scene.settings = { ...SETTINGS };
		scene.mails = [];
		scene.isMailDown = false;
	});
	return scene;
}
