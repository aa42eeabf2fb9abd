import { subjectOf } from './identity/v1';
import { exposureFieldsOf } from './exposure';
import { mayBePassword } from './identity/reader/forms';
import type { Leaf } from './identity/reader/leaves';
import type { DetailName } from './identity/overrides';
import type { ParsedRecord } from './record';

export type FactName = DetailName | 'password' | 'time';

export type FactPaths = Partial<Record<FactName, string>>;

/** The field that each fact was read from, by the name of its override. */
export function factPathsOf(record: ParsedRecord): FactPaths {
	const { leak, kindName, raw, overrides, timeField } = record;
	const fields =
		leak?.fields ??
		(kindName === 'document'
			? { name: subjectOf(kindName, raw, overrides.name ?? overrides.subject) }
			: exposureFieldsOf(kindName, raw, overrides));
	return Object.fromEntries(
		Object.entries({ ...fields, time: timeField }).flatMap(([name, field]) =>
			field ? [[name, field.path]] : [],
		),
	);
}

const pathsOf = (leaves: Leaf[] = []) => [...new Set(leaves.map(({ place }) => place.path))];

/** The fields that an allow list hides only because it does not know them. A deny list shows them. */
export const unknownPathsOf = ({ leak }: ParsedRecord): string[] => pathsOf(leak?.unknown);

/** Those of them whose value could be a password. */
export const suspectPathsOf = ({ leak }: ParsedRecord): string[] =>
	pathsOf(leak?.unknown.filter(({ value }) => mayBePassword(String(value))));
