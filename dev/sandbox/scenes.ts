import { randomBytes } from 'node:crypto';
import type { Fields } from './http';
import { seeded } from './seed';
import type { Service } from './service';

const [DOMAIN] = seeded.domains;
const DAY_MS = 86_400_000;

const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();

/** The service is not known to rate or label its leaks, so a scene must rank without that help. */
const UNRATED = { severity: undefined, victim_type: undefined };

export const LAPTOP = { device: 'LT-FINANCE-07', logins: 40, sessions: ['vpn', 'sso'] } as const;

/** An employee's laptop is infected: 40 logins under three accounts, two of them with session cookies. */
export function infectLaptop({ records }: Service, device: string = LAPTOP.device): Fields[] {
	const accounts = [`test.clerk@${DOMAIN}`, 'test.clerk@mail.example', 'tclerk'];
	const infection = { source: 'Stealer log', computer_name: device, malware_family: 'Lumma' };
	const infectedAt = daysAgo(1);
	return records.addMany('credential', DOMAIN, LAPTOP.logins, (index) => {
		const session = LAPTOP.sessions[index];
		const host = `${session ?? `app-${index}`}.${DOMAIN}`;
		return {
			...UNRATED,
			...infection,
			infected_at: infectedAt,
			email: accounts[session ? 0 : index % accounts.length],
			url: `https://${host}/login`,
			cookies: session && [{ name: 'session', value: randomBytes(16).toString('hex'), domain: host }],
		};
	});
}

const OLD_PASSWORDS = 300;

/** Passwords that leaked a year ago. Add them before the trigger's baseline. */
export function oldPasswords({ records }: Service, count = OLD_PASSWORDS) {
	const logins = Array.from({ length: count }, (_, index) => ({
		...UNRATED,
		email: `test.person${index}@${DOMAIN}`,
		password: randomBytes(9).toString('base64url'),
		url: `https://portal.${DOMAIN}/login`,
	}));
	const list = (changes: (index: number) => Fields) =>
		records.addMany('credential', DOMAIN, count, (index) => ({ ...logins[index], ...changes(index) }));
	list(() => ({ source: 'Forum dump', created_at: daysAgo(365) }));
	return {
		/** They return as new rows of a new combo list, half of them without their site. */
		comeRound: () => list((index) => ({ source: 'Combo list', ...(index % 2 === 1 && { url: undefined }) })),
	};
}

export const FLAW = { name: 'Debug endpoint discloses environment variables', hosts: 60 } as const;

/** One flaw appears on 60 hosts. */
export function spreadFlaw({ records }: Service) {
	const appear = (hosts: number) =>
		records.addMany('vulnerability', DOMAIN, hosts, (index) => ({
			host: `web-${index + 1}.${DOMAIN}`,
			name: FLAW.name,
			severity: 'high',
			type: 'http',
		}));
	let rows = appear(FLAW.hosts);
	return {
		fix: () => records.remove(rows),
		/** On the first host, under a new row ID. */
		comeBack: () => (rows = appear(1)),
	};
}

export interface Scene {
	story: string;
	play(): unknown;
}

/** In the order in which they are played. Call it before a trigger's baseline. */
export function scenesOf(service: Service) {
	const passwords = oldPasswords(service);
	let flaw: ReturnType<typeof spreadFlaw>;
	return {
		laptop: {
			story: `An employee's laptop is infected: ${LAPTOP.logins} logins, with session cookies for the VPN and single sign-on.`,
			play: () => infectLaptop(service),
		},
		comboList: {
			story: `${OLD_PASSWORDS} old passwords come round again in a new combo list.`,
			play: passwords.comeRound,
		},
		flaw: { story: `One flaw appears on ${FLAW.hosts} hosts.`, play: () => (flaw = spreadFlaw(service)) },
		fix: { story: 'It is fixed on all of them.', play: () => flaw.fix() },
		relapse: { story: 'It comes back on one.', play: () => flaw.comeBack() },
	} satisfies Record<string, Scene>;
}
