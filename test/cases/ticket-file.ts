import { Jira } from '../../nodes/ThreatIntel/cases/tickets/jira';
import { keepTickets } from '../../nodes/ThreatIntel/cases/tickets/run';
import { ServiceNow } from '../../nodes/ThreatIntel/cases/tickets/servicenow';
import { TheHive } from '../../nodes/ThreatIntel/cases/tickets/thehive';
import { MINUTE_MS } from '../../nodes/ThreatIntel/core/time';
import * as jira from '../e2e/workflows/stand-ins/jira';
import * as serviceNow from '../e2e/workflows/stand-ins/servicenow';
import * as theHive from '../e2e/workflows/stand-ins/thehive';
import { Tables } from './tables';

const site = 'http://127.0.0.1';
const basic = (user, password) => `Basic ${btoa(`${user}:${password}`)}`;

const SYSTEMS = {
	Jira: {
		StandIn: jira.Jira,
		authorization: basic(jira.JIRA.email, jira.JIRA.apiToken),
		desk: () =>
			new Jira({
				...{ site, project: 'sec', issueType: 'Task', priorityIds: ['1', '2', '3', '4', '5'] },
				...{
					doneStatuses: ['Done'],
					resolution: 'Done',
					wontDo: ['wont do'],
					extraFields: {},
					timeZone: 'UTC',
				},
			}),
	},
	TheHive: {
		StandIn: theHive.TheHive,
		authorization: `Bearer ${theHive.THEHIVE_KEY}`,
		desk: () =>
			new TheHive({
				site,
				closedStatus: 'Ignored',
				reopenedStatus: 'New',
				wontDo: ['Ignored'],
				extraFields: {},
			}),
	},
	ServiceNow: {
		StandIn: serviceNow.ServiceNow,
		authorization: basic(serviceNow.SERVICENOW.user, serviceNow.SERVICENOW.password),
		desk: () =>
			new ServiceNow({
				site,
				closeCode: 'Solution provided',
				wontDo: ['No resolution provided'],
				extraFields: {},
			}),
	},
};

export const SYSTEM_NAMES = Object.keys(SYSTEMS);

/** A ticket file with its tables and its stand-in, without n8n and without a socket. */
export class TicketFile {
	readonly tables;
	readonly desk;
	policy;

	constructor(
		private readonly system = 'Jira',
		{ tenant = 'main', desk = new SYSTEMS[system].StandIn(), ...policy } = {},
	) {
		this.desk = desk;
		this.tables = new Tables(tenant);
		this.tables.nodes.Request = (item) => this.request(item);
		this.policy = {
			...{ tenant, adopts: tenant === 'main', lowestPriority: 'P3', routes: [], timeZone: 'UTC' },
			...{ dueDays: { P1: 1, P2: 3, P3: 14, P4: 60 }, acceptDays: 90 },
			...{ ticketsPerHour: 100, searchLagMs: 10 * MINUTE_MS, ...policy },
		};
	}

	start(isTest = false) {
		return keepTickets(this.tables.log(), SYSTEMS[this.system].desk(), this.policy, isTest);
	}

	run(isTest = false) {
		return this.tables.run(this.start(isTest));
	}

	/** As the node "Request" does it. */
	request({ method, url, body }) {
		const { pathname: path, searchParams } = new URL(url);
		const headers = { authorization: SYSTEMS[this.system].authorization };
		const reply = this.desk.handle({
			method,
			path,
			query: Object.fromEntries(searchParams),
			headers,
			body: method === 'GET' ? '' : body,
		});
		return reply
			? { statusCode: reply.status, data: JSON.stringify(reply.body) }
			: { error: { message: 'socket hang up' } };
	}
}
