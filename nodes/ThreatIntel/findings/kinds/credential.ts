import { MASK } from '../../core/span';
import type { Login, Role, Signal } from '../../records/facts';
import { adviceOn } from './credentialAdvice';
import { counted, joined, leakDay, OUR_WORDS, type Kind, type List, type View } from './kind';

const STOLEN: Partial<Record<Signal, string>> = {
	plaintext: 'password in clear',
	hashed: 'password hash',
	session: 'session cookie or token',
};

const stolenOf = (signals: Signal[]) => joined(', ', ...signals.map((signal) => STOLEN[signal]));

const known = (role?: Role) => (role === 'unknown' ? undefined : role);

/** The whole address of the sign-in page, where the site was read from one. */
function serviceOf({ fields, sitePath, details: { site } }: View): string | undefined {
	const address = site ? fields.at(sitePath ?? 'url')?.text : undefined;
	return site && address?.toLowerCase().includes(site) && !address.includes(MASK)
		? address
		: (site ?? undefined);
}

const loginsOf = ({ subject, details }: View): Login[] =>
	details.logins ?? [{ account: subject.name ?? null, site: details.site ?? null }];

const loginLists = (logins: Login[]): List[] => [
	['Accounts', logins.map(({ account }) => account)],
	['Sites', logins.map(({ site }) => site)],
];

export const credential: Kind = {
	fingerprint: { field: 'passwordFingerprint' },

	describe(view) {
		const {
			subject: { name, role },
			details,
			signals,
		} = view;
		const { summary, nextSteps } = adviceOn(signals, role);
		return {
			headline: known(role) ? `Leaked ${role} credential` : 'Leaked credential',
			titleParts: [
				[': ', name],
				[' on ', details.site],
			],
			summary,
			facts: [
				['Account', name],
				['Role', known(role), OUR_WORDS],
				['Service', serviceOf(view)],
				['Stolen', stolenOf(signals), OUR_WORDS],
				['Source', details.source],
				['Device', details.device],
				['Malware', details.malware],
				[signals.includes('malware') ? 'Infected' : 'Leaked', leakDay(view)],
			],
			lists: details.logins ? loginLists(details.logins) : undefined,
			nextSteps,
		};
	},

	describeGroup({ group, lead, members, unlisted = 0, role, signals }) {
		const logins: Login[] = [];
		for (const member of members) logins.push(...loginsOf(member));
		const ofDevice = group.by === 'device';
		const isInfected = ofDevice && signals.includes('malware');
		const count = counted(logins.length + unlisted, 'login');
		// Of a record with several logins it is not known whose the session is.
		const withSession = members.filter((view) => view.signals.includes('session') && !view.details.logins);
		return {
			headline:
				joined(' ', isInfected ? 'Infected' : 'Leaked', known(role), isInfected ? 'device' : 'credentials') ??
				'',
			titleParts: [
				[': ', ofDevice ? group.name : lead.subject.name],
				logins.length === 1 && !ofDevice ? [' on ', lead.details.site] : [', ', count],
			],
			...adviceOn(signals, role),
			facts: [
				['Device', ofDevice ? group.name : undefined],
				['Role', known(role), OUR_WORDS],
				['Stolen', joined(': ', count, stolenOf(signals))],
				[signals.includes('malware') ? 'Infected' : 'Leaked', leakDay(lead)],
			],
			lists: [
				['Malware', members.map(({ details }) => details.malware)],
				['Sources', members.map(({ details }) => details.source)],
				['Sessions for', withSession.map(({ details }) => details.site)],
				...loginLists(logins),
			],
		};
	},

	ocsf: {
		class: 'detection',
		attributes(view) {
			const { name, id } = view.subject;
			const { device, malware } = view.details;
			const site = serviceOf(view);
			const isAddress = /^[\w.+-]{1,64}@[a-z\d-]{1,63}\.[a-z\d.-]{1,190}$/i.test(name ?? '');
			const user = { name, uid: id, email_addr: isAddress ? name : undefined };
			return {
				evidences: [{ user, url: site && { url_string: site } }],
				device: device ? { name: device, type_id: 0 } : undefined,
				// OCSF has no class for an infostealer. Spyware is the nearest.
				malware: malware
					? [{ name: malware, classification_ids: [17], classifications: ['Spyware'] }]
					: undefined,
			};
		},
	},
};
