import { domainOfAddress, hostKey, isUnder } from '../../core/hosts';
import { addressOf, windowsLoginOf } from '../../records/read/forms';
import type { ParsedRecord } from '../../records/record';

/* The ways in which a record can mention what Look Up is asked about. */

export const isWithin = (domain: string, host: string): boolean => isUnder(new Set([domain]), host);

const loginsOf = ({ details }: ParsedRecord) => [details, ...(details.logins ?? [])];

const accountsOf = (record: ParsedRecord) =>
	loginsOf(record).flatMap(({ account }) => account?.toLowerCase() ?? []);

/** `example.com\jdoe` is jdoe@example.com. */
function mailboxOf(account: string): string | undefined {
	const windows = windowsLoginOf(account);
	return windows?.domain.includes('.') ? `${windows.name}@${windows.domain}` : addressOf(account);
}

/** An executive's list is asked for by their address, so all of its records are about that address. */
const addressesOf = (record: ParsedRecord) =>
	[record.domain, record.summary.accountAddress, ...accountsOf(record)].flatMap(
		(account) => (account && mailboxOf(account)) || [],
	);

const hostsOf = (record: ParsedRecord) =>
	[record.details.host, ...loginsOf(record).map(({ site }) => site)].flatMap((host) => host || []);

export const mentionsAddress = (record: ParsedRecord, mailbox: string): boolean =>
	addressesOf(record).includes(mailbox);

/** A login without a Windows domain stands for that login under any. */
export const mentionsLogin = (record: ParsedRecord, login: string): boolean =>
	accountsOf(record).some((account) => {
		const windows = windowsLoginOf(account);
		const usual = windows ? `${windows.domain}\\${windows.name}` : account;
		return account === login || usual === login || usual.endsWith(`\\${login}`);
	});

/** `LT-7` stands for `lt-7.corp.local` too. */
export function mentionsDevice({ details }: ParsedRecord, name: string): boolean {
	const device = details.device?.toLowerCase().replaceAll('’', "'");
	return device === name || device?.startsWith(`${name}.`) === true;
}

/** Of a CVE, a flaw, a document, a ransomware victim or its group. */
export const mentionsName = ({ details }: ParsedRecord, name: string): boolean =>
	[details.name, details.victim, details.group].some((text) => text?.toLowerCase() === name);

/** The host itself, one under it, or an address there. All records of a watched domain's lists count as under it. */
export function mentionsHost(record: ParsedRecord, name: string): boolean {
	const hosts = [record.domain ?? '', ...hostsOf(record), ...addressesOf(record).map(domainOfAddress)];
	return hosts.some((host) => isWithin(name, host));
}

/** A host that goes by one word, such as `intranet`. */
export function mentionsMachine({ details }: ParsedRecord, name: string): boolean {
	return details.host?.toLowerCase() === name || details.site?.toLowerCase() === name;
}

export function mentionsIp(record: ParsedRecord, ip: string): boolean {
	// In a credential, a field by that name is the victim's own address.
	const scanned = record.kindName === 'credential' ? undefined : record.raw.text('ip');
	return [...hostsOf(record), scanned].some((host) => host && hostKey(host) === ip);
}

/** A number that the service masked may belong to the BIN. */
export const mentionsBin = ({ kindName, summary }: ParsedRecord, bin: string): boolean =>
	kindName === 'card' && (summary.secret ?? bin).startsWith(bin);
