import type { INodeProperties } from 'n8n-workflow';
import {
	parseBin,
	parseDomain,
	parseEmail,
	parsePhrase,
	parseText,
	withoutWww,
	type Parser,
} from '../core/input';
import type { JsonRecord } from '../core/json';

/** A text parameter together with the way to read it. */
export interface Value {
	field: INodeProperties;
	parse: Parser<string>;
	/** Whether a comma or a space can only mean that another value follows. */
	isListable: boolean;
}

function value(
	name: string,
	displayName: string,
	example: string,
	description: string,
	parse = parsePhrase,
): Value {
	return {
		field: { displayName, name, type: 'string', default: '', placeholder: `e.g. ${example}`, description },
		parse,
		isListable: parse === parseDomain || parse === parseBin,
	};
}

// prettier-ignore
export const VALUES = {
	domain:   value('domain',   'Domain',     'example.com',      'A domain name. A URL or a defanged name works too.', parseDomain),
	email:    value('email',    'Email',      'name@example.com', 'An email address', parseEmail),
	bin:      value('bin',      'BIN',        '411111',           'The first 6 to 8 digits of a card range, never a whole card number', parseBin),
	keyword:  value('keyword',  'Keyword',    'Example Corp',     'A word or phrase, such as a brand or a project name'),
	group:    value('group',    'Group Name', 'LockBit',          'The name of a ransomware group'),
	fullName: value('fullName', 'Full Name',  'First Last',       "The executive's full name"),
	username: value('username', 'Username',   'flast',            'A login name that the executive uses'),
	vendor:   value('vendor',   'Vendor',     'Apache',           'Who makes the software'),
	product:  value('product',  'Product',    'Tomcat',           'The name of the software'),
	version:  value('version',  'Version',    '10.1.5',           'The version in use'),
	userId:   value('userId',   'User ID',    '7f3a9c',           'The "userid" field of a leaked record', parseText),
};

/** Typed values as they are meant, without a domain's `www.`. What the service holds is read without this. */
export const asMeant = (values: JsonRecord): JsonRecord =>
	typeof values.domain === 'string' ? { ...values, domain: withoutWww(values.domain) } : values;

export const requiredField = ({ field }: Value): INodeProperties => ({ ...field, required: true });
