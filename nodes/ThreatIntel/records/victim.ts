import { hostKey } from '../core/hosts';
import type { JsonRecord } from '../core/json';
import { dayOf } from '../core/time';
import type { Overrides } from './overrides';
import type { Field, Fields } from './read/fields';
import { leavesOf, replaceLeaves, type Leaf } from './read/leaves';
import { compact, names } from './read/names';
import { readTime } from './read/times';

/*
 * A ransomware victim's record. The service shows none, so the names are those of public trackers such as
 * ransomware.live, RansomLook and Ransomfeed, and their usual variants. The best come first. A name also stands for
 * the same words on two levels: `victimname` finds `victim_name` and `victim.name`.
 */

const either = (firsts: string, seconds: string) =>
	names(firsts).flatMap((first) => names(seconds).map((second) => first + second));

const VICTIM = 'victim company organization organisation org target';
const GROUP = 'group ransomgroup ransomwaregroup gang threatactor actor ransomware';

const NAMES = {
	victim: [
		...either(VICTIM, 'name title'),
		...names('victim company organization organisation posttitle leaktitle name title org target'),
	],
	site: [
		...either(VICTIM, 'website domain domains site url'),
		...names('website websiteurl domain domains site homepage'),
	],
	group: [...either(GROUP, 'name'), ...names(GROUP)],
	link: [...either('post claim leak leaksite onion source', 'url link'), ...names('link url permalink')],
	time: names(
		'discovered discoveredat discovereddate createdat detectedat firstseen addedat published publishedat ' +
			'publisheddate publishdate postedat postdate date attackdate timestamp',
	),
};

export type VictimFields = Partial<Record<keyof typeof NAMES, Field>>;

/** What trackers write where they know nothing. */
const NO_VALUE = /^(?:n\/?a|none|null|unknown|not found|-*|true|false)$/i;
/** A bare name or address inside one of these objects is not the victim's. */
const OTHERS = new Set(names(`${GROUP} country sector industry source leaksite screenshot files`));

function findByNames(leaves: Leaf[], wanted: string[], fits: (text: string) => boolean = () => true) {
	let best: { leaf: Leaf; rank: number } | undefined;
	for (const leaf of leaves) {
		const name = compact(leaf.place.steps.at(-1) ?? '');
		const parent = compact(leaf.place.steps.at(-2) ?? '');
		const withParent = wanted.indexOf(parent + name);
		const rank = withParent >= 0 || OTHERS.has(parent) ? withParent : wanted.indexOf(name);
		if (rank >= 0 && rank < (best?.rank ?? Infinity) && fits(leaf.text)) best = { leaf, rank };
	}
	return best && { path: best.leaf.place.path, text: best.leaf.text, raw: String(best.leaf.value) };
}

export function victimFieldsOf(fields: Fields, overrides: Overrides): VictimFields {
	const leaves = leavesOf(fields.record).filter(({ text }) => !NO_VALUE.test(text));
	const find = (wanted: string[], path?: string, fits?: (text: string) => boolean) =>
		path ? fields.at(path) : findByNames(leaves, wanted, fits);
	const site = find(NAMES.site, overrides.site, (text) => hostsIn(text).length > 0);
	return {
		victim: find(NAMES.victim, overrides.victim ?? overrides.name ?? overrides.subject),
		site,
		group: find(NAMES.group, overrides.group),
		link: find(NAMES.link, overrides.link, (text) => text !== site?.text),
		time: find(NAMES.time, overrides.time, (text) => readTime(text) !== undefined),
	};
}

const MAX_SEARCHED_LENGTH = 2000;
const ONION = /\.onion$/;

export const refang = (text: string): string => text.replace(/\[([.:])\]/g, '$1').replace(/hxxp/gi, 'http');

/** The sites that a text names, alone or among words. A URL's path and a leak site's address are none. */
export function hostsIn(text: string): string[] {
	const words = refang(text.slice(0, MAX_SEARCHED_LENGTH)).split(/[\s,;()<>|"']+/);
	return words
		.flatMap(
			(word) => /^(?:\w+:\/\/)?([\p{L}\p{N}._-]+\.\p{L}[\p{L}\p{N}-]+)\.?(?:[:/?#]|$)/u.exec(word)?.[1] ?? [],
		)
		.map((host) => hostKey(host).replace(/^www\.(?=.+\.)/, ''))
		.filter((host) => !ONION.test(host));
}

/** A victim that goes by its domain needs no other field to name its site. */
export const siteOf = ({ site, victim }: VictimFields): string | undefined =>
	hostsIn(site?.text ?? '')[0] ??
	hostsIn(victim?.text ?? '').find((host) => host === nameKeyOf(victim?.text));

/** One spelling for a name: a host as `hostsIn` spells it, and other names without case, spaces and punctuation. */
export function nameKeyOf(name = ''): string {
	return (/\s/.test(name) ? undefined : hostsIn(name)[0]) ?? (compact(name.normalize('NFKC')) || name);
}

/** What makes two posts the same: the group, the victim and the day. Undefined for a record that names no victim. */
export function victimParts(fields: VictimFields): string[] | undefined {
	const site = siteOf(fields);
	if (!fields.victim && !site) return undefined;
	const time = readTime(fields.time?.text ?? '');
	return [nameKeyOf(fields.group?.text), nameKeyOf(fields.victim?.text), site ?? '', time ? dayOf(time) : ''];
}

/** Any address with a scheme, and an onion address without one. */
const LINK = /\b[a-z]{3,8}:\/\/[^\s/"'<>]+|(?<![\w.-])[\w.-]{1,200}\.onion\b/gi;

const defang = (address: string) =>
	refang(address).replace(/^http/i, 'hxxp').replace('://', '[:]//').replaceAll('.', '[.]');

/** Every link but the victim's own site may lead to stolen data or to malware, so none can be clicked. */
export function withLinksDefanged(record: JsonRecord, { site, link }: VictimFields): JsonRecord {
	const leaves = leavesOf(record);
	const valueAt = (index: number) => {
		const { value, place } = leaves[index] as Leaf;
		if (typeof value !== 'string' || (place.path === site?.path && !/\.onion\b/i.test(value))) return value;
		const isBareLink = place.path === link?.path && !value.includes('//');
		return value.replace(isBareLink ? /^[^\s/]+/ : LINK, defang);
	};
	return replaceLeaves(record, valueAt, (name) => name);
}

/** The texts that may say who the victim is. Where no field is known to, that is all of them. */
export function textsNamingVictim(fields: Fields, { victim, site, link }: VictimFields): string[] {
	const leaves = leavesOf(fields.record);
	if (!victim && !site) return leaves.map(({ text }) => text);
	// A victim may have a list of domains. Without any, a plain `url` may be its site as well as the post.
	const sites = leaves.filter(({ place }) => place.path === site?.path).map(({ text }) => text);
	const url = !site && link?.path.toLowerCase() === 'url' ? hostsIn(link.text) : [];
	return [victim?.text ?? '', site?.text ?? '', ...sites, ...url];
}
