import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { describeCase } from '../store/text';
import type { TicketRun } from './run';

const MAX_PREVIEWED = 10;

/** A test run. It checks the connection and each route, and shows the most urgent cases that lack a ticket. */
export async function previewTickets(run: TicketRun): Promise<JsonRecord[]> {
	const { store, policy } = run;
	const system = await run.connect();
	const style = { format: system.format, timeZone: policy.timeZone };
	const goesTo = await system.check({});
	const routes: JsonRecord[] = [];
	for (const { by, value, destination } of policy.routes)
		routes.push({ by, value, goesTo: await system.check(destination) });

	const unfiled = store.db
		.selectFrom('cases')
		.where('state', '=', 'open')
		.where('priority', '<=', policy.lowestPriority)
		.where(({ eb, or }) => or([eb('role', 'is', null), eb('role', '!=', 'customer')]))
		.where(({ not, exists, selectFrom }) =>
			not(
				exists(
					selectFrom('tickets')
						.select('route')
						.whereRef('caseId', '=', 'cases.id')
						.where('system', '=', run.system)
						.where('tickets.state', '!=', 'none'),
				),
			),
		);
	const { count } = await unfiled
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	const rows = await unfiled
		.selectAll()
		.orderBy('priority')
		.orderBy('openedAt', 'desc')
		.limit(MAX_PREVIEWED)
		.execute();
	const wouldFile: JsonRecord[] = [];
	for (const row of rows) {
		const { title } = await describeCase(store.db, row, style);
		wouldFile.push({ caseId: row.id, title, priority: row.priority });
	}
	const message = `${run.system} accepts the credential. A test run writes nothing: publish the workflow to file tickets.`;
	return [{ result: 'checked', isTest: true, message, goesTo, routes, casesWithoutTicket: count, wouldFile }];
}
