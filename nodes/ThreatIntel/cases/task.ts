import type { JsonRecord } from '../core/json';

/** Work for one node on the canvas. It leaves by the output named `to`, and that node's items come back. */
export interface Step {
	to: string;
	items: JsonRecord[];
	afterMs?: number;
}

/** Code that reads and writes only by handing out steps, so that n8n's own nodes, or a test, can do them. */
export type Task<Result = void> = Generator<Step, Result, JsonRecord[]>;

export function* ask(to: string, items: JsonRecord[], afterMs?: number): Task<JsonRecord[]> {
	if (items.length === 0) return [];
	// A node without a result gives one blank item, or the run would end there.
	return (yield { to, items, afterMs }).filter((reply) => Object.keys(reply).length > 0);
}

/** Runs tasks side by side. All their steps must go to one node, which gives one reply for each item. */
export function* together<Result>(tasks: Array<Task<Result>>): Task<Result[]> {
	const runs = tasks.map((task) => ({ task, state: task.next() }));
	for (;;) {
		const steps = runs.flatMap(({ state }) => (state.done ? [] : [state.value]));
		if (!steps[0]) return runs.map(({ state }) => state.value as Result);
		const replies = yield { to: steps[0].to, items: steps.flatMap(({ items }) => items) };
		for (const run of runs) {
			if (!run.state.done) run.state = run.task.next(replies.splice(0, run.state.value.items.length));
		}
	}
}
