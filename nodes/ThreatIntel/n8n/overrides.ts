import { KIND_NAMES } from '../core/kinds';
import { DETAIL_NAMES, type DetailName, type FieldOverrides, type Overrides } from '../records/overrides';
import { isBlank, listOf, naming, parseObject, parseText, refuse, type Parser } from '../core/input';

const DETAIL_PATHS = Object.fromEntries(DETAIL_NAMES.map((name) => [name, parseText])) as Record<
	DetailName,
	Parser<string>
>;

const SETTINGS: { [Name in keyof Overrides]-?: Parser<Overrides[Name]> } = {
	id: (value) => {
		const paths = listOf(parseText)(value);
		return paths.length > 0 ? paths : undefined;
	},
	subject: parseText,
	role: parseText,
	time: parseText,
	severity: parseText,
	password: parseText,
	...DETAIL_PATHS,
	secrets: listOf(parseText),
	shown: listOf(parseText),
	query: parseObject,
};

/** A misspelt name is refused, since ignoring it could leave a secret field unmasked. */
function parseEach(value: unknown, parsers: Record<string, Parser<unknown>>): Record<string, unknown> {
	const names = Object.keys(parsers);
	const entries = Object.entries(parseObject(value)).map(([name, inner]) => {
		const parse = names.includes(name) ? parsers[name] : undefined;
		if (!parse)
			refuse(`has the unknown name "${name.slice(0, 40)}"`, `Use only these there: ${names.join(', ')}.`);
		return [name, isBlank(inner) ? undefined : naming(`at "${name}"`, () => parse(inner))];
	});
	return Object.fromEntries(entries);
}

export function parseFieldOverrides(value: unknown): FieldOverrides {
	if (isBlank(value)) return {};
	const byKind = Object.fromEntries(
		KIND_NAMES.map((kind) => [kind, (inner: unknown) => parseEach(inner, SETTINGS)]),
	);
	return naming("The credential's Field Overrides", () => parseEach(value, byKind));
}
