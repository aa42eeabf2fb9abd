import { oneLine } from '../core/text';
import { countOf } from '../core/json';
import type { KindName } from '../core/kinds';
import type { Details } from './facts';
import type { Overrides } from './overrides';
import type { Field, Fields } from './read/fields';
import { SOURCE, subjectFieldOf } from './read/fieldNames';
import { siteOf, victimFieldsOf } from './victim';

const MAX_DETAIL_LENGTH = 254;

export const brief = (text = ''): string | null => oneLine(text, MAX_DETAIL_LENGTH) || null;

type DetailFields = Partial<Record<'host' | 'port' | 'name' | 'source', Field>>;

/** Of a document or exposure. A CVE's name is its ID, and a vulnerability's is the flaw. */
export function detailFieldsOf(kind: KindName, fields: Fields, overrides: Overrides): DetailFields {
	const pointed = (path?: string) => (path ? fields.at(path) : undefined);
	if (kind === 'document') {
		const name = subjectFieldOf(kind, fields, overrides.name ?? overrides.subject);
		return { name, source: pointed(overrides.source) ?? fields.find(SOURCE) };
	}
	const subject = subjectFieldOf(kind, fields, overrides.subject);
	if (kind === 'cve') return { host: pointed(overrides.host), name: pointed(overrides.name) ?? subject };
	return {
		host: pointed(overrides.host) ?? subject,
		port: pointed(overrides.port) ?? fields.own(['port']),
		name: pointed(overrides.name) ?? (kind === 'vulnerability' ? fields.find(['name']) : undefined),
	};
}

export function detailsOf(kind: KindName, masked: Fields, overrides: Overrides): Details {
	if (kind === 'ransomware') {
		const fields = victimFieldsOf(masked, overrides);
		const { victim, group, link } = fields;
		return {
			victim: brief(victim?.text),
			site: brief(siteOf(fields)),
			group: brief(group?.text),
			link: brief(link?.text),
		};
	}
	const { host, port, name, source } = detailFieldsOf(kind, masked, overrides);
	if (kind === 'document') return { name: brief(name?.text), source: brief(source?.text) };
	return { host: brief(host?.text), port: countOf(port?.text) ?? null, name: brief(name?.text) };
}
