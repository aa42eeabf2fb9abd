import { cached, rememberingLast } from '../../core/remember';
import { best, type Find } from './find';
import { compact } from './names';
import { FORMS, isPlaceholder, TRACK } from './forms';
import { byPlace, type Leaf, type Place } from './leaves';
import type { Overrides } from '../overrides';
import { putInPlace } from './misplaced';
import { isNamedSecret, type Fact } from './rule';
import { RANKS, type Sense, type Vocabulary } from './vocabulary';

/** The overrides that point a fact at a field. */
const POINTERS: Array<[Exclude<keyof Overrides, 'id' | 'secrets' | 'shown' | 'query'>, Fact]> = [
	['password', 'password'],
	['account', 'account'],
	['subject', 'account'],
	['site', 'site'],
	['device', 'device'],
	['malware', 'malware'],
	['source', 'source'],
	['leakedAt', 'leakedAt'],
	['time', 'foundAt'],
	['victimId', 'victimId'],
	['role', 'role'],
	['severity', 'other'],
	['expiresOn', 'expiresOn'],
	['bin', 'bin'],
	['last4', 'last4'],
];

const pointersOf = rememberingLast((overrides: Overrides) => POINTERS.filter(([name]) => overrides[name]));

/** A path as a user typed it, in any case and with or without the brackets of lists. */
export const addressOfPath = cached((path) =>
	path
		.replace(/\[\d*\]|\.\d+(?=\.)/g, '')
		.split('.')
		.map(compact)
		.join('.'),
);

/** A labelled value is found by its label too: `attributes.email`. */
export const addressesOf = byPlace((place) => [
	addressOfPath(place.path),
	addressOfPath(place.steps.join('.')),
]);

export const isAt = (place: Place, path: string): boolean =>
	addressesOf(place).some(
		(address) => address === addressOfPath(path) || address === `${addressOfPath(path)}.value`,
	);

const COOKIE_FILE_LINE = /\t(?:TRUE|FALSE)\t\/[^\t]{0,200}\t(?:TRUE|FALSE)\t/i;
const BASIC_AUTHORIZATION = /\bAuthorization: ?Basic \S/i;

/** Secrets that need no name to be known. */
function secretByForm(text: string): Fact | undefined {
	// Each form below has one of these separators, and few other values do.
	if (text.length < 20 || !/[=^D\t ]/.test(text)) return undefined;
	if (TRACK.test(text)) return 'track';
	return COOKIE_FILE_LINE.test(text) || BASIC_AUTHORIZATION.test(text) ? 'session' : undefined;
}

/** The others only say how to mask their field. */
const isOfUse = (fact: Fact) => fact !== 'other' && fact !== 'figure' && fact !== 'otherId';

const NONE: Find[] = [];

/** What each of a record's leaves says. */
export class Reading {
	/** For each leaf. Undefined where its field is unknown. */
	readonly facts: Array<Fact | undefined>;
	/** The strings and numbers whose fields are unknown. */
	readonly unknown: Leaf[] = [];
	/** Those too whose fields are known only to be harmless. A fact that no name gives away may be among them. */
	readonly unidentified: Leaf[] = [];
	private readonly finds = new Map<Fact, Find[]>();

	constructor(
		readonly leaves: Leaf[],
		private readonly vocabulary: Vocabulary,
		readonly overrides: Overrides,
	) {
		const pointers = pointersOf(overrides);
		this.facts = leaves.map((leaf) => this.read(leaf, pointers));
		this.correctLogins();
	}

	/** Dumps are parsed carelessly, so a field named for the account may hold the password, and the other way round. */
	private correctLogins(): void {
		const corrected = putInPlace(this.all('account'), this.all('password'));
		if (!corrected) return;
		const { accounts, passwords } = corrected;
		this.finds.set('account', accounts);
		this.finds.set('password', passwords);
		const withAccount = new Set(accounts.map(({ leaf }) => leaf));
		const withPassword = new Set(passwords.map(({ leaf }) => leaf));
		this.leaves.forEach((leaf, index) => {
			if (!withAccount.has(leaf) && withPassword.has(leaf)) this.facts[index] = 'password';
			// It stays hidden where it stands, but is no secret that other fields could repeat.
			else if (withAccount.has(leaf) && this.facts[index] === 'password') this.facts[index] = undefined;
		});
	}

	private read(leaf: Leaf, pointers: typeof POINTERS): Fact | undefined {
		const { text } = leaf;
		const isBlank = isPlaceholder(text);
		const named = this.senseOf(leaf, isBlank);
		const isSecret = isNamedSecret(named?.fact);
		const byForm = isSecret ? undefined : secretByForm(text);
		const pointed = pointers.length === 0 ? undefined : this.pointedAt(leaf, pointers);
		// No override makes a secret a fact that is shown.
		const isPointed = pointed && (pointed === 'password' || !(isSecret || byForm));
		const fact = isPointed ? this.fitting(pointed, text) : (byForm ?? named?.fact);
		const rank = isPointed ? RANKS.override : (named?.rank ?? 0);
		if (fact && !isBlank && isOfUse(fact)) this.add({ fact, text, leaf, row: leaf.row, rank });
		if (!isPointed && !byForm && !named?.identifies && typeof leaf.value !== 'boolean' && leaf.value !== '') {
			this.unidentified.push(leaf);
			if (!fact) this.unknown.push(leaf);
		}
		return fact;
	}

	/** The first thing that its name can mean and whose form its value has. */
	private senseOf(leaf: Leaf, isBlank: boolean): Sense | undefined {
		for (const sense of this.vocabulary(leaf.place).senses)
			if (isBlank || sense.fits(leaf.text, leaf.value)) return sense;
		return undefined;
	}

	private pointedAt({ place }: Leaf, pointers: typeof POINTERS): Fact | undefined {
		return pointers.find(([name]) => isAt(place, this.overrides[name] ?? ''))?.[1];
	}

	/** `bin` and `last4` may point at the whole number. */
	private fitting(fact: Fact, text: string): Fact {
		return (fact === 'bin' || fact === 'last4') && !FORMS[fact === 'bin' ? 'bin' : 'code'](text)
			? 'cardNumber'
			: fact;
	}

	private add(find: Find): void {
		const finds = this.finds.get(find.fact);
		if (finds) finds.push(find);
		else this.finds.set(find.fact, [find]);
	}

	all(fact: Fact): Find[] {
		return this.finds.get(fact) ?? NONE;
	}

	best(fact: Fact, counts?: (find: Find) => boolean): Find | undefined {
		return best(this.all(fact), counts);
	}

	conceptsOf({ place }: Leaf): string[] {
		return this.vocabulary(place).concepts;
	}
}
