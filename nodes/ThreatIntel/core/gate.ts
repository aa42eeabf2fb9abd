export type Gate = <T>(task: () => Promise<T>) => Promise<T>;

/** Lets `width` tasks run at once, and the others in order of arrival. */
export function createGate(width: number): Gate {
	const waiting: Array<() => void> = [];
	let running = 0;

	return async (task) => {
		if (running < width) running++;
		else await new Promise<void>((admit) => waiting.push(admit));
		try {
			return await task();
		} finally {
			const admitNext = waiting.shift();
			if (admitNext) admitNext();
			else running--;
		}
	};
}
