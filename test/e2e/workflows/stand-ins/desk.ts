import { HttpStandIn } from './server';

/** What the three ticket systems have in common. */
export interface Ticket {
	title: string;
	description: string;
	/** In the destination's own scale. */
	level: string;
	isOpen: boolean;
	comments: string[];
}

export abstract class Desk extends HttpStandIn {
	abstract tickets(): Ticket[];

	/** As a person would. `forGood` is a state that nothing leads out of. */
	abstract closeAll(how: { forGood: boolean }): void;
}
