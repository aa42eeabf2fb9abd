import type { Json } from '../../core/json';
import type { KindName } from '../../core/kinds';
import { leakDayOf } from './claims';
import { hexId } from '../../core/hexId';
import type { Contents } from '../read/contents';
import { FORMS } from '../read/forms';
import { compact, names } from '../read/names';
import { exactTextOf, findAt, type Find } from '../read/find';
import { isAt, type Reading } from '../read/reading';

type Show = (find: Find) => string;

/** What may change while a leak stays the same. Figures and times are known by their form. */
const CHANGING_CONCEPTS = names('status rating label remark last changed count reference');
const RATING = /^(?:none|info|informational|low|medium|moderate|high|critical)$/;
const CRYPTIC_NAME_LENGTH = 3;
/** Enough to tell a second password in a row with the same ID, and too little to confirm a guess. */
const TELLTALE_DIGITS = 4;

const isAtTop = ({ row }: Find) => !row;

/** A nested ID is an owner's, or one login's of many. */
export function ownIdsOf(reading: Reading): Find[] {
	const { id: paths } = reading.overrides;
	if (!paths) {
		const id = reading.best('id', isAtTop);
		return id ? [id] : [];
	}
	const leaves = paths.map((path) =>
		reading.leaves.find(({ place, value }) => isAt(place, path) && value !== ''),
	);
	return leaves.every((leaf) => leaf !== undefined) ? leaves.map((leaf) => findAt(leaf, 'id')) : [];
}

const plainly: Show = ({ text }) => text;

/** Addresses and host names have no case. A path or an ID has. */
const spelled = (find: Find | undefined, show: Show): string => {
	if (!find) return '';
	const text = show(find);
	return find.fact === 'id' || text.includes('/') ? text : text.toLowerCase();
};

function credentialParts({ reading, credential }: Contents, hasId: boolean, show: Show): Json[] {
	const app = reading.best('app');
	const logins = credential.logins.map(
		({ account, site }) => `${spelled(account, show)} ${spelled(site ?? app, show)}`,
	);
	return [
		logins.length > 1 ? logins.sort() : logins,
		spelled(credential.deviceName, show),
		spelled(credential.deviceId, show),
		spelled(credential.device || hasId ? undefined : reading.best('ip'), show),
		spelled(reading.all('cookieName').find(isAtTop), show),
	];
}

function cardParts({ reading, card }: Contents, show: Show): Json[] {
	const number = card.number ? [card.number] : [reading.best('bin'), reading.best('last4')];
	return [
		...number.map((find) => card.maskedNumber ?? spelled(find, show)),
		card.expiry?.text ?? '',
		spelled(reading.best('holder'), show),
	];
}

/** What a leak is, apart from its secret: its own ID with its account or number, site, device and source. */
export function leakParts(kind: KindName, contents: Contents, show = plainly): Json[] {
	const { reading } = contents;
	const ids = ownIdsOf(reading).map((find) => spelled(find, show));
	return [
		kind,
		ids,
		...(kind === 'card' ? cardParts(contents, show) : credentialParts(contents, ids.length > 0, show)),
		spelled(reading.best('source'), show),
		spelled(reading.best('sourceId'), show),
		leakDayOf(reading) ?? '',
	];
}

/** Text under names that we cannot read. It may be the account, the device or the password. */
function unreadTexts(reading: Reading, maxNameLength: number): string[] {
	return reading.unidentified
		.filter(({ value, place }) => typeof value === 'string' && compact(place.name).length <= maxNameLength)
		.filter((leaf) => !reading.conceptsOf(leaf).some((concept) => CHANGING_CONCEPTS.includes(concept)))
		.map(({ value }) => String(value))
		.filter(
			(text) =>
				!FORMS.time(text) && !FORMS.few(text) && !FORMS.flag(text) && !RATING.test(text.toLowerCase()),
		)
		.sort();
}

function credentialSecrets({ reading, credential }: Contents, hasId: boolean): Json {
	const passwords: string[] = [];
	for (const login of credential.logins) {
		const sent = credential.secretsOf(login);
		for (const find of sent.length > 0 ? sent : login.passwords) passwords.push(exactTextOf(find));
	}
	const secrets =
		passwords.length === 1 ? passwords : (passwords.length > 0 ? passwords : credential.sessions).toSorted();
	const hasAccount = credential.logins.some(({ account }) => account);
	const isUnderstood = hasAccount
		? hasId || secrets.length > 0
		: passwords.length === 0 && secrets.length > 0;
	const unread =
		isUnderstood && hasId ? [] : unreadTexts(reading, isUnderstood ? CRYPTIC_NAME_LENGTH : Infinity);
	// The ID may be a breach's, so that only the password tells two of its rows apart.
	return [hasId ? hexId(secrets).slice(0, TELLTALE_DIGITS) : secrets, unread];
}

function cardSecrets({ reading, card }: Contents, [id]: Find[]): Json {
	const isCardsOwnId = id !== undefined && reading.conceptsOf(id.leaf).includes('card');
	if (isCardsOwnId) return [card.hasSecurityCode];
	const unread = card.number && id ? [] : unreadTexts(reading, card.number ? CRYPTIC_NAME_LENGTH : Infinity);
	return [card.hasSecurityCode, card.wholeNumber ?? '', unread];
}

export function leakKey(kind: KindName, contents: Contents): string {
	const ids = ownIdsOf(contents.reading);
	const secrets = kind === 'card' ? cardSecrets(contents, ids) : credentialSecrets(contents, ids.length > 0);
	return JSON.stringify([...leakParts(kind, contents), secrets]);
}
