import { DAY_MS, HOUR_MS, MINUTE_MS, toIso } from '../../../nodes/ThreatIntel/core/time';
import { Random } from '../../../dev/sandbox/random';
import { flaw, leak, recordStatuses, Story } from './story';

const FLAWS = ['Directory listing', 'Default login', 'Open redirect', 'Outdated TLS', 'Exposed admin panel'];
const PRIORITIES = ['P1', 'P2', 'P2', 'P3', 'P3', 'P4'];

/** Fourteen made-up weeks of a small team, for the overview's picture. */
export async function recordSampleQuarter(store) {
	const random = new Random(7);
	const now = Date.now();
	const start = now - 98 * DAY_MS;
	const upTo = (ms) => 1 + random.below(ms);

	for (let serial = 1; serial <= 170; serial++) {
		const at = start + upTo(95 * DAY_MS);
		const priority = random.pick(PRIORITIES);
		const isLeak = priority <= 'P2';
		const finding = isLeak
			? leak(`user${serial}`, priority)
			: flaw(`${random.pick(FLAWS)} ${serial}`, priority, { host: `app${serial}` });
		const story = new Story(store, finding, at).filed(at + upTo(4 * MINUTE_MS), `SEC-${100 + serial}`);
		if (isLeak) story.contained(at + 5 * MINUTE_MS + upTo(HOUR_MS));
		const closedAt = at + 2 * HOUR_MS + upTo((isLeak ? 2 : 24) * DAY_MS);
		if (!isLeak && serial % 12 === 0)
			story.accepted(at + DAY_MS, now + serial * DAY_MS, 'The vendor has no fix yet');
		else if (closedAt < now) story.closed(closedAt);
		await story.id;
	}
	const ago = (hours) => now - hours * HOUR_MS;
	await new Story(store, flaw('SQL injection', 'P1', { host: 'shop' }), ago(210)).filed(ago(210), 'SEC-119')
		.id;
	await new Story(store, leak('cfo', 'P1'), ago(5)).filed(ago(5), 'SEC-301').asked(ago(5)).id;
	await new Story(store, flaw('Default login', 'P2'), ago(30)).refused(ago(30), 'Component is required').id;

	const outage = { cause: 'The service was unavailable', from: toIso(ago(963)), to: toIso(ago(960)) };
	await recordStatuses(store, start, now, { incidents: { [ago(960)]: [outage] } });
}
