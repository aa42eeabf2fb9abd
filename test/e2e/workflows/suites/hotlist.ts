import { createHmac } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fields } from '../../../../dev/sandbox';
import { expectFailure, expectSuccess } from '../imported';
import { setups } from '../setups';
import { BIN, FINGERPRINT_SECRET, type Stage } from '../stage';

const HOTLIST = 'card-hotlist.csv';
const HEADER = 'fingerprint,expiry,card_id,added_on';
const EXPIRY = { expirydate: '03/45' };

function rowOf({ cardnumber, cardid }: Fields, addedOn: string): string {
	const fingerprint = createHmac('sha256', FINGERPRINT_SECRET).update(String(cardnumber)).digest('hex');
	return [fingerprint, '2045-03', cardid, addedOn].join();
}

export function describeHotlist(stage: Stage): void {
	describe('the card hotlist', () => {
		let folder: string;
		const leak = (overrides?: Fields, bin = BIN) =>
			stage.sandbox.records.add('card', bin, { ...EXPIRY, ...overrides });

		/** The day in n8n's time zone, by the latest file of additions. */
		const today = () =>
			String(/added-(.*)\.csv/.exec(readdirSync(folder).findLast((name) => /added/.test(name)) ?? '')?.[1]);

		/** Not trimmed, which would hide a byte-order mark. */
		function expectFile(name: string, header: string, rows: string[]): void {
			const [first, ...rest] = readFileSync(join(folder, name), 'utf8').split('\n');
			expect([first, ...rest.sort()]).toEqual([header, '', ...rows.sort()]);
		}

		beforeEach(() => {
			folder = mkdtempSync(join(stage.filesFolder, 'hotlist-'));
		});

		test("holds each valid card once, and the day's additions in a file of their own", async () => {
			const workflow = await stage.import(setups.hotlist(`${folder}/`));
			for (const bin of ['555555', `${BIN}11`]) stage.sandbox.watchlists.watch('bin', bin);
			const old = leak({ cardnumber: '4111111111111111' });
			stage.sandbox.records.addRaw('card', `${BIN}11`, [old]);
			leak({ expirydate: '01/21' });
			expectSuccess(await workflow.run());
			expect(Math.abs(Date.parse(today()) - Date.now())).toBeLessThan(2 * 24 * 3_600_000);
			expectFile(HOTLIST, HEADER, [rowOf(old, today())]);

			writeFileSync(join(folder, HOTLIST), `${HEADER}\r\n${rowOf(old, '2024-03-02')}\r\n`);
			leak({ cardnumber: old.cardnumber, cardid: old.cardid, bank_name: 'The same card again' });
			const backdated = leak({ created_at: '2020-01-01T00:00:00Z' }, '555555');
			const formula = leak({ cardid: '=1,"2"' });
			for (let run = 0; run < 2; run++) expectSuccess(await workflow.run());
			const added = [rowOf(backdated, today()), rowOf({ ...formula, cardid: `"'=1,""2"""` }, today())];
			expectFile(HOTLIST, HEADER, [rowOf(old, '2024-03-02'), ...added]);
			expectFile(`card-hotlist-added-${today()}.csv`, HEADER, added);
		});

		test('lists masked cards apart, and loses no card of either file to an empty reply', async () => {
			const masked = [1, 2].map(() => leak({ cardnumber: '411111******1234' }));
			const whole = leak();
			const workflow = await stage.import(setups.hotlist(folder));
			const maskedRows = masked.map(({ cardid }) => `411111******1234,2045-03,${cardid}`);
			for (let run = 0; run < 2; run++) {
				expectSuccess(await workflow.run());
				expectFile(HOTLIST, HEADER, [rowOf(whole, today())]);
				expectFile('cards-without-fingerprint.csv', 'masked_number,expiry,card_id', maskedRows);
				stage.sandbox.records.remove([...masked, whole]);
			}
		});

		test('fails without a fingerprint secret, and writes nothing', async () => {
			leak();
			const workflow = await stage.import({
				...setups.hotlist(folder),
				threatIntel: { fingerprintSecret: '' },
			});
			expectFailure(await workflow.run(), 'no Fingerprint Secret');
			expect(readdirSync(folder)).toEqual([]);
		});
	});
}
