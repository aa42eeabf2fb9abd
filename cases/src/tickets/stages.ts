import type { TicketStage, TicketState } from '../database/tables/tickets';

export type TicketEvent =
	| 'filed'
	| 'newsReported'
	| 'weClosed'
	| 'closeRefused'
	| 'askedToClose'
	| 'personClosed'
	| 'weReopened'
	| 'reopenRefused'
	| 'personReopened'
	| 'vanished'
	| 'reappeared';

interface Stage {
	state: TicketState;
	/** Where each event leads. Any other leaves the stage as it is. */
	on: Partial<Record<TicketEvent, TicketStage>>;
}

const WHILE_OPEN: Stage['on'] = { newsReported: 'open', personClosed: 'closedByPerson', vanished: 'missing' };

const WHILE_CLOSED: Stage['on'] = {
	filed: 'open',
	weReopened: 'reopened',
	reopenRefused: 'closedForGood',
	personClosed: 'closedByPerson',
	personReopened: 'leftOpen',
	vanished: 'closedForGood',
};

export const STAGES: Record<TicketStage, Stage> = {
	/** There is no ticket yet. */
	wanted: { state: 'none', on: { filed: 'open' } },
	/** It follows its findings, and closes with the last. */
	open: { state: 'open', on: { ...WHILE_OPEN, weClosed: 'closed', closeRefused: 'closeRefused' } },
	/** We have reopened it, and have yet to say why. */
	reopened: { state: 'open', on: WHILE_OPEN },
	/** We cannot close it, and have yet to ask a person to. */
	closeRefused: { state: 'open', on: { ...WHILE_OPEN, askedToClose: 'leftOpen' } },
	/** A person has reopened it, or was asked to close it. It is theirs to close until its findings change. */
	leftOpen: { state: 'open', on: WHILE_OPEN },
	closed: { state: 'closed', on: WHILE_CLOSED },
	closedByPerson: { state: 'closed', on: WHILE_CLOSED },
	/** It cannot be reopened, so news gets a successor. */
	closedForGood: { state: 'closed', on: { filed: 'open', personReopened: 'leftOpen' } },
	/** It was open, and is deleted or hidden. Its findings stay open, and news gets a successor. */
	missing: { state: 'missing', on: { filed: 'open', reappeared: 'open' } },
};

/** The stage of a ticket of which only the state is known, as after an import. */
export const PLAIN_STAGES: Record<TicketState, TicketStage> = {
	none: 'wanted',
	open: 'open',
	closed: 'closed',
	missing: 'missing',
};

export const stageAfter = (stage: TicketStage, event: TicketEvent): TicketStage =>
	STAGES[stage].on[event] ?? stage;
