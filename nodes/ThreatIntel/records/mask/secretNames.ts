import { cached } from '../../core/remember';
import { isRecord, type Json, type JsonRecord } from '../../core/json';
import type { MaskRules, Meaning } from './meanings';
import { compact, lastNameOf, names, wordsOf } from '../read/names';
import { ACCOUNT, CARD_NUMBER, FOUND_AT, OTHER_TIME } from '../read/fieldNames';

/* What a name alone says of a field, for the records that keep their unknown fields. Their IDs depend on it. */

/** The name of a field that may hold a whole `user:password` line. */
export const RAW_LINE_NAME = /^(raw.*|(log|original|source)?lines?|combo.*|credentials?|ulp|value)$/;

/** Fields that name the `value` beside them, as in a form's inputs. */
const LABEL_NAMES = names('name key type field label');

/** Fields inside a secret, such as a cookie, that only tell about it. */
const SHOWN_WITHIN_SECRETS = names(
	'name domain host path url expires expiry expirationdate createdat samesite type algorithm length strength count',
);

/** A name that holds one of these anywhere is a secret's. */
const SECRET_STEMS = names(
	'passw passphrase passcode passhash pwd secret token cookie cvv cvc securitycode securityanswer verificationcode cardverification apikey accesskey privatekey sessionid sessionkey authorization authcode backupcode recoverycode seedphrase mnemonic pincode magstripe trackdata track1 track2 motdepasse contrasena contraseña kennwort wachtwoord пароль',
);

/** These are too short for that, and count only as whole words of a name. */
const SECRET_WORDS = names(
	'pass pw psw mdp senha pin otp totp csc cvn jwt bearer ntlm bcrypt plaintext cleartext',
);

/** These count only as a whole name: `session` is a secret, and `session_country` is not. */
const SECRET_NAMES = names('session sessions sid auth');

/** A password's hash, except in a document, where it is the file's. */
const HASH_WORDS = names('hash hashes hashed nthash lmhash md5 sha1 sha256 sha512 salt');

/** A last word that makes a name tell about a secret, as in `password_length`, and not hold it. */
const DESCRIPTIVE_WORDS = names(
	'length len count total type kind format algorithm algo strength score complexity entropy policy status age at date time timestamp expires expiry expiration changed set created updated issued used seen name domain host path url source',
);

const meaningOf = cached((name): Meaning | 'hash' => {
	const whole = compact(name);
	const words = wordsOf(name);
	const last = words.at(-1) ?? '';
	const hasWord = (list: string[]) =>
		words.some((word) => list.includes(word) || list.includes(word.replace(/\d$/, '')));

	if (CARD_NUMBER.includes(whole) || /card(number|num|no)s?$/.test(whole)) return 'card';
	if (DESCRIPTIVE_WORDS.includes(last) || /(length|(?<!ac)count|strength)$|^(count|total)/.test(whole))
		return 'descriptive';
	if (words.length > 1 && /^(has|is|num)$/.test(words[0] ?? '')) return 'descriptive';
	const isId = /^(id|uid|uuid)$/.test(last) || /^(card|user|domain|cve|asset|weakness)id$/.test(whole);
	if (isId && !whole.includes('session')) return 'id';
	if (SECRET_STEMS.some((stem) => whole.replace('secretar', '').includes(stem))) return 'secret';
	if (SECRET_NAMES.includes(whole) || hasWord(SECRET_WORDS)) return 'secret';
	if (hasWord(HASH_WORDS)) return words.includes('file') ? 'other' : 'hash';
	return [...FOUND_AT, ...OTHER_TIME, 'port'].includes(whole) ? 'descriptive' : 'other';
});

const SHOWN = new Set([...SHOWN_WITHIN_SECRETS, ...ACCOUNT]);

export function meaningWithin(rules: MaskRules, outer: Meaning, name: string): Meaning {
	if (rules.secretFields?.some((path) => lastNameOf(path) === compact(name))) return 'secret';
	// A cookie's name and domain tell the analyst what to revoke. All else under a secret's name is secret.
	if (outer === 'secret' && !SHOWN.has(compact(name))) return 'secret';
	const meaning = meaningOf(name);
	if (meaning !== 'hash') return meaning;
	return rules.isLeak && !rules.hashesAreFiles ? 'secret' : 'other';
}

const namesSecret = (rules: MaskRules, label: Json | undefined) =>
	typeof label === 'string' &&
	/^[\p{L}_ -]{1,40}\d?$/u.test(label) &&
	meaningWithin(rules, 'other', label) === 'secret';

/** In { name: 'password', value: ... } the value goes by the name beside it. */
const isLabelledSecret = (rules: MaskRules, holder: JsonRecord) =>
	Object.entries(holder).some(
		([name, inner]) => LABEL_NAMES.includes(compact(name)) && namesSecret(rules, inner),
	);

/** One for each leaf, in the order of `leavesOf`. */
export function meaningsByName(record: JsonRecord, rules: MaskRules): Meaning[] {
	const meanings: Meaning[] = [];
	const add = (value: Json | undefined, meaning: Meaning, isElement = false) => {
		if (Array.isArray(value)) {
			// In a list of pairs such as ['password', ...] the second goes by the first.
			const isSecretPair = isElement && value.length === 2 && namesSecret(rules, value[0]);
			value.forEach((element, index) => add(element, isSecretPair && index === 1 ? 'secret' : meaning, true));
		} else if (isRecord(value)) {
			for (const name in value) {
				const inner = meaningWithin(rules, meaning, name);
				const isLabelled = inner !== 'secret' && compact(name) === 'value' && isLabelledSecret(rules, value);
				add(value[name], isLabelled ? 'secret' : inner);
			}
		} else if (value !== null && value !== undefined) meanings.push(meaning);
	};
	add(record, 'other');
	return meanings;
}
