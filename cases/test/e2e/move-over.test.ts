import { setTimeout as sleep } from 'node:timers/promises';
import { byId, everySeconds, outputOf, packedTarball, releasedTarball } from '../../../dev/n8n';
import { installCommunityPackages } from '../../../dev/n8n/community-package';
import { publicApiCredential, releasedWorkflow } from '../../../dev/n8n/released';
import { JIRA } from '../../../dev/stand-ins/jira';
import { expectSuccess } from '../../../test/e2e/workflows/imported';
import { BIN, DOMAIN, useStage } from './support/stage';

const stage = useStage({
	install: async (folder) =>
		await installCommunityPackages(folder, [await releasedTarball(), await packedTarball('cases')]),
});

const RESOLVES_AT_ONCE = { requestsPerHour: 0, fullScanMinutes: 0, resolveAfterHours: 0 };

test("the changelog's steps move over from release 0.2.0 while leaks arrive, and each has one ticket", async () => {
	const { sandbox, jira } = stage;
	const ticketsOf = (text) => jira.tickets().filter(({ title }) => title.includes(text));
	const people = [];
	const leak = (name) =>
		sandbox.records.addRaw('credential', DOMAIN, [
			{ email: `${name}@${DOMAIN}`, password: `Secret-${name}`, created_at: new Date().toISOString() },
		]);
	const leakNext = () => leak(people[people.push(`person${people.length}x`) - 1]);
	const flawOn = (host, name) =>
		sandbox.records.addRaw('vulnerability', DOMAIN, [{ host: `${host}.${DOMAIN}`, name, severity: 'high' }]);

	flawOn('www', 'Old flaw');
	const oldWatch = await stage.publish(releasedWorkflow('watch.json'), {
		Findings: { pollTimes: everySeconds(2), options: { requestsPerHour: 0 } },
	});
	const oldTickets = await stage.publish(releasedWorkflow('jira.json'), {
		'Every minute': { rule: { interval: [{ field: 'seconds', secondsInterval: 3 }] } },
		'Project and issue type': { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) },
	});
	const flaw = flawOn('vpn', 'Default login');
	for (const name of ['done', 'accepted']) leak(name);
	await stage.until('three tickets', () => jira.tickets().length === 3);
	const indexOf = (text) => jira.tickets().findIndex(({ title }) => title.includes(text));
	jira.closeTicket(indexOf('done@'), 'done');
	jira.closeTicket(indexOf('accepted@'), 'wontDo');

	const arrivals = setInterval(leakNext, 700);
	try {
		await stage.watch({ options: RESOLVES_AT_ONCE });
		sandbox.records.addMany('card', BIN, 3);
		await stage.until("the old workflows' ticket for the cards", () => ticketsOf('BIN').length === 1);
		await sleep(4000);
		await oldWatch.unpublish();
		await oldTickets.unpublish();

		await stage.addCredential(await publicApiCredential(stage.n8n));
		const importer = await stage.import('import.json', { Import: { fromTenant: 'main' } });
		const first = await importer.run();
		expectSuccess(first);
		expect(outputOf(first, 'Import')).toMatchObject([{ damagedRows: 0, exceptions: 1 }]);
		expect(outputOf(await importer.run(), 'Import')).toMatchObject([{ rows: 0 }]);
		await stage.fileInJira();
		await stage.n8n.install([await packedTarball('root')]);
		await stage.n8n.restart();
	} finally {
		clearInterval(arrivals);
	}

	sandbox.records.remove(flaw);
	await stage.until('a ticket for each person', () => people.every((name) => ticketsOf(name).length > 0));
	await stage.until('the imported flaw to close', () => !ticketsOf('Default login')[0].isOpen);
	expect(jira.tickets()).toHaveLength(people.length + 4);
	expect([...ticketsOf('done@'), ...ticketsOf('accepted@')]).toMatchObject([
		{ isOpen: false },
		{ isOpen: false },
	]);
	const commented = jira.tickets().filter(({ comments }) => comments.length > 0);
	expect(commented.map(({ title }) => title)).toEqual([expect.stringContaining('Default login')]);
});
