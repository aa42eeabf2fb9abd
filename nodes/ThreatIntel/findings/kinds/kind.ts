import type { Fields } from '../fields';
import type { Severity } from '../severity';

export const ROLES = ['executive', 'employee', 'customer', 'unknown'] as const;

export type Role = (typeof ROLES)[number];

/** Subjects of one type and name are the same subject, whichever kind of finding names them. */
export type SubjectType = 'person' | 'card' | 'host' | 'document' | 'cve';

/** What a kind's text and OCSF attributes are made from. Everything in it is masked. */
export interface View {
	fields: Fields;
	findingId: string;
	subject: { name?: string; id: string; role?: Role };
	now: number;
}

export type Fact = [label: string, value: string | undefined, maxLength?: number];

export interface Text {
	/** Our own words, which open the title. */
	headline: string;
	/** Values from the record, each with the word that joins it to what stands before. */
	titleParts: Array<[joint: string, value: string | undefined]>;
	summary: string;
	facts: Fact[];
	nextSteps: string[];
}

export type OcsfAttributes = Record<string, unknown>;

export interface Kind {
	subject: { type: SubjectType };
	defaultSeverity: Severity;
	/** The field to add to the record for the keyed hash of its secret. */
	fingerprint?: { field: string };
	describe(view: View): Text;
	ocsf: { class: 'detection' | 'dataSecurity' | 'vulnerability'; attributes(view: View): OcsfAttributes };
}

export const joined = (separator: string, ...parts: Array<string | undefined>): string | undefined =>
	parts.filter(Boolean).join(separator) || undefined;
