import { isRecord, textOf } from '../../core/json';
import type { Fields } from '../../records/read/fields';
import type { Fact, Kind, Text, View } from './kind';

function referencesOf({ record: { references } }: Fields): string[] {
	if (!Array.isArray(references)) return [];
	return references.flatMap((reference) => textOf(isRecord(reference) ? reference.url : reference) ?? []);
}

const describe = ({ fields, subject }: View): Text => ({
	headline: 'Published vulnerability',
	titleParts: [
		[': ', subject.name],
		[', ', fields.text('description')],
	],
	summary: 'The service lists a CVE that may affect you.',
	facts: [
		['CVE', subject.name],
		['CVSS score', fields.text('score')],
		['Weakness', fields.text('weaknessid')],
		['Details', fields.text('description'), 900],
		...referencesOf(fields)
			.slice(0, 3)
			.map((url): Fact => ['Reference', url]),
	],
	nextSteps: [
		'Check whether you run an affected version.',
		"Patch it or apply the vendor's workaround, first where it faces the internet.",
	],
});

export const cve: Kind = {
	describe,
	// A domain lists a CVE once, so its group says the same.
	describeGroup: ({ lead }) => describe(lead),

	ocsf: {
		class: 'vulnerability',
		attributes({ fields, subject, findingId }) {
			const weakness = fields.text('weaknessid');
			const desc = fields.text('description');
			// `cvss` needs a version, which the service does not give, so the score stays in `unmapped`.
			const known = subject.name
				? { cve: { uid: subject.name, desc, related_cwes: weakness && [{ uid: weakness }] } }
				: { advisory: { uid: findingId, desc } };
			return { vulnerabilities: [{ ...known, references: referencesOf(fields) }] };
		},
	},
};
