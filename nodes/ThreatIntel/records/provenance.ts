import { detailFieldsOf } from './details';
import type { Leak } from './leak';
import { unknownLeaves } from './mask/meanings';
import type { DetailName } from './overrides';
import { mayBePassword } from './read/forms';
import type { Leaf } from './read/leaves';
import { fieldOf } from './read/find';
import type { ParsedRecord } from './record';

export type FactName = DetailName | 'password' | 'time';

export type FactPaths = Partial<Record<FactName, string>>;

function fieldsOf({ finds, contents, rules }: Leak) {
	const [, second] = rules.isCard ? [] : contents.credential.logins;
	const inLogin = fieldOf(second?.passwords[0] ?? second?.site)?.path;
	return {
		...Object.fromEntries(Object.entries(finds).map(([name, find]) => [name, fieldOf(find)])),
		logins: inLogin ? { path: inLogin.replace(/\.[^.]*$/, '') } : undefined,
	};
}

/** The field that each fact was read from, by the name of its override. */
export function factPathsOf({
	facts: { leak, victim, kind, raw, overrides },
	timeField,
}: ParsedRecord): FactPaths {
	const fields = {
		...(leak ? fieldsOf(leak) : (victim ?? detailFieldsOf(kind, raw, overrides))),
		time: timeField,
	};
	return Object.fromEntries(
		Object.entries(fields).flatMap(([name, field]) => (field ? [[name, field.path]] : [])),
	);
}

const unknownIn = ({ facts: { leak } }: ParsedRecord) =>
	leak ? unknownLeaves(leak.contents, leak.rules) : [];
const pathsOf = (leaves: Leaf[]) => [...new Set(leaves.map(({ place }) => place.path))];

/** The fields that an allow list hides only because it does not know them. */
export const unknownPathsOf = (record: ParsedRecord): string[] => pathsOf(unknownIn(record));

/** Those of them whose value could be a password. */
export const suspectPathsOf = (record: ParsedRecord): string[] =>
	pathsOf(unknownIn(record).filter(({ value }) => mayBePassword(String(value))));
