import type { Login, Signal } from './facts';
import { MAX_LOGINS, type Leak } from './leak';
import { addressOf, FORMS, hostOf } from './read/forms';
import { statedRoles, type StatedRole } from './read/mainLogin';
import { exactTextOf } from './read/find';
import type { RecordFacts } from './recordFacts';
import { subjectFieldOf } from './read/fieldNames';

/** What ranking and text need of a credential or a card, besides its details. */
export interface LeakSummary {
	/** Those that need no clock and no memory. */
	signals: Signal[];
	/** What a fingerprint is made from: the card's digits or the main login's password, unless they are withheld. */
	secret?: string;
	/** The main one, unmasked: for working out a role, and not for showing. */
	login?: Login;
	/** Unmasked, as `addressKey` spells it. */
	accountAddress?: string;
	statedRole?: StatedRole;
	/** For each of `details.logins`, what its own row says. */
	loginRoles?: Array<StatedRole | undefined>;
	/** The field that the site was read from. */
	sitePath?: string;
	/** The first instant after a card's last month. */
	expiresAt?: number;
	cardLength?: number;
}

function ofCard({ expiresAt }: RecordFacts, { contents: { card } }: Leak): LeakSummary {
	return {
		signals: card.hasSecurityCode ? ['securityCode'] : [],
		secret: card.wholeNumber,
		expiresAt,
		cardLength: card.maskedNumber?.replace(/[ -]/g, '').length,
	};
}

function ofCredential({ raw, overrides }: RecordFacts, { contents, main }: Leak): LeakSummary {
	const { credential, reading } = contents;
	// Where it is unsure which of two values is the password, both are hidden, and the address still tells whose it is.
	const account =
		main.login?.account ??
		credential.passwords.find(({ text }) => FORMS.address(text)) ??
		subjectFieldOf('credential', raw, overrides.subject);
	const password = main.login?.passwords.find((find) => credential.formOf(find) !== 'withheld');
	const roles = credential.logins.length > 1 ? statedRoles(reading) : undefined;
	return {
		signals: credential.signals,
		secret: password && exactTextOf(password),
		login: { account: account?.text ?? null, site: hostOf(main.login?.site?.text ?? '') ?? null },
		accountAddress: account && addressOf(account.text),
		statedRole: main.statedRole,
		loginRoles: roles && credential.logins.slice(0, MAX_LOGINS).map(({ row }) => row && roles.get(row)),
		sitePath: main.login?.site?.leaf.place.path,
	};
}

export const summaryOf = (facts: RecordFacts, leak: Leak): LeakSummary =>
	(facts.kind === 'card' ? ofCard : ofCredential)(facts, leak);
