/** Long work that pauses after each small part, where its caller may let other work run. */
export type Steps<Result> = Generator<void, Result>;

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

export const inBatches = <T>(items: T[], size: number): T[][] =>
	Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
		items.slice(index * size, (index + 1) * size),
	);
