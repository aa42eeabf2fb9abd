import { install } from '@sinonjs/fake-timers';

export interface Clock {
	sleep(ms: number): Promise<void>;
}

export interface VirtualClock extends Clock {
	/** Lets time run until the task is done. */
	settle<T>(task: Promise<T>): Promise<T>;
	/** Moves the wall clock alone, as an administrator or a time server would. */
	setWallClock(time: number): void;
	uninstall(): void;
}

/** About 24 days. A longer timer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** It sleeps on whichever `setTimeout` the process has. */
export const REAL_CLOCK: Clock = {
	async sleep(ms) {
		if (ms > LONGEST_TIMER_MS)
			throw new Error(`No timer lasts ${ms} ms. Sleep in steps, or set the wall clock.`);
		await new Promise((resolve) => setTimeout(resolve, ms));
	},
};

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** Replaces the process's clocks and timers. Time then passes only in `settle`, and only when all else waits. */
export function installClock(now: number): VirtualClock {
	const clock = install({ now, toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] });
	// Node's own runs on a timer that cannot be replaced.
	const realTimeout = AbortSignal.timeout;
	AbortSignal.timeout = (ms) => {
		const controller = new AbortController();
		setTimeout(() => controller.abort('timeout'), ms);
		return controller.signal;
	};

	return {
		async settle(task) {
			let isDone = false;
			const finish = () => (isDone = true);
			task.then(finish, finish);
			for (await nextTurn(); !isDone; await nextTurn()) clock.next();
			return await task;
		},
		...REAL_CLOCK,
		setWallClock: (time) => clock.setSystemTime(time),
		uninstall() {
			AbortSignal.timeout = realTimeout;
			clock.uninstall();
		},
	};
}
