import { importLog } from '../../src/import/log';
import { useScene } from '../containment/scene';
// Release 0.2.0 wrote this log. Each account is named for what had become of its request. Never regenerate it.
import rows from '../fixtures/case-log-1-containment.json';

const scene = useScene();

it('carries out no old approval, and asks again only where nothing had been done', async () => {
	for (const name of ['declined', 'approved', 'waiting']) scene.directory.add(name, { passwordChangedAt: 0 });
	const contained = scene.directory.add('contained', { isEnabled: false, passwordChangedAt: 0 });
	scene.directory.add('admin', { isAdmin: true, passwordChangedAt: 0 });
	scene.settings.automaticPerHour = 10;
	const log = { tableId: 'log', rowsAfter: async (rowId) => rows.filter(({ id }) => id > rowId) };
	await importLog(scene.tenant.store, log, { tenant: 'main', timeZone: 'UTC' });

	expect(await scene.run()).toEqual(['asked approved', 'asked waiting']);
	expect(scene.directory.writes).toEqual([]);
	expect((await scene.states()).filter((state) => state === 'closed')).toHaveLength(1);

	contained.isEnabled = true;
	scene.clock.pass(2 * 3_600_000);
	await scene.run();
	expect(await scene.states()).not.toContain('closed');
	expect(scene.directory.writes).toEqual([]);
});
