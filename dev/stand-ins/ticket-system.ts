import type { ICredentialDataDecryptedObject } from 'n8n-workflow';
import type { Login } from '../../cases/src/http';
import { bodyOf, demand, HttpStandIn } from './server';

/** What the three ticket systems have in common. */
export interface Ticket {
	id: string;
	/** As people call it now. */
	name: string;
	title: string;
	description: string;
	priority: string;
	/** A day, which for ServiceNow is that in UTC. TheHive has none. */
	dueOn?: string;
	isOpen: boolean;
	/** Deleted, or hidden from the workflow's account. */
	isMissing: boolean;
	comments: string[];
	labels: string[];
}

/** `forGood` is done, in a state that nothing leads out of. */
export type Closing = 'done' | 'duplicate' | 'wontDo' | 'falsePositive' | 'forGood';

/** What each stand-in keeps of a ticket besides its fields. A deleted one stays, so that no other changes its place. */
export interface Stored {
	createdAt: number;
	isHidden?: boolean;
	isDeleted?: boolean;
}

export const PERSON = 'Test Analyst';
export const REQUIRED_FIELD = 'Team is required';
export const STRANGERS_TITLE = 'The printer is out of paper';

export const isMissing = ({ isHidden, isDeleted }: Stored): boolean => Boolean(isHidden || isDeleted);

export abstract class TicketSystemStandIn<Item extends Stored = Stored> extends HttpStandIn {
	/** How long a new ticket stays out of the search results. */
	searchLagMs = 0;
	/** A new ticket with such a title lacks a required field. */
	refusesTitles?: RegExp;
	/** Closing then needs a field that only a person fills in. */
	needsFieldToClose = false;
	isTokenExpired = false;

	/** The type of n8n's credential. */
	abstract readonly credentialType: string;
	/** What n8n makes of that credential. */
	abstract readonly authorization: string;
	protected abstract readonly stored: Item[];

	abstract credential(): ICredentialDataDecryptedObject;

	/** Oldest first. */
	abstract tickets(): Ticket[];

	/** These act as a person would, on the ticket at that place of `tickets`. Closing it again changes how it is closed. */
	abstract closeTicket(index: number, how: Closing): void;
	abstract reopenTicket(index: number): void;
	abstract retitleTicket(index: number, title: string): void;
	/** It changes nothing in TheHive. */
	abstract moveDueDate(index: number, day: string): void;
	/** To another project in Jira, which changes its key, and elsewhere to another group or person. */
	abstract moveTicket(index: number): void;
	/** One that has nothing to do with us. On a new site it has the ID that our first one had on the old. */
	abstract addStrangersTicket(): void;

	/** As a security level or an access rule does. Neither this nor deleting counts as a change of the ticket. */
	hideTicket(index: number, isHidden = true): void {
		this.storedAt(index).isHidden = isHidden;
	}

	deleteTicket(index: number): void {
		this.storedAt(index).isDeleted = true;
	}

	/** Reaches the stand-in with no socket between, whether it has been started or not. */
	login(credential = this.credential()): Login {
		const send: Login['send'] = async ({ method = 'GET', url, qs = {}, headers = {}, body }) => {
			const sent = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value)]);
			const reply = this.handle({
				method,
				path: new URL(url).pathname,
				query: Object.fromEntries(Object.entries(qs).map(([name, value]) => [name, String(value)])),
				headers: { ...Object.fromEntries(sent), authorization: this.authorization },
				body: typeof body === 'string' ? body : '',
			});
			if (!reply) throw Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
			return { statusCode: reply.status, headers: reply.headers ?? {}, body: bodyOf(reply) };
		};
		return { credential, send };
	}

	/** Its address, also where it has no socket. */
	get site(): string {
		return this.url || this.siteWithoutSocket;
	}

	/** Give a second stand-in another, to make it another site. */
	siteWithoutSocket = 'https://tickets.example.com';

	protected storedAt(index: number): Item {
		const item = this.stored[index];
		if (!item) throw new Error(`There is no ticket at index ${index}, since there are ${this.stored.length}`);
		return item;
	}

	protected isIndexed({ createdAt }: Stored): boolean {
		return this.searchLagMs === 0 || Date.now() >= createdAt + this.searchLagMs;
	}

	protected demandTeam(title: string, field = ''): void {
		demand(!this.refusesTitles?.test(title), field + REQUIRED_FIELD);
	}
}
