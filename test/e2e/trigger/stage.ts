import { startN8n, type N8n, type N8nOptions } from '../../../dev/n8n';
import { startSandbox, type Sandbox } from '../../../dev/sandbox';
import { Watch, type WatchOptions } from '../support/watch';

export interface Stage {
	n8n: N8n;
	sandbox: Sandbox;
	watch(options?: WatchOptions): Promise<Watch>;
	/** Waits for the other scenarios, since all share one restart. Gives what `whileDown` returned. */
	restart<Result>(whileDown: () => Result): Promise<Result>;
}

export type Scenario = (stage: Stage) => Promise<void>;

export interface Setting {
	env?: N8nOptions['env'];
	pollSeconds: number;
	scenarios: Record<string, Scenario>;
}

/**
 * n8n's default engine builds a new isolate for every poll, and a dozen triggers that poll every few seconds
 * would starve two cores. No scenario holds an expression.
 */
const CHEAP_POLLS = { N8N_EXPRESSION_ENGINE: 'legacy' };

function signal() {
	let give!: () => void;
	const given = new Promise<void>((resolve) => (give = resolve));
	return { give, given };
}

/**
 * Plays all scenarios at once in one n8n, each against its own sandbox: they spend their time waiting for
 * polls. Gives each one's outcome by name.
 */
function playTogether({ pollSeconds, scenarios, env }: Setting) {
	const starting = startN8n({ env: { ...CHEAP_POLLS, ...env } });
	const arrivals = Object.keys(scenarios).map(signal);
	const tasksWhileDown: Array<() => void> = [];
	const restarted = Promise.all(arrivals.map(({ given }) => given)).then(async () => {
		const n8n = await starting;
		await n8n.stop();
		for (const task of tasksWhileDown) task();
		await n8n.start();
	});

	async function play(scenario: Scenario, arrive: () => void): Promise<void> {
		const sandbox = await startSandbox();
		const watches: Watch[] = [];
		try {
			const n8n = await starting;
			await scenario({
				n8n,
				sandbox,
				async watch(watchOptions) {
					const watch = await Watch.create(n8n, sandbox, { pollSeconds, ...watchOptions });
					watches.push(watch);
					return watch;
				},
				async restart(whileDown) {
					let result!: ReturnType<typeof whileDown>;
					tasksWhileDown.push(() => (result = whileDown()));
					arrive();
					await restarted;
					return result;
				},
			});
			// Left published, it would go on polling a port that another server may get.
			for (const { id } of watches) await n8n.workflows.unpublish(id);
		} finally {
			arrive();
			await sandbox.close();
		}
	}

	const outcomes = new Map(
		Object.entries(scenarios).map(([name, scenario], index) => [name, play(scenario, arrivals[index].give)]),
	);
	// Also keeps an early failure from counting as unhandled before its test awaits it.
	const ended = Promise.allSettled([restarted, ...outcomes.values()]);
	return { outcomes, close: () => ended.then(async () => (await starting).close()) };
}

/** One test for each scenario of each setting. The settings run side by side, each in an n8n of its own. */
export function testAll(settings: Record<string, Setting>): void {
	const plays = new Map<string, ReturnType<typeof playTogether>>();
	beforeAll(() => {
		for (const [name, setting] of Object.entries(settings)) plays.set(name, playTogether(setting));
	});
	afterAll(() => Promise.all([...plays.values()].map(({ close }) => close())));

	describe.each(Object.entries(settings))('the trigger, with %s', (setting, { scenarios }) => {
		test.each(Object.keys(scenarios))('%s', (scenario) => plays.get(setting)!.outcomes.get(scenario)!);
	});
}
