import type { JsonRecord } from '../core/json';
import { recordOf, toFinding, type FindingContext, type Style } from './finding';
import { toOcsf } from './ocsf';
import type { ParsedRecord } from './record';

const OUTPUTS = {
	record: (reading, _context, style) => recordOf(reading, style),
	finding: toFinding,
	ocsf: toOcsf,
} satisfies Record<string, (reading: ParsedRecord, context: FindingContext, style: Style) => JsonRecord>;

export type Output = keyof typeof OUTPUTS;

export const OUTPUT_NAMES = Object.keys(OUTPUTS) as Output[];

export const present = (
	output: Output,
	reading: ParsedRecord,
	context: FindingContext,
	style: Style,
): JsonRecord => OUTPUTS[output](reading, context, style);
