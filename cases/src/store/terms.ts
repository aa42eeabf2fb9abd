import { addressKey, hostKey } from '../../../nodes/ThreatIntel/core/hosts';
import { isLeak } from '../../../nodes/ThreatIntel/core/kinds';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import type { CaseTermRow, TermType } from '../database/tables/cases';
import { BIN_LENGTH, type Found } from './found';

const MAX_TERM_LENGTH = 320;

/** A scanner names the CVE in its finding's name. */
export const cvesIn = (text: string): string[] => text.toUpperCase().match(/\bCVE-\d{4}-\d{4,9}\b/g) ?? [];

/** One spelling for what people search by, whether it was typed or came from the service. */
export function spellTerm(type: TermType, text: string): string {
	const line = oneLine(text, MAX_TERM_LENGTH);
	if (type === 'bin') return line.replace(/[ -]/g, '').slice(0, BIN_LENGTH);
	if (type === 'host' || type === 'domain') return hostKey(line);
	return (type === 'account' ? addressKey(line) : undefined) ?? line.toLowerCase();
}

export const termOf = (caseId: string, type: TermType, text: string): CaseTermRow => ({
	value: spellTerm(type, text),
	type,
	caseId,
});

export const accountsOf = ({ kind, subject, details }: Found): Array<string | null> =>
	kind === 'credential'
		? (details.logins?.map(({ account }) => account) ?? [details.account ?? subject.name])
		: [];

export function hostOf({
	kind,
	subject,
	details,
}: Pick<Found, 'kind' | 'subject' | 'details'>): string | undefined {
	if (isLeak(kind)) return undefined;
	return details.host ?? (kind === 'cve' ? undefined : subject.name);
}

export function termsOf(caseId: string, found: Found): CaseTermRow[] {
	const { group, subject, details, target, watchlists } = found;
	const flaw = group.by === 'flaw' ? group.name : undefined;
	const texts: Array<[TermType, Array<string | null | undefined>]> = [
		['account', accountsOf(found)],
		['device', [details.device]],
		['host', [hostOf(found)]],
		['flaw', flaw ? [flaw, ...cvesIn(`${flaw} ${subject.name}`)] : []],
		['bin', group.by === 'bin' ? [group.name, target] : []],
		['victim', group.by === 'victim' ? [subject.name, details.site, details.group] : []],
		['domain', group.by === 'bin' || group.by === 'victim' || target.includes('@') ? [] : [target]],
		['watchlist', watchlists.flatMap(({ id, name }) => [id, name])],
	];
	return texts.flatMap(([type, values]) =>
		values.flatMap((text) => (text ? termOf(caseId, type, text) : [])),
	);
}
