import { cardNumberOf, fileOf, hasClearSecret, MASKED_PASSWORD } from './records';

const LABELS = { 'Stealer log': 'Infostealer', 'Combo list': 'Combination list', Forum: 'Underground forum' };
const otherLabel = (label) => LABELS[label] ?? Object.keys(LABELS).find((first) => LABELS[first] === label);

const label = ({ source }) => ({ source: otherLabel(source) });
const tidy = ({ url }) => ({ url: url.replace('//www.', '//') });
/** Without a time, a row with another ID is relisted, unless it holds a session or had no ID. */
export const isRenumberingAnEdit = (record) =>
	!!(record.created_at ?? record.cookies ?? !(record.id ?? record.cardid));

const renumber = (idField) => (record) =>
	isRenumberingAnEdit(record) && { [idField]: `row-${record.serial}-${record.edition + 1}` };

/** By kind, what a provider does to an old row: each gives the changed fields. `secret` is the row's own, in clear. */
const EDITS = {
	credential: {
		label,
		tidy,
		renumber: renumber('id'),
		fill: ({ serial, computer_name }) => ({ computer_name: computer_name ?? `LT-${serial}` }),
		// Masked, the rows of one account could not be told apart without an ID.
		mask: (record, secret) =>
			(record.id || !record.email.startsWith('shared')) && {
				password: hasClearSecret(record) ? MASKED_PASSWORD : secret,
			},
		// Other cookies would be another theft.
		gainSession: ({ serial, cookies }) =>
			!cookies && { cookies: [{ name: 'session', value: `cookie-${serial}` }] },
		gainMalware: () => ({ malware_family: 'Lumma' }),
		// Without an ID and a password to compare, another day is another infection.
		correctDay: (record) =>
			record.infected_at &&
			record.id &&
			hasClearSecret(record) && { infected_at: `2029-10-${10 + (record.edition % 20)}` },
		promote: () => ({ victim_type: 'employee' }),
	},
	card: {
		label,
		renumber: renumber('cardid'),
		fill: () => ({ nameoncard: 'TEST HOLDER' }),
		mask: (record, secret) => ({
			cardnumber: hasClearSecret(record) ? secret.replace(/(?<=.{6}).(?=.{4})/g, '*') : secret,
		}),
		gainCode: () => ({ cvv: '737' }),
	},
	document: {
		label,
		tidy,
		renumber: renumber('id'),
		fill: ({ serial }) => ({ sha256: String(serial).padStart(64, 'ab') }),
		renewLink: ({ url, edition }) => ({ url: url.replace(/sig=.*/, `sig=v${edition + 1}`) }),
	},
};

/** The fields that an edit changes in a record, if any. Each kind has its own edits, so `choice` counts through them. */
export function editOf(kind, choice, record, secret) {
	const edits = Object.entries(EDITS[kind] ?? {});
	if (edits.length === 0 || record.odd) return undefined;
	const [, edit] =
		typeof choice === 'string' ? edits.find(([name]) => name === choice) : edits[choice % edits.length];
	const fields = edit(record, secret) || {};
	const isChange = ([name, value]) => JSON.stringify(record[name]) !== JSON.stringify(value);
	return Object.entries(fields).some(isChange) ? fields : undefined;
}

/** Real news that looks much like an edit of `record`: the fields in which the new row differs, if it can be made. */
export const LOOKALIKES = {
	newPassword: (record, serial) => record.password && { password: `Password-${serial}` },
	// Without a device, the old row may merely have been filled in since.
	secondInfection: (record, serial, first) =>
		first.computer_name && hasClearSecret(record) && { computer_name: `LT-${serial}` },
	stranger: ({ email, cardnumber, filename }, serial) =>
		(email && { email: `user${serial}@example.com` }) ??
		(cardnumber && { cardnumber: cardNumberOf(serial) }) ??
		(filename && fileOf(serial)),
};
