import type { INodeProperties } from 'n8n-workflow';
import type { JsonRecord } from '../core/json';
import type { EntryKind } from '../api/watchlists';
import { holding } from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import { asMeant, requiredField, VALUES, type Value } from './values';

export interface EntryType {
	name: string;
	/** With its article. */
	one: string;
	many: string;
	purpose: string;
	/** Each is sent under its parameter's name. The contract shows that for some routes, and it is assumed for the rest. */
	required: Value[];
	optional?: Value[];
	canSync?: boolean;
	/** Whether Sync leaves alone an optional field that it is not given, and does not take it as blank. */
	comparesOnlyMapped?: boolean;
	/** Shown with each of its operations. */
	notice?: string;
}

export const ENTRY_TYPES: Record<EntryKind, EntryType> = {
	asset: {
		name: 'Asset',
		one: 'an asset',
		many: 'assets',
		purpose: 'Software that you run, as a watchlist entry',
		required: [VALUES.vendor, VALUES.product],
		optional: [VALUES.version, VALUES.domain],
		canSync: true,
	},
	bin: {
		name: 'BIN',
		one: 'a BIN',
		many: 'BINs',
		purpose: 'A card range to watch for leaked cards',
		required: [VALUES.bin],
		canSync: true,
	},
	domain: {
		name: 'Domain',
		one: 'a domain',
		many: 'domains',
		purpose: 'A domain to watch for leaks and exposure',
		required: [VALUES.domain],
		canSync: true,
	},
	executive: {
		name: 'Executive',
		one: 'an executive',
		many: 'executives',
		purpose: 'A person to watch for leaked credentials',
		required: [VALUES.fullName],
		optional: [VALUES.email, VALUES.username],
		canSync: true,
		comparesOnlyMapped: true,
	},
	keyword: {
		name: 'Keyword',
		one: 'a keyword',
		many: 'keywords',
		purpose: 'A word or phrase to watch for',
		required: [VALUES.keyword],
		canSync: true,
		notice:
			"In n8n, keywords serve only the event Ransomware Victim, where a victim that one of them names is P2. That needs the credential's Ransomware Route.",
	},
	ransomGroup: {
		name: 'Ransom Group',
		one: 'a ransom group',
		many: 'ransom groups',
		purpose: 'A ransomware group to follow',
		required: [VALUES.group],
		notice:
			"In n8n, ransom groups serve only the event Ransomware Victim, and only if the credential's Ransomware Route holds {group}.",
	},
};

export const ADDITIONAL_FIELDS: INodeProperties = {
	displayName: 'Additional Fields',
	name: 'additionalFields',
	type: 'collection',
	placeholder: 'Add field',
	default: {},
};

export const valuesOf = ({ required, optional = [] }: EntryType): Value[] => [...required, ...optional];

/** The parameters that describe a new entry. */
export function entryFields({ required, optional }: EntryType): INodeProperties[] {
	const additional = optional ? [holding(ADDITIONAL_FIELDS, ...optional.map(({ field }) => field))] : [];
	return [...required.map(requiredField), ...additional];
}

export function readGiven(parameters: Parameters, values: Value[]): JsonRecord {
	const entries = values.map(({ field, parse }) => [field.name, parameters.optional(field, parse)]);
	return asMeant(Object.fromEntries(entries.filter(([, value]) => value !== undefined)));
}

export function readEntry(parameters: Parameters, { required, optional }: EntryType): JsonRecord {
	const entries = required.map(({ field, parse }) => [field.name, parameters.required(field, parse)]);
	return {
		...asMeant(Object.fromEntries(entries)),
		...(optional && readGiven(parameters.within(ADDITIONAL_FIELDS), optional)),
	};
}
