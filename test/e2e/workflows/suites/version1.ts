import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectSuccess } from '../imported';
import { setups } from '../setups';
import { BIN, DOMAIN, type Stage } from '../stage';
import { Jira } from '../stand-ins/jira';

/** Two files exactly as they were released: one has the trigger, and one the action node. */
const released = (file: string) => join(__dirname, '..', '..', '..', 'fixtures', 'workflows-v1', file);

export function describeVersion1(stage: Stage): void {
	describe('a workflow saved from a file of version 1', () => {
		test('keeps one Jira ticket for each person, and raises it', async () => {
			const { records } = stage.sandbox;
			const jira = await stage.start(new Jira());
			const workflow = await stage.watch({
				...setups.releasedJira(jira.url).calls,
				file: released('1-credentials-to-jira.json'),
			});
			const leak = (victim_type: string) =>
				records.add('credential', `test.${victim_type}@${DOMAIN}`, { victim_type, severity: 'medium' });
			const [first] = [leak('employee'), leak('employee'), leak('customer')];
			expectSuccess(await workflow.nextDelivery());
			expect(jira.tickets()).toMatchObject([{ priority: 'P3', comments: { length: 1 } }]);

			records.alter(first, { severity: 'critical' });
			expectSuccess(await workflow.nextDelivery());
			expect(jira.tickets()).toMatchObject([{ priority: 'P1', comments: { length: 2 } }]);
		});

		test('writes the card hotlist', async () => {
			const fileName = join(mkdtempSync(join(stage.filesFolder, 'released-')), 'hotlist.csv');
			stage.sandbox.records.addMany('card', BIN, 3);
			const addresses = { 'Write hotlist': { fileName } };
			const workflow = await stage.import({ file: released('6-cards-to-hotlist.json'), addresses });
			expectSuccess(await workflow.run());
			expect(readFileSync(fileName, 'utf8')).toMatch(
				/fingerprint,expiry,card_id(?:\n[0-9a-f]{32,},[^,\n]+,[^,\n]+){3}\n?$/,
			);
		});
	});
}
