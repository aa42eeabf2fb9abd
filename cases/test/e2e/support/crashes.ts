import { DatabaseSync } from 'node:sqlite';
import { waitFor } from '../../../../dev/n8n';
import { BIN, DOMAIN, type Stage } from './stage';

const CARDS = 2000;
const PEOPLE = 8;
/** The lock and the lease of a run that was killed last a minute. */
const RECOVERY_MS = 180_000;
/** The transactions of a quiet poll are far shorter. */
const LONG_WRITE_MS = 60;

function leakPasswords({ sandbox }: Stage, password: string): void {
	for (let person = 0; person < PEOPLE; person++) {
		const leak = {
			victim_type: 'employee',
			severity: 'high',
			source: 'Combo list',
			password: `${password}-${person}`,
		};
		sandbox.records.add('credential', `test.person${person}@${DOMAIN}`, leak);
	}
}

function isSqliteBusy(path: string): boolean {
	const file = new DatabaseSync(path, { timeout: LONG_WRITE_MS });
	try {
		file.exec('begin immediate; rollback');
		return false;
	} catch (error) {
		if (!error.message.includes('database is locked')) throw error;
		return true;
	} finally {
		file.close();
	}
}

async function isWritingFindings({ n8n, database }: Stage): Promise<boolean> {
	if (!n8n.queue) return isSqliteBusy(database.file);
	const writers = `pg_locks join pg_stat_activity using (pid)
		where relation = 'findings'::regclass and mode = 'RowExclusiveLock'
		and xact_start < now() - interval '${LONG_WRITE_MS} ms'`;
	return (await database.count(writers)) > 0;
}

/** Kills n8n when Jira has carried out its second write from now, before the reply is sent. */
function crashAtSecondWrite({ n8n, jira }: Stage, countWrites: () => number): Promise<() => Promise<void>> {
	const goal = countWrites() + 2;
	const handle = jira.handle.bind(jira);
	return new Promise((resolve) => {
		const spy = jest.spyOn(jira, 'handle').mockImplementation((request) => {
			const reply = handle(request);
			if (countWrites() < goal) return reply;
			spy.mockRestore();
			resolve(n8n.crash());
			return undefined;
		});
	});
}

/** What must hold on either database. Each kill is a SIGKILL of n8n and all its workers. */
export function testCrashes(stage: Stage): void {
	test('a kill in the middle of a transaction loses no finding, and records none twice', async () => {
		const { n8n, sandbox, database } = stage;
		await stage.watch();
		sandbox.records.addMany('card', BIN, CARDS);
		await waitFor('the write', () => isWritingFindings(stage), { intervalMs: 5 });
		const restart = await n8n.crash();
		const survived = await database.count('findings');
		await restart();
		expect(survived).toBeLessThan(CARDS);

		await stage.until('every card', async () => (await database.count('findings')) >= CARDS);
		// A later finding shows that later polls have repeated nothing.
		sandbox.records.add('card', BIN);
		await stage.until('one more', async () => (await database.count('findings')) > CARDS);
		expect(await database.count('findings')).toBe(CARDS + 1);
		expect(await database.count("entries where type = 'found'")).toBe(CARDS + 1);
	});

	test(
		"a kill between Jira's write and its reply repeats no ticket and no comment",
		async () => {
			const { jira, database } = stage;
			const countComments = () => jira.tickets().flatMap(({ comments }) => comments).length;
			const isAllDelivered = async () => (await database.count('deliveries')) === 0;
			await stage.watch();
			// A ticket whose request died with n8n is made only once the Search Lag is over, by default ten minutes.
			await stage.fileInJira({ options: { searchLagMinutes: 0.5 } });
			jira.searchLagMs = 20_000;

			const whileFiling = crashAtSecondWrite(stage, () => jira.issues.length);
			leakPasswords(stage, 'Marked-First');
			await (
				await whileFiling
			)();
			await stage.until(
				'every ticket',
				async () => (await database.count("tickets where state = 'open'")) === PEOPLE,
				RECOVERY_MS,
			);

			const whileCommenting = crashAtSecondWrite(stage, countComments);
			leakPasswords(stage, 'Marked-Second');
			await (
				await whileCommenting
			)();
			await stage.until(
				'every comment',
				async () => countComments() >= PEOPLE && (await isAllDelivered()),
				RECOVERY_MS,
			);

			expect(jira.tickets()).toMatchObject(Array(PEOPLE).fill({ isOpen: true, comments: { length: 1 } }));
			expect(new Set(jira.tickets().map(({ title }) => title)).size).toBe(PEOPLE);
			expect(await database.count("entries where type = 'found'")).toBe(2 * PEOPLE);
			expect(await database.count("entries where type = 'ticketFiled'")).toBe(PEOPLE);
		},
		2 * RECOVERY_MS + 120_000,
	);
}
