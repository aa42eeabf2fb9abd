import type { Signal } from '../../records/facts';
import { refang } from '../../records/victim';
import type { Kind, Text, View } from './kind';

const DO_NOT_VISIT =
	'Do not open the leak site from a work device, and do not contact the group without counsel.';

const ADVICE = {
	watchedDomain: {
		summary: 'A ransomware group names one of your domains as its victim. Assume that it has stolen data.',
		nextSteps: [
			'Start your incident response now, and tell management, counsel and your insurer.',
			'Look for the intrusion, and keep the logs: the group may still have access.',
			'Protect your backups, and check that they can be restored.',
			'Find out what was taken, and check whether and by when it must be reported.',
			DO_NOT_VISIT,
		],
	},
	watchedKeyword: {
		summary: 'A ransomware group names a victim that matches one of your keywords.',
		nextSteps: [
			'Check whether it is you, a subsidiary or a supplier, or only has a similar name.',
			'If it is yours, start your incident response.',
			'If it is a supplier, ask what of yours it held, and review its accounts and network access.',
			DO_NOT_VISIT,
		],
	},
	other: {
		summary: 'A ransomware group names a victim that is on none of your watchlists.',
		nextSteps: ['Check whether you do business with it. If so, ask what of yours it held.', DO_NOT_VISIT],
	},
};

function adviceOn(signals: Signal[]) {
	if (signals.includes('watchedDomain')) return ADVICE.watchedDomain;
	return signals.includes('watchedKeyword') ? ADVICE.watchedKeyword : ADVICE.other;
}

/** A description defangs its values itself, and would spoil brackets that are there already. */
const plain = (text?: string | null) => text && refang(text);

const describe = ({ fields, subject, details, signals }: View): Text => ({
	headline: 'Ransomware victim',
	titleParts: [
		[': ', subject.name],
		[', named by ', details.group],
	],
	...adviceOn(signals),
	facts: [
		['Victim', subject.name],
		['Site', details.site],
		['Group', details.group],
		['Post', plain(details.link)],
		['The post says', plain(fields.own(['description', 'summary'])?.text), 600],
	],
});

export const ransomware: Kind = {
	describe,

	describeGroup: ({ lead, members }) => ({
		...describe(lead),
		lists: [['Further posts', members.slice(1).map(({ details }) => plain(details.link))]],
	}),

	ocsf: {
		class: 'detection',
		attributes: ({ subject: { name, id }, details: { group } }) => ({
			resources: [{ name, uid: id, type: 'Organization' }],
			malware: group
				? [{ name: group, classification_ids: [10], classifications: ['Ransomware'] }]
				: undefined,
		}),
	},
};
