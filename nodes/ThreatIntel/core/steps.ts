/** Long work that pauses after each small part, where its caller may let other work run. */
export type Steps<Result> = Generator<void, Result>;

/** n8n's editor, webhooks and other workflows wait while we work. */
const TURN_MS = 20;

export function* mapInSteps<From, To>(items: From[], convert: (item: From) => To): Steps<To[]> {
	const results: To[] = [];
	for (const item of items) {
		results.push(convert(item));
		yield;
	}
	return results;
}

export function atOnce<Result>(steps: Steps<Result>): Result {
	for (;;) {
		const { done, value } = steps.next();
		if (done) return value;
	}
}

export async function inTurns<Result>(steps: Steps<Result>, pause: () => Promise<unknown>): Promise<Result> {
	for (let since = performance.now(); ;) {
		const { done, value } = steps.next();
		if (done) return value;
		if (performance.now() - since < TURN_MS) continue;
		await pause();
		since = performance.now();
	}
}
