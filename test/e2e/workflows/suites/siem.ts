import { generators, type RecordKind } from '../../../../dev/sandbox/generators';
import { waitFor } from '../../../../dev/n8n';
import { expectFailure, expectSuccess } from '../imported';
import { setups } from '../setups';
import { BIN, DOMAIN, type Stage } from '../stage';
import { Collector } from '../../../../dev/stand-ins/collector';

/** The file leaves ransomware victims out, since it could not be published without a route for them. */
const KINDS = (Object.keys(generators) as RecordKind[]).filter((kind) => kind !== 'ransomware');

export function describeSiem(stage: Stage): void {
	describe('a SIEM', () => {
		test('gets an OCSF event of each kind, and none for the baseline', async () => {
			const leakEveryKind = () =>
				KINDS.forEach((kind) => stage.sandbox.records.add(kind, kind === 'card' ? BIN : DOMAIN));
			const collector = await stage.start(new Collector());
			leakEveryKind();
			await stage.watch(setups.siem(collector.url));
			expect(collector.received).toEqual([]);

			leakEveryKind();
			await waitFor('every kind', () => collector.events.length >= KINDS.length);
			expect(collector.events.flatMap(({ finding_info }) => finding_info.types).sort()).toEqual(
				KINDS.toSorted(),
			);
			expect(collector.events).toMatchObject(KINDS.map(() => ({ metadata: { version: '1.8.0' } })));
		});

		test("gets an old leak at the time of sending, with the record's own time beside it", async () => {
			const collector = await stage.start(new Collector());
			const workflow = await stage.watch(setups.siem(collector.url));
			const before = Date.now();
			stage.sandbox.records.add('credential', DOMAIN, { created_at: '2024-03-02T10:00:00Z' });
			expectSuccess(await workflow.nextDelivery());
			expect(collector.events).toMatchObject([
				{ finding_info: { first_seen_time: Date.UTC(2024, 2, 2, 10) } },
			]);
			expect(collector.events[0]?.time).toBeGreaterThanOrEqual(before);
		});

		test('gets the rest of a batch from the retry after an outage', async () => {
			const collector = await stage.start(new Collector());
			const workflow = await stage.watch(setups.siem(collector.url));
			collector.fail({ type: 'unavailable', afterWrites: 1 });
			stage.sandbox.records.addMany('credential', DOMAIN, 80);
			const failed = await workflow.nextDelivery();
			expectFailure(failed, /unavailable/i);

			collector.recover();
			expectSuccess(await stage.n8n.executions.retry(failed.id));
			expect(collector.batches.map(({ length }) => length)).toEqual([50, 30]);
			expect(new Set(collector.events.map(({ finding_info }) => finding_info.uid)).size).toBe(80);
		});
	});
}
