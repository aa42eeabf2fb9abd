// n8n loads this before its own code. At each SIGUSR2 it writes down what has happened since the last one.
import { renameSync, writeFileSync } from 'node:fs';
import { monitorEventLoopDelay, performance } from 'node:perf_hooks';
import process from 'node:process';
import { StatementSync } from 'node:sqlite';
import { setInterval } from 'node:timers';

const delays = monitorEventLoopDelay({ resolution: 10 });
const statements = new Map();
let utilization = performance.eventLoopUtilization();
let peakHeap = 0;

/** Only the cases package uses this SQLite. n8n has a driver of its own. */
function timeStatements(method) {
	const original = StatementSync.prototype[method];
	StatementSync.prototype[method] = function (...values) {
		const start = performance.now();
		try {
			return original.apply(this, values);
		} finally {
			const sql = this.sourceSQL.slice(0, 400);
			statements.set(sql, (statements.get(sql) ?? 0) + performance.now() - start);
		}
	};
}

function report() {
	const { active, idle } = performance.eventLoopUtilization(utilization);
	const reading = {
		elapsedMs: active + idle,
		stallMs: delays.max / 1e6,
		busyMs: active,
		databaseMs: [...statements.values()].reduce((sum, ms) => sum + ms, 0),
		heapMb: peakHeap / 2 ** 20,
		slowest: [...statements].sort((a, b) => b[1] - a[1]).slice(0, 5),
	};
	writeFileSync('reading.new', JSON.stringify(reading));
	renameSync('reading.new', 'reading.json');
	delays.reset();
	statements.clear();
	utilization = performance.eventLoopUtilization();
	peakHeap = 0;
}

timeStatements('all');
timeStatements('run');
delays.enable();
setInterval(() => (peakHeap = Math.max(peakHeap, process.memoryUsage().heapUsed)), 100).unref();
process.on('SIGUSR2', report);
