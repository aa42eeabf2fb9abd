// How a ticket's status is read and changed, in any system.
import { Fault } from '../../../../nodes/ThreatIntel/core/fault';
import type { Closing, StatusChange } from './system';

/** A site that was set up in German or Dutch keeps these names, whichever language a request asks for. */
const TRANSLATIONS = {
	Done: ['Fertig', 'Erledigt', 'Gereed', 'Klaar'],
	Resolved: ['Gelöst', 'Opgelost'],
	Closed: ['Geschlossen', 'Gesloten'],
	"Won't Do": ['Wird nicht erledigt', 'Wird nicht gemacht', 'Wordt niet gedaan'],
	"Won't Fix": ['Wird nicht behoben', 'Wordt niet opgelost'],
	Declined: ['Abgelehnt', 'Afgewezen'],
	Canceled: ['Cancelled', 'Abgebrochen', 'Storniert', 'Geannuleerd'],
	'False positive': ['Falsch positiv', 'Fehlalarm', 'Vals positief'],
	Task: ['Aufgabe', 'Taak'],
};

const lettersOf = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const ENGLISH = new Map(
	Object.entries(TRANSLATIONS).flatMap(([english, others]) =>
		others.map((other) => [lettersOf(other), lettersOf(english)]),
	),
);

const meaningOf = (name: string) => ENGLISH.get(lettersOf(name)) ?? lettersOf(name);

/** Whether a name is in a list of the settings, however it is spelled there. */
export const isAmong = (names: string[], name: string | undefined): boolean =>
	name !== undefined && names.some((one) => meaningOf(one) === meaningOf(name));

export function howClosed(wontDo: string[], ...names: Array<string | undefined>): Closing['how'] {
	if (names.some((name) => isAmong(['False positive'], name))) return 'falsePositive';
	return names.some((name) => isAmong(wontDo, name)) ? 'wontDo' : 'done';
}

export const DONE: StatusChange = { outcome: 'done' };
export const needsPerson = (reason: string): StatusChange => ({ outcome: 'needsPerson', reason });

/** A change of status that a system's rules refuse will be refused tomorrow too, so it is left to a person. */
export async function unlessRefused(change: Promise<StatusChange>): Promise<StatusChange> {
	try {
		return await change;
	} catch (error) {
		const isRefusal = error instanceof Fault && (error.code === 'rejected' || error.code === 'scope');
		// A conflict means only that someone else wrote at the same moment.
		if (isRefusal && error.details.status !== 409) return needsPerson(error.message);
		throw error;
	}
}
