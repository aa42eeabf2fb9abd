import type { JsonRecord } from '../core/json';
import { recordOf, toFinding, type Occasion, type Style } from './finding';
import { toOcsf } from './ocsf';
import type { Reading } from './record';

const OUTPUTS = {
	record: (reading, _occasion, style) => recordOf(reading, style),
	finding: toFinding,
	ocsf: toOcsf,
} satisfies Record<string, (reading: Reading, occasion: Occasion, style: Style) => JsonRecord>;

export type Output = keyof typeof OUTPUTS;

export const OUTPUT_NAMES = Object.keys(OUTPUTS) as Output[];

export const present = (output: Output, reading: Reading, occasion: Occasion, style: Style): JsonRecord =>
	OUTPUTS[output](reading, occasion, style);
