import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** On an interval, which stays real under the virtual clock. */
const settle = async () =>
	await new Promise<void>((resolve) => {
		const timer = setInterval(() => resolve(clearInterval(timer)), 20);
	});

/** CPU time, which other work on the machine changes least. */
export async function cpuMsOf(task: () => unknown): Promise<number> {
	const before = process.cpuUsage();
	await task();
	const { user, system } = process.cpuUsage(before);
	return (user + system) / 1000;
}

export function collectGarbage(): void {
	setFlagsFromString('--expose-gc');
	(runInNewContext('gc') as () => void)();
}

export interface Strain {
	megabytes: number;
	stallMs: number;
}

/** The digests live outside V8's heap, so buffers count too. Garbage that is not yet collected is included. */
export async function strainOf(task: () => Promise<unknown>): Promise<Strain> {
	collectGarbage();
	const inUse = () => process.memoryUsage().heapUsed + process.memoryUsage().external;
	const before = inUse();
	let peak = before;
	const sampler = setInterval(() => (peak = Math.max(peak, inUse())), 10);
	const delays = monitorEventLoopDelay({ resolution: 1 });
	delays.enable();
	// The monitor records a stall only between two of its ticks.
	await settle();
	await task();
	await settle();
	delays.disable();
	clearInterval(sampler);
	return { megabytes: (peak - before) / 1e6, stallMs: delays.max / 1e6 };
}
