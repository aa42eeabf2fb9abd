import { formatCount } from '../../core/limits';
import { describeAge } from '../../core/time';
import type { Fields } from '../../records/read/fields';
import type { Details, Role, Signal } from '../../records/facts';
import type { GroupBy } from '../../records/ids/group';

/** What a kind's text and OCSF attributes are made from. Everything in it is masked. */
export interface View {
	fields: Fields;
	/** The field that a credential's site was read from. */
	sitePath?: string;
	findingId: string;
	subject: { name?: string; id: string; role?: Role };
	details: Details;
	signals: Signal[];
	domain?: string;
	/** Without it, days are named without their age. */
	now?: number;
	/** The zone in which days are named. UTC if there is none. */
	timeZone?: string;
}

export interface GroupView {
	group: { by: GroupBy; name: string };
	/** The most urgent first. */
	members: View[];
	/** How many further members it has, which are only counted. */
	unlisted?: number;
	lead: View;
	/** The highest of its members. */
	role?: Role;
	/** Those of any member. */
	signals: Signal[];
}

type Value = string | null | undefined;

/** In place of a fact's maximum length: its value holds no outside text, and needs no disarming. */
export const OUR_WORDS = 'ourWords';

export type Fact = [label: string, value: Value, maxLength?: number | typeof OUR_WORDS];

/** Repeated values count once. */
export type List = [label: string, values: Value[]];

export interface Text {
	/** Our own words, which open the title. */
	headline: string;
	/** Values from the record, each with the word that joins it to what stands before. */
	titleParts: Array<[joint: string, value: Value]>;
	summary: string;
	facts: Fact[];
	lists?: List[];
	nextSteps: string[];
}

export type OcsfAttributes = Record<string, unknown>;

export interface Kind {
	/** The field to add to the record for the keyed hash of its secret. */
	fingerprint?: { field: string };
	describe(view: View): Text;
	describeGroup(view: GroupView): Text;
	ocsf: { class: 'detection' | 'dataSecurity' | 'vulnerability'; attributes(view: View): OcsfAttributes };
}

export const joined = (separator: string, ...parts: Value[]): string | undefined =>
	parts.reduce((text, part) => (text && part ? text + separator + part : text || part), '') || undefined;

/** Such as "1 host" and "1,200 hosts". */
export const counted = (count: number, noun: string): string =>
	`${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const leakDay = ({ details: { leakedAt }, now, timeZone }: View): string | undefined =>
	leakedAt ? describeAge(Date.parse(leakedAt), now, timeZone) : undefined;
