import { casesOf } from '../../nodes/ThreatIntel/cases/case';
import { inBatches } from '../../nodes/ThreatIntel/core/steps';
import { startBrowser } from '../../test/e2e/support/browser';
import { Visitor } from '../../test/e2e/support/users';
import { CaseLog } from '../../test/e2e/workflows/log';
import { build } from '../../workflows/builders/canvas';
import { dashboard } from '../../workflows/builders/cases/dashboard';
import { startN8n, type N8n } from '../n8n';
import { sampleLog } from '../sample-log';
import { count, duration, expectCount, median, repeat, times, type Row } from './report';

const SIZES = [10_000, 100_000] as const;
const RUNS = 3;

async function publish(n8n: N8n): Promise<void> {
	const workflow = build(dashboard);
	for (const { name, parameters } of workflow.nodes)
		if (name === 'Serve') parameters.deciders = n8n.owner.email;
	await n8n.workflows.publish((await n8n.workflows.create(workflow)).id);
}

/** From pressing Show until Chromium has the page. */
async function timeOverview(n8n: N8n, visitor: Visitor, openCases: number): Promise<number> {
	await visitor.open(`${n8n.url}/form/threat-intel-main`);
	const start = performance.now();
	const text = await visitor.submit();
	const ms = performance.now() - start;
	expectCount('open cases', Number(/Of ([\d,]+) open/.exec(text)?.[1]?.replaceAll(',', '')), openCases);
	console.error(`    ${duration(ms)}`);
	return ms;
}

export async function measureDashboard(): Promise<Row[]> {
	const [n8n, browser] = await Promise.all([startN8n(), startBrowser()]);
	try {
		await publish(n8n);
		const visitor = await Visitor.owner(browser, n8n);
		visitor.page.setDefaultTimeout(300_000);
		const entries = sampleLog(Math.ceil(SIZES[1] / 3), Date.now());
		const medians: number[] = [];
		for (const [index, size] of SIZES.entries()) {
			console.error(`  ${size} entries`);
			for (const batch of inBatches(entries.slice(SIZES[index - 1], size), 5000))
				await new CaseLog(n8n).append(batch);
			const open = casesOf(entries.slice(0, size), Date.now()).filter((one) => one.open.length > 0);
			medians.push(median(await repeat(RUNS, () => timeOverview(n8n, visitor, open.length))));
		}
		const [small = NaN, large = NaN] = medians;
		return [
			{
				measure: `Opening the dashboard's overview of ${count(SIZES[1])} entries, against ${count(SIZES[0])}`,
				measured: `${duration(large)} against ${duration(small)}: ${times(large / small)}`,
			},
		];
	} finally {
		await Promise.all([browser.close(), n8n.close()]);
	}
}
