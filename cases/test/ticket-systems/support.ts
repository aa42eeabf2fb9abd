import { attempt } from '../../../nodes/ThreatIntel/core/fault';

export const MARK = 'ab'.repeat(16);

export const markOf = (number) => number.toString(16).padStart(32, '0');

export const newTicket = (changes = {}) => ({
	title: 'Leaked password of ada@example.com',
	description: 'It leaked.\n\nRef 1',
	priority: 'P2',
	dueOn: '2026-06-18',
	kind: 'credential',
	labels: ['credential'],
	mark: MARK,
	serial: 0,
	destination: {},
	...changes,
});

/** Files a ticket, and gives it as the system then has it. */
export async function file(system, changes = {}) {
	const { id } = await system.create(newTicket(changes));
	return await system.read(id);
}

export const faultOf = async (promise) => await attempt(() => promise);

export const namesOf = (tickets) => tickets.map(({ name }) => name);
