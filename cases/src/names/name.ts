import type { INodeProperties } from 'n8n-workflow';
import { parseText, refuse, type Parser } from '../../../nodes/ThreatIntel/core/input';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';

const MAX_NAME_LENGTH = 60;

export const NAME: INodeProperties = {
	displayName: 'Name',
	name: 'name',
	type: 'string',
	required: true,
	noDataExpression: true,
	default: '',
	placeholder: 'e.g. Isolate device',
	description:
		"Keeps this trigger's place, also through a new import of the workflow, and shows in each case's history. One published node holds a Name.",
};

export const parseName: Parser<string> = (value) => {
	const name = oneLine(parseText(value), MAX_NAME_LENGTH + 1);
	if (!name) refuse('is empty', 'Say in a few words what the workflow does.');
	return name.length <= MAX_NAME_LENGTH
		? name
		: refuse('is too long', `Shorten it to ${MAX_NAME_LENGTH} characters.`);
};
