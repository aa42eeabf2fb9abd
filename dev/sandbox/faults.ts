import type { ApiRequest, Reply } from './http';

export type FaultEffect =
	| ({ type: 'status' } & Reply)
	| { type: 'redirect'; location: string; status?: number }
	/** A web page with status 200, as a proxy's sign-in form would be. */
	| { type: 'html' }
	/** Status 200 and an empty list, with the failure told only by `status: "error"` or by `errors`. */
	| { type: 'errorIn200'; field?: 'status' | 'errors' }
	/** `reset` drops the connection before the route runs, `resetAfterWrite` after it. */
	| { type: 'reset' | 'resetAfterWrite' }
	/** Half of the real reply, and then the connection ends. */
	| { type: 'cutOff' }
	| { type: 'hang' };

/** A request must meet every condition that is given. */
export interface FaultConditions {
	/** A string matches the end of the path, such as `/credentials`. */
	path?: string | RegExp;
	method?: string;
	page?: number;
	query?: Record<string, string>;
	/** How many requests it spoils. Without it, the fault lasts until it is removed. */
	times?: number;
}

export type Fault = FaultEffect & FaultConditions;

function matches({ path, method, page, query = {} }: Fault, request: ApiRequest): boolean {
	return (
		(path instanceof RegExp ? request.path.search(path) >= 0 : request.path.endsWith(path ?? '')) &&
		(method === undefined || method === request.method) &&
		(page === undefined || page === Number(request.query.page ?? 1)) &&
		Object.entries(query).every(([name, value]) => request.query[name] === value)
	);
}

export class Faults {
	private readonly active = new Set<{ fault: Fault; remaining: number }>();

	/** Returns a function that removes the fault. Of several that match, the earliest applies. */
	inject(fault: Fault): () => void {
		const injected = { fault, remaining: fault.times ?? Infinity };
		this.active.add(injected);
		return () => void this.active.delete(injected);
	}

	clear(): void {
		this.active.clear();
	}

	take(request: ApiRequest): FaultEffect | undefined {
		const injected = [...this.active].find(
			({ fault, remaining }) => remaining > 0 && matches(fault, request),
		);
		if (injected) injected.remaining--;
		return injected?.fault;
	}
}
