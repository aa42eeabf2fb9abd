// The parameters that several ticket systems have, and their parsers.
import type { INodeProperties } from 'n8n-workflow';
import {
	isBlank,
	parsePhrase,
	parseText,
	parseToken,
	refuse,
	type Parser,
} from '../../../../nodes/ThreatIntel/core/input';
import { isRecord, type JsonRecord } from '../../../../nodes/ThreatIntel/core/json';
import type { Destination } from './system';

export const textField = (
	name: string,
	displayName: string,
	initial: string,
	description: string,
): INodeProperties => ({ displayName, name, type: 'string', default: initial, description });

/** A value that is picked from the system's list, or typed. */
export const pickedField = (
	name: keyof Destination,
	displayName: string,
	description: string,
	searchListMethod: string,
): INodeProperties => ({
	displayName,
	name,
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	description,
	modes: [
		{
			displayName: 'From List',
			name: 'list',
			type: 'list',
			typeOptions: { searchListMethod, searchable: true },
		},
		{ displayName: 'By ID', name: 'id', type: 'string' },
	],
});

export const wontDoField = (names: string): INodeProperties =>
	textField(
		'wontDo',
		"Counts as Won't Do",
		names,
		'The ways of closing that make an exception, separated by commas',
	);

export const EXTRA_FIELDS: INodeProperties = {
	displayName: 'Extra Fields',
	name: 'extraFields',
	type: 'json',
	default: '{}',
	description: "Further fields of each new ticket, such as required ones, as the system's API takes them",
};

/** Names may hold spaces, so only commas, semicolons and line breaks separate them. */
export const parseNames: Parser<string[]> = (value) =>
	parseText(value)
		.split(/[,;\n]/)
		.filter((name) => !isBlank(name))
		.map(parsePhrase);

/** Undefined while nothing is picked. */
export const parsePicked: Parser<string | undefined> = (value) => {
	const picked = isRecord(value) ? value.value : value;
	return isBlank(picked) ? undefined : parsePhrase(picked);
};

export const parseSiteUrl: Parser<string> = (value) => {
	const text = parseToken(value);
	const address = text.includes('://') ? text : `https://${text}`;
	const url = URL.canParse(address) ? new URL(address) : undefined;
	if (!url || !/^https?:$/.test(url.protocol) || url.username)
		return refuse('is not a web address', 'Copy it from the browser.');
	return url.origin + url.pathname.replace(/\/+$/, '');
};

/** Reads the `routeFields` of one route. */
export const readDestination = (route: JsonRecord): Destination => ({
	project: parsePicked(route.project),
	issueType: parsePicked(route.issueType),
	group: parsePicked(route.group),
	assignee: parsePicked(route.assignee),
});
