import { hostKey } from '../../core/hosts';
import { addressOf, hostOf, windowsLoginOf } from './forms';
import { names } from './names';
import type { Row } from './leaves';
import type { FoundLogin } from './logins';
import type { Reading } from './reading';

export type StatedRole = 'executive' | 'employee' | 'customer';

const ROLE_WORDS: Array<[StatedRole, string]> = [
	['executive', 'executive executives exec vip'],
	['employee', 'employee employees staff internal corporate'],
	['customer', 'customer customers client consumer'],
];

const ROLE_OF_WORD = new Map(
	ROLE_WORDS.flatMap(([role, words]) => names(words).map((word) => [word, role] as const)),
);

const NO_ROLES = new Map<Row | undefined, StatedRole>();

/** By the row that states it. A bare `type` counts at the top and in a login's row, and not for whatever else is nested. */
export function statedRoles(reading: Reading): ReadonlyMap<Row | undefined, StatedRole> {
	const isPointed = reading.overrides.role !== undefined;
	const named = reading.all('role');
	const bestFirst = named.length > 1 ? named.toSorted((a, b) => a.rank - b.rank) : named;
	const finds = isPointed
		? named.filter(({ rank }) => rank < 0)
		: [...bestFirst, ...reading.all('category'), ...reading.all('passwordType')];
	if (finds.length === 0) return NO_ROLES;
	const roles = new Map<Row | undefined, StatedRole>();
	for (const { row, text } of finds) {
		const role = ROLE_OF_WORD.get(text.toLowerCase());
		if (role && !roles.has(row)) roles.set(row, role);
	}
	return roles;
}

export interface MainLogin {
	login?: FoundLogin;
	statedRole?: StatedRole;
}

/** Of a log's many logins, the one that concerns the watched domain or address most. */
export function mainLoginOf(reading: Reading, logins: FoundLogin[], watched = ''): MainLogin {
	const roles = statedRoles(reading);
	const [first, second] = logins;
	if (!second) return { login: first, statedRole: roles.get(first?.row) ?? roles.get(undefined) };

	const domain = watched.slice(watched.indexOf('@') + 1).toLowerCase();
	const watchedAddress = addressOf(watched);
	const isWatched = (host = '') => domain !== '' && `.${hostKey(host)}`.endsWith(`.${domain}`);
	const mailboxOf = ({ account }: FoundLogin) => addressOf(account?.text ?? '') ?? '';
	const isOurs = (login: FoundLogin) =>
		isWatched(mailboxOf(login).split('@')[1] ?? windowsLoginOf(login.account?.text ?? '')?.domain);
	const weightOf = (login: FoundLogin) =>
		[
			mailboxOf(login) === watchedAddress,
			roles.get(login.row) === 'executive',
			roles.get(login.row) === 'employee',
			isOurs(login),
			isWatched(hostOf(login.site?.text ?? '')),
			login.account !== undefined,
		].reduce((weight, holds) => weight * 2 + Number(holds), 0);
	const weights = logins.map(weightOf);
	const login = logins[weights.indexOf(weights.reduce((a, b) => Math.max(a, b)))] as FoundLogin;
	const inRow = roles.get(login.row);
	// An employee is some shop's customer too.
	const isMisleading = inRow === 'customer' && login.row !== undefined && isOurs(login);
	return { login, statedRole: (isMisleading ? undefined : inRow) ?? roles.get(undefined) };
}
