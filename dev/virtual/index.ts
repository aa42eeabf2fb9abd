import { randomUUID } from 'node:crypto';
import type { ICredentialDataDecryptedObject, IDataObject, INodeParameters } from 'n8n-workflow';
import { createSandboxCore, type SandboxCore, type SandboxOptions } from '../sandbox';
import { runAction } from './action';
import { installClock, REAL_CLOCK, type Clock } from './clock';
import { sendTo } from './http';
import { VirtualTrigger, type PollResult } from './trigger';
import type { NodeSettings, NodeSetup } from './workflow';

export type { PollResult, VirtualTrigger };

/** The version is 2 unless given. */
export interface NodeOptions extends NodeSettings {
	/** Further fields of the credential. */
	credential?: ICredentialDataDecryptedObject;
}

export interface Schedule {
	polls: number;
	everyMs?: number;
	/** Ends the polling early. */
	until?(results: PollResult[]): boolean;
}

export const START = Date.parse('2026-03-02T08:00:00Z');

/** The real nodes against the sandbox's routes, in one process and under a fake clock. */
export class World {
	readonly sandbox: SandboxCore;
	/** Of its own, since the nodes remember an account for as long as the process lives. */
	private readonly baseUrl = `https://${randomUUID()}.invalid`;

	constructor(
		readonly clock: Clock,
		options: SandboxOptions,
	) {
		this.sandbox = createSandboxCore(options, clock.sleep);
	}

	/** Gives the action node's output, or throws its error. */
	async run(
		parameters: INodeParameters,
		options: NodeOptions & { items?: IDataObject[] } = {},
	): Promise<IDataObject[]> {
		return await runAction(this.setup(parameters, options), options.items);
	}

	publish(parameters: INodeParameters = {}, options: NodeOptions = {}): VirtualTrigger {
		return new VirtualTrigger(this.setup(parameters, options));
	}

	/** Polls now and then each minute. It returns when the next poll would be due, so that calls can follow on. */
	async poll(trigger: VirtualTrigger, { polls, everyMs, until }: Schedule): Promise<PollResult[]> {
		const results: PollResult[] = [];
		while (results.length < polls && !until?.(results)) results.push(await this.pollOnce(trigger, everyMs));
		return results;
	}

	async pollOnce(trigger: VirtualTrigger, everyMs = 60_000): Promise<PollResult> {
		const [result] = await Promise.all([trigger.poll(), this.clock.sleep(everyMs)]);
		return result;
	}

	setup(parameters: INodeParameters, { credential, ...settings }: NodeOptions = {}): NodeSetup {
		return {
			parameters,
			credential: { baseUrl: this.baseUrl, apiKey: this.sandbox.apiKey, ...credential },
			settings: { ...settings, typeVersion: settings.typeVersion ?? 2 },
			send: sendTo(this.sandbox),
		};
	}
}

/** Plays a story in virtual time, where a day of polling takes seconds. One at a time: the clock is the process's. */
export async function inVirtualTime<T>(
	options: SandboxOptions,
	story: (world: World) => Promise<T>,
): Promise<T> {
	const clock = installClock(START);
	try {
		return await clock.settle(story(new World(clock, options)));
	} finally {
		clock.uninstall();
	}
}

/** The same with the real clock, for measuring what the nodes cost without n8n and sockets. */
export async function inRealTime<T>(
	options: SandboxOptions,
	story: (world: World) => Promise<T>,
): Promise<T> {
	return await story(new World(REAL_CLOCK, options));
}
