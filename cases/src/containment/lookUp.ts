import { addressKey } from '../../../nodes/ThreatIntel/core/hosts';
import { byPriority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Account, Directory } from './directories/directory';
import { isSearchable, type Leak } from './leaks';
import type { Settings } from './settings';
import type { Outcome } from './states';

export interface Match {
	account: Account;
	/** Whether a disabled account has the login too. */
	isShared: boolean;
}

export interface Miss {
	outcome: Outcome;
	why: string;
}

/** A directory knows a mailbox without its +tag or Windows prefix, and its domain as punycode. */
const spellingsOf = (term: string) => [...new Set([term, addressKey(term) ?? term])].filter(isSearchable);

/** Why a leak is not taken to the directory, if it is not. */
export function reasonToSkip(leak: Leak, { minPriority }: Settings): 'lesser' | 'notStaff' | undefined {
	const isLesser = byPriority(leak, { priority: minPriority }) > 0;
	const isOfOtherWindowsDomain = /^[\w.-]+\\/.test(leak.term) && spellingsOf(leak.term).length === 0;
	if (leak.isStaff && !isOfOtherWindowsDomain) return isLesser ? 'lesser' : undefined;
	// A stranger's login ranks low, so its priority says nothing where it came along with a device.
	const isWorthNaming = leak.term !== '' && (!isLesser || leak.finding.found.group.by === 'device');
	return isWorthNaming ? 'notStaff' : 'lesser';
}

/** `knownId` is that of an account that the login led to before, and that may have been moved or renamed since. */
export async function lookUp(
	directory: Directory,
	term: string,
	knownId?: string | null,
): Promise<Match | Miss> {
	const spellings = spellingsOf(term);
	if (spellings.length === 0)
		return { outcome: 'notFound', why: 'It was not searched for. No login has such characters.' };
	for (const spelling of spellings) {
		const found = await directory.search(spelling);
		// A leaver's disabled account often keeps the address that an enabled one has now.
		const [first = found[0], second] = found.filter(({ isEnabled }) => isEnabled);
		if (second)
			return { outcome: 'ambiguous', why: 'Several accounts have this login. Find the right one by hand.' };
		if (first) return { account: await directory.read(first.id), isShared: found.length > 1 };
	}
	if (knownId) return { account: await directory.read(knownId), isShared: false };
	return { outcome: 'notFound', why: 'No account has this login.' };
}
