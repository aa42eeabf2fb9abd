import {
	tryToParseDateTime,
	type IDataObject,
	type IExecuteFunctions,
	type INodeProperties,
	type IPollFunctions,
	type ITriggerFunctions,
} from 'n8n-workflow';
import { isRecord } from '../core/json';
import { cutoffParser, type Cutoff, isBlank, naming, refuse, type Parser } from '../core/input';

type Field = Pick<INodeProperties, 'name' | 'displayName'>;

/** The parsers that depend on the workflow's time zone. */
export interface Parsers {
	/** The workflow's, and so that of a date without an offset. */
	zone: string;
	date: Parser<number>;
	cutoff: Parser<Cutoff>;
}

function parsersOf(context: IExecuteFunctions | IPollFunctions | ITriggerFunctions): Parsers {
	const zone = context.getTimezone();
	const cutoff = cutoffParser((local) => tryToParseDateTime(local, zone).toMillis());
	return { zone, date: (value) => cutoff(value).time, cutoff };
}

/** Reads parameters through a parser, so that every refusal names the parameter and the item. */
export class Parameters {
	private constructor(
		private readonly evaluate: (name: string) => unknown,
		private readonly saved: unknown,
		readonly parsers: Parsers,
		private readonly itemSuffix = '',
		/** The JSON of its input item. */
		readonly input: IDataObject = {},
	) {}

	get hasInput(): boolean {
		return Object.keys(this.input).length > 0;
	}

	static ofItem(context: IExecuteFunctions, index: number): Parameters {
		const evaluate = (name: string) => context.getNodeParameter(name, index, null);
		const input = context.getInputData()[index]?.json;
		return new Parameters(
			evaluate,
			context.getNode().parameters,
			parsersOf(context),
			` [item ${index}]`,
			input,
		);
	}

	static ofTrigger(context: IPollFunctions | ITriggerFunctions): Parameters {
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

	/** For an option, which n8n gives no value until it has been added. */
	orDefault<T>(field: INodeProperties, parse: Parser<T>): T {
		return this.optional(field, parse) ?? parse(field.default);
	}

	/** For a parameter that means "all" when left empty. An expression that comes out empty never means that. */
	unlessUnset<T>(field: Field, parse: Parser<T>): T | undefined {
		const value = this.optional(field, parse);
		if (value !== undefined || !this.isExpression(field)) return value;
		return this.refuse(
			field,
			'has an expression that gives no value',
			'Check the expression. To go without it, remove the field.',
		);
	}

	/** Whether its expression failed or found no such field, as opposed to a field that is blank. */
	isLost(field: Field): boolean {
		return this.isExpression(field) && this.evaluate(field.name) === undefined;
	}

	refuse(field: Field, problem: string, cure: string): never {
		return this.parse(field, undefined, () => refuse(problem, cure));
	}

	/** The value as the workflow holds it, which no expression has touched. */
	unevaluated({ name }: Field): unknown {
		return isRecord(this.saved) ? this.saved[name] : undefined;
	}

	/** The same parameters, for a caller that says itself which item a refusal is about. */
	withoutItemNumber(): Parameters {
		return new Parameters(this.evaluate, this.saved, this.parsers, '', this.input);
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

	private isExpression(field: Field): boolean {
		const saved = this.unevaluated(field);
		return typeof saved === 'string' && /^=.*\{\{/s.test(saved);
	}

	private parse<T>(field: Field, value: unknown, parse: Parser<T>): T {
		return naming(`'${field.displayName}'`, () => parse(value), this.itemSuffix);
	}
}
