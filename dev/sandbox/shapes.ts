import type { Fields } from './http';

/*
 * The service does not publish its credential record, so the sandbox can serve it in shapes that have little in common.
 * Each is made from the flat record as it is stored, and keeps any field that it does not know.
 */

const timeOf = (date: unknown) => (typeof date === 'string' ? new Date(date) : undefined);
const epochOf = (date: unknown, unitMs: number) => timeOf(date) && Math.floor(Number(timeOf(date)) / unitMs);
const compactOf = (date: unknown) =>
	timeOf(date)
		?.toISOString()
		.replace(/[-:]|\.\d+/g, '');

/** Leaves out an object that would hold nothing. */
const unlessEmpty = (fields: Fields) =>
	Object.values(fields).some((value) => value !== undefined) ? fields : undefined;

function partsOf(record: Fields) {
	const { id, email, password, url, source, cookies, victim_type: role, ...others } = record;
	const {
		computer_name: device,
		malware_family: malware,
		infected_at: infected,
		created_at: found,
		...rest
	} = others;
	return { id, email, password, url, source, cookies, role, device, malware, infected, found, rest };
}

type Parts = ReturnType<typeof partsOf>;

const SHAPES = {
	/** Objects within objects, camelCase and epoch milliseconds, beside the mail domain and a C2 address. */
	nested: (parts: Parts): Fields => ({
		recordId: parts.id,
		victim: { emailAddress: { value: parts.email }, type: parts.role },
		domain: String(parts.email).split('@')[1],
		secret: { kind: 'plaintext', clearText: parts.password },
		service: unlessEmpty({ loginUrl: parts.url }),
		breach: unlessEmpty({ title: parts.source }),
		infection: unlessEmpty({
			machine: unlessEmpty({ name: parts.device }),
			stealer: parts.malware && { family: parts.malware, c2: { url: 'http://panel.example/gate' } },
			date: epochOf(parts.infected, 1),
		}),
		sessionCookies: parts.cookies,
		firstSeen: epochOf(parts.found, 1),
	}),

	/** A log with a list of logins, no ID of its own, and figures that change with every request. */
	log: (parts: Parts): Fields => ({
		dump_name: parts.source,
		pc_name: parts.device,
		stealer_name: parts.malware,
		date_compromised: compactOf(parts.infected),
		date_uploaded: compactOf(parts.found),
		passwords: [{ type: parts.role, host: parts.url, usr: parts.email, pwd: parts.password }],
		cookies: parts.cookies,
		last_crawled: new Date().toISOString(),
		times_seen: Date.now() % 1000,
	}),

	/** A `url:user:password` line, with all else in a list of keys and values. */
	line: (parts: Parts): Fields => ({
		uuid: parts.id && `row-${parts.id}`,
		raw: [parts.url, parts.email, parts.password].filter(Boolean).join(':'),
		ts: epochOf(parts.found, 1000),
		attributes: Object.entries({
			'Leak Name': parts.source,
			'Account Type': parts.role,
			Hostname: parts.device,
			Malware: parts.malware,
			'Infection Date': parts.infected,
			Cookies: parts.cookies,
		}).flatMap(([key, value]) => (value === undefined ? [] : { key, value })),
	}),
};

export type CredentialShape = 'flat' | keyof typeof SHAPES;

export const CREDENTIAL_SHAPES = ['flat', ...Object.keys(SHAPES)] as CredentialShape[];

export function inShape(shape: CredentialShape, record: Fields): Fields {
	if (shape === 'flat') return record;
	const parts = partsOf(record);
	return { ...SHAPES[shape](parts), ...parts.rest };
}
