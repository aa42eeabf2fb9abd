import { cached } from '../../core/remember';
import type { Json, JsonRecord } from '../../core/json';
import { compact, names } from './names';

/* In `{ name: 'email', value: … }` one field says what another holds. */

const LABEL_NAMES = names('name key field attribute label type kind');
const COOKIE_ATTRIBUTE = /^(path|hostkey|(is)?httponly|(is)?secure|samesite|expir(es|y|ation).*)$/;
const SECRET_TYPE = /pass|secret|token|cookie|hash|card/i;
const LOGIN_TYPE = /mail|user|login/i;
const MAX_LABEL_LENGTH = 60;

/** `field_name` and `field_value` are `name` and `value`. */
const bare = cached((name) =>
	compact(name).replace(/^(?:field|attribute|attr|property|item|data|content|entity|indicator)(?=.)/, ''),
);

export const isValueName = cached((name) => /^val(ues?)?$/.test(bare(name)));

const isBodyName = cached((name) => /^(data|content|text|indicator)$/.test(compact(name)));

const mayBeLabelled = cached((name) => isValueName(name) || isBodyName(name));

export const isLabel = (value: Json | undefined): value is string =>
	typeof value === 'string' && value.length > 0 && value.length <= MAX_LABEL_LENGTH;

function labelOf(holder: JsonRecord, isTop: boolean): string | undefined {
	const fields = new Map(Object.entries(holder).map(([name, value]) => [bare(name), value]));
	const type = fields.get('type');
	if (isLabel(type) && (SECRET_TYPE.test(type) || LOGIN_TYPE.test(type))) return type;
	const hasCookieAttribute = () => [...fields.keys()].some((name) => COOKIE_ATTRIBUTE.test(name));
	const isCookie =
		Object.keys(holder).some((name) => compact(name) === 'name') && (isTop || hasCookieAttribute());
	return isCookie ? 'cookie' : LABEL_NAMES.map((name) => fields.get(name)).find(isLabel);
}

/** The field of an object that is labelled, and its label. */
export function labelledValueOf(
	holder: JsonRecord,
	isTop: boolean,
): { name: string; label: string } | undefined {
	const all = Object.keys(holder);
	if (!all.some(mayBeLabelled)) return undefined;
	const name =
		all.find(isValueName) ?? all.find((each) => isBodyName(each) && typeof holder[each] !== 'object');
	if (name === undefined) return undefined;
	const label = labelOf(holder, isTop && isValueName(name));
	// The `data` of a login may be all of it, so only a secret's type counts there.
	return label && (isValueName(name) || SECRET_TYPE.test(label)) ? { name, label } : undefined;
}

/** The field that holds a label is no secret itself, though it may be called `key`. */
export function captionOf(label: string, name: string): string | undefined {
	if (label === 'cookie') return /^(name|path)$/i.test(name) ? `cookie ${name}` : undefined;
	return /^(name|key|field|attribute)$/.test(bare(name)) ? 'caption' : undefined;
}
