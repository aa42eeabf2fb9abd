import {
	tryToParseDateTime,
	type IExecuteFunctions,
	type INodeProperties,
	type IPollFunctions,
} from 'n8n-workflow';
import { isRecord } from '../core/json';
import { dateParser, isBlank, naming, parseDomain, refuse, withoutWww, type Parser } from '../core/input';
import { versionOf } from '../versions';

type Field = Pick<INodeProperties, 'name' | 'displayName'>;

/** The parsers that depend on the node's version and the workflow's time zone. */
export interface Parsers {
	date: Parser<number>;
	domain: Parser<string>;
}

function parsersOf(context: IExecuteFunctions | IPollFunctions): Parsers {
	const { dateZone, dropsWww } = versionOf(context.getNode());
	const zone = dateZone === 'workflow' ? context.getTimezone() : 'UTC';
	return {
		date: dateParser((local) => tryToParseDateTime(local, zone).toMillis()),
		domain: dropsWww ? (value) => withoutWww(parseDomain(value)) : parseDomain,
	};
}

/** Reads parameters through a parser, so that every refusal names the parameter and the item. */
export class Parameters {
	private constructor(
		private readonly evaluate: (name: string) => unknown,
		private readonly saved: unknown,
		readonly parsers: Parsers,
		private readonly itemSuffix = '',
		/** Whether its input item holds anything. */
		readonly hasInput = false,
	) {}

	static ofItem(context: IExecuteFunctions, index: number): Parameters {
		const evaluate = (name: string) => context.getNodeParameter(name, index, null);
		const hasInput = Object.keys(context.getInputData()[index]?.json ?? {}).length > 0;
		return new Parameters(
			evaluate,
			context.getNode().parameters,
			parsersOf(context),
			` [item ${index}]`,
			hasInput,
		);
	}

	static ofTrigger(context: IPollFunctions): Parameters {
		return new Parameters(
			(name) => context.getNodeParameter(name, null),
			context.getNode().parameters,
			parsersOf(context),
		);
	}

	required<T>(field: Field, parse: Parser<T>): T {
		return this.parse(field, this.evaluate(field.name), parse);
	}

	optional<T>(field: Field, parse: Parser<T>): T | undefined {
		const value = this.evaluate(field.name);
		return isBlank(value) ? undefined : this.parse(field, value, parse);
	}

	refuse(field: Field, problem: string, cure: string): never {
		return this.parse(field, undefined, () => refuse(problem, cure));
	}

	/** The value as the workflow holds it, which no expression has touched. */
	unevaluated({ name }: Field): unknown {
		return isRecord(this.saved) ? this.saved[name] : undefined;
	}

	/** The parameters inside a collection, such as Options. */
	within(collection: Field): Parameters {
		const saved = this.unevaluated(collection);
		const evaluate = (name: string) => {
			// One at a time where possible, so that an expression that fails costs only the field it is in.
			if (isRecord(saved)) return name in saved ? this.evaluate(`${collection.name}.${name}`) : undefined;
			const values = this.evaluate(collection.name);
			return isRecord(values) ? values[name] : undefined;
		};
		return new Parameters(evaluate, saved, this.parsers, this.itemSuffix);
	}

	private parse<T>(field: Field, value: unknown, parse: Parser<T>): T {
		return naming(`'${field.displayName}'`, () => parse(value), this.itemSuffix);
	}
}
