import { mapInSteps } from '../../../nodes/ThreatIntel/core/steps';
import type { Finding } from '../../../nodes/ThreatIntel/findings/finding';
import type { ParsedRecord } from '../../../nodes/ThreatIntel/records/record';
import type { Emission, Plan } from '../../../nodes/ThreatIntel/trigger/plan';
import { digestOf } from '../digest';
import { KEY_TAG_LENGTH, toFound, type Extras, type Found } from '../store/found';

/** A shorter ID is a serial number of some list, which two devices can share. */
const MIN_HARDWARE_ID_LENGTH = 8;

function hardwareIdOf(record: ParsedRecord): string | undefined {
	const id =
		record.facts.leak?.contents?.credential.deviceId?.text.toLowerCase().replace(/[^a-z\d]/g, '') ?? '';
	// Firmware that has no ID reports all zeros, or all F.
	return id.length >= MIN_HARDWARE_ID_LENGTH && new Set(id).size > 1 ? digestOf(id) : undefined;
}

/** The hashes are keyed from the service's credential, so nobody who has the database alone can test a guess. */
function extrasOf({ record, open }: Emission, key: string, keyTag: string): Extras {
	const { secret } = record.summary;
	const secretId = secret && keyTag + digestOf(key, record.subject.id, secret);
	if (record.kindName === 'card') return { numberId: secretId };
	if (record.kindName !== 'credential') return { open };
	// Of a record with several logins, the other passwords are not in the hash.
	return { passwordId: record.details.logins ? undefined : secretId, hardwareId: hardwareIdOf(record) };
}

/** Turns what the engine emits into what the database keeps. */
export async function toFindings(plan: Plan, emissions: Emission[]): Promise<Found[]> {
	const key = plan.keyedHash('cases').toString('hex');
	const keyTag = digestOf(key).slice(0, KEY_TAG_LENGTH);
	const findings = (await plan.present(emissions)) as unknown as Finding[];
	return await plan.inTurns(
		mapInSteps([...emissions.entries()], ([index, emission]) =>
			toFound(findings[index] as Finding, extrasOf(emission, key, keyTag)),
		),
	);
}
