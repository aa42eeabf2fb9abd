import { setImmediate } from 'node:timers/promises';

/**
 * Turns a function of many inputs into one of a single input. Calls that come at about the same time, or while the
 * last batch is under way, share one call of `runAll`, which gives a result for each input in their order.
 */
export function batched<Input, Result>(
	runAll: (inputs: Input[]) => Promise<Result[]>,
): (input: Input) => Promise<Result> {
	let gathering: { inputs: Input[]; results: Promise<Result[]> } | undefined;
	let last: Promise<unknown> = Promise.resolve();

	async function run(inputs: Input[]): Promise<Result[]> {
		await last;
		await setImmediate();
		gathering = undefined;
		return await runAll(inputs);
	}

	return async (input) => {
		if (!gathering) {
			const inputs: Input[] = [];
			gathering = { inputs, results: run(inputs) };
			last = Promise.allSettled([gathering.results]);
		}
		const index = gathering.inputs.push(input) - 1;
		return (await gathering.results)[index] as Result;
	};
}
