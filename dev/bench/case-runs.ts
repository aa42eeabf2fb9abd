import { caseOf } from '../../nodes/ThreatIntel/cases/case';
import { digestOf, type Entry } from '../../nodes/ThreatIntel/cases/entry';
import { FOUND, type Found } from '../../nodes/ThreatIntel/cases/found';
import { DEFAULT_TENANT, tableName } from '../../nodes/ThreatIntel/cases/log';
import { inBatches } from '../../nodes/ThreatIntel/core/steps';
import { CLOSED } from '../../nodes/ThreatIntel/cases/tickets/entries';
import { filed } from '../../nodes/ThreatIntel/cases/tickets/learn';
import { jobsOf, showsOf } from '../../nodes/ThreatIntel/cases/tickets/needs';
import { deleteTables } from '../../test/e2e/workflows/tables';
import { waitFor, type Execution } from '../n8n';
import { PATIENCE, withBench, type CaseBench } from './case-bench';
import { count, duration, median, times, type Row } from './report';

const [SMALL_LOG, LARGE_LOG, OPEN_CASES] = [1000, 100_000, 5000];

const wallTime = ({ startedAt, stoppedAt }: Execution) => Date.parse(stoppedAt) - Date.parse(startedAt);

/** The entries of a case like this one, whose ticket is open or was closed. */
function filedCase({ data }: Entry<Found>, serial: number, isOpen: boolean): Entry[] {
	const id = digestOf(serial).repeat(2);
	const found = FOUND.make(id, 'watch', { ...data, group: { ...data.group, id } });
	const one = caseOf([found], [], Date.now());
	const [job] = one ? jobsOf(one, 'Jira', []) : [];
	if (!job) throw new Error('A finding gave no case');
	const writes = { title: data.title, priority: data.priority, dueAt: Date.now(), shows: showsOf(job) };
	const effect = { writes, tells: job.findings.map(({ revision }) => revision) };
	const ticket = filed(job, { id, name: id, url: '' }, effect, Date.UTC(2020, 0));
	const closing = CLOSED.make(id, 'a person', {
		...job.place,
		how: 'done',
		byPerson: true,
		settles: [found.key],
	});
	return isOpen ? [found, ticket] : [found, ticket, closing];
}

/** By the clock, since saving a run that has read the whole log would take longer than the run. */
async function timeFirstRun(bench: CaseBench): Promise<number> {
	const { id } = await bench.n8n.workflows.create(bench.ticketFile(10));
	await deleteTables(bench.n8n, tableName(DEFAULT_TENANT, 'memory'));
	await bench.n8n.workflows.publish(id);
	await waitFor('its start', () => bench.n8n.executions.isBusy(id), { intervalMs: 50 });
	const start = performance.now();
	await bench.stop(id);
	return performance.now() - start;
}

/** Those that met another's lease are left out. */
async function timeRuns(bench: CaseBench, write?: () => Promise<void>): Promise<number> {
	const { id } = await bench.n8n.workflows.create({ ...bench.ticketFile(write ? 10 : 4), settings: {} });
	await bench.n8n.workflows.publish(id);
	const writer = write && setInterval(write, 1000);
	const wallTimes = async () => {
		const runs = (await bench.n8n.executions.list(id)).filter(({ runData }) => runData.Request);
		return runs.length >= 5 && runs.map(wallTime);
	};
	const all = await waitFor('five runs', wallTimes, { ...PATIENCE, intervalMs: 22_000 }).finally(() =>
		clearInterval(writer),
	);
	await bench.stop(id);
	return median(all);
}

async function runs(bench: CaseBench): Promise<Row[]> {
	bench.leak('example.com', 300);
	const watch = await bench.n8n.workflows.create(bench.fillIn('workflows/watch.json', {}));
	await bench.n8n.workflows.run(watch.id, { trigger: 'Day one', ...PATIENCE });
	const [sample, ...spare] = FOUND.in(await bench.log.entries());
	if (!sample) throw new Error('There is no finding');
	await deleteTables(bench.n8n, '');
	let serial = 0;
	const grow = async (cases: number, isOpen: boolean) => {
		const entries = Array.from({ length: cases }, () => filedCase(sample, ++serial, isOpen)).flat();
		for (const batch of inBatches(entries, 5000)) await bench.log.append(batch);
	};
	await grow(Math.round(SMALL_LOG / 3), false);
	await timeFirstRun(bench);
	const small = await timeRuns(bench);
	await grow(Math.round((LARGE_LOG - SMALL_LOG - 2 * OPEN_CASES) / 3), false);
	await grow(OPEN_CASES, true);
	const first = await timeFirstRun(bench);
	const large = await timeRuns(bench);
	const busy = await timeRuns(bench, () => bench.log.append(spare.splice(0, 1)));
	return [
		{
			measure: `A quiet run with ${count(LARGE_LOG)} entries and ${count(OPEN_CASES)} open cases, against ${count(SMALL_LOG)} entries`,
			measured: `${duration(large)} against ${duration(small)}: ${times(large / small)}`,
		},
		{
			measure: 'A run on that log, while a writer adds a case each second',
			measured: duration(busy),
		},
		{ measure: 'Its first run, which reads it whole', measured: duration(first) },
	];
}

export const measureCaseRuns = () => withBench(runs);
