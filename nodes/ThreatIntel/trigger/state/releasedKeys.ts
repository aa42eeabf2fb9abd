import { hexId } from '../../core/hexId';
import { hostKey, unpadded, usualSpellingOf } from '../../core/hosts';
import type { Json, JsonRecord } from '../../core/json';
import { isLeak } from '../../core/kinds';
import { isMasked } from '../../core/span';
import { exposureParts } from '../../records/ids';
import { canonical, identityOf } from '../../records/ids/row';
import { maskByNames } from '../../records/mask/policies';
import { idFieldsOf, PASSWORD } from '../../records/read/fieldNames';
import type { ParsedRecord } from '../../records/record';
import { DEFAULT_SEVERITIES, rankOf, ratingOf, type Severity } from '../../records/severity';

/* How released states know a record. It serves only to recognise what they hold, and nothing new is stored so. */

/** The original values that masking changed. */
function hiddenValues(original: Json, masked: Json | undefined): Json[] {
	if (typeof original !== 'object' || original === null) return original === masked ? [] : [original];
	return Object.entries(original).flatMap(([name, inner]) =>
		hiddenValues(inner, (masked as JsonRecord | undefined)?.[name]),
	);
}

/** Its key in a state whose identity is `rowId`. */
export function rowIdKeyOf({ kindName: kind, raw, overrides }: ParsedRecord): string {
	const id = idFieldsOf(kind, raw, overrides.id);
	if (id.length > 0) return JSON.stringify([kind, ...id.map(({ text }) => text)]);
	const identity = identityOf(kind, raw);
	if (!identity) return JSON.stringify([kind, { record: canonical(raw.record) }]);
	if (kind !== 'credential') return JSON.stringify([kind, { identity, secret: null }]);
	const password = raw.own(PASSWORD)?.raw;
	if (password !== undefined && !isMasked(password))
		return JSON.stringify([kind, { identity, secret: password }]);
	// Whatever masking hides then tells two leaks of one account apart.
	const masked = maskByNames(raw.record, { isLeak: true, secretFields: overrides.secrets }).apply();
	return JSON.stringify([kind, { identity, secret: hiddenValues(raw.record, masked).map(String).sort() }]);
}

const FIRST_RATING_WORDS = new Map<string, Severity>([
	['none', 'info'],
	['info', 'info'],
	['informational', 'info'],
	['low', 'low'],
	['medium', 'medium'],
	['moderate', 'medium'],
	['high', 'high'],
	['critical', 'critical'],
]);

/** Its rank in a state without `hasRows`, whose release knew only these words for a rating. */
export function releasedRankOf({ kindName: kind, raw, overrides }: ParsedRecord): number {
	const { severity } = ratingOf(kind, raw, overrides.severity, (text) =>
		FIRST_RATING_WORDS.get(text.toLowerCase()),
	);
	return rankOf(severity ?? DEFAULT_SEVERITIES[kind]);
}

const IPV6_GROUPS = 8;

/** The ways in which programs write an IPv6 address that is given in its shortest form. */
function ipv6SpellingsOf(shortest: string): string[] {
	const [head = [], tail = []] = shortest.split('::').map((half) => half.split(':').filter(Boolean));
	const zeros = Array<string>(Math.max(0, IPV6_GROUPS - head.length - tail.length)).fill('0');
	const unpadded = [shortest, [...head, ...zeros, ...tail].join(':')];
	const padded = unpadded.map((address) => address.replace(/[\da-f]+/g, (group) => group.padStart(4, '0')));
	return [...unpadded, ...padded];
}

function spellingsOf(host: string): string[] {
	const listed = host.replace(/\.$/, '').toLowerCase();
	const usual = usualSpellingOf(host);
	const address = hostKey(host);
	if (!/^[\da-f]*:[\da-f]*:[\da-f:]*$/.test(address)) return [listed];
	const others = ipv6SpellingsOf(address).flatMap((spelling) =>
		usual === address ? [spelling, `[${spelling}]`] : usual.replace(`[${address}]`, `[${spelling}]`),
	);
	return [...new Set([listed, ...others])];
}

/** Releases up to 0.2.0 made an exposure's key, and a port's group, from the host as the service spelled it then. */
export function spelledNamesOf(record: ParsedRecord): Array<{ key: string; groupId: string }> {
	const { kindName: kind } = record;
	const host = isLeak(kind) || kind === 'cve' ? undefined : record.details.host;
	if (!host || (/^[\w.-]+$/.test(host) && unpadded(host) === host)) return [];
	return spellingsOf(host).map((spelling) => {
		const parts = exposureParts(record.facts, () => spelling);
		return {
			key: parts ? JSON.stringify(parts) : record.key,
			groupId: kind === 'port' ? hexId('host', spelling) : record.groupFor().id,
		};
	});
}
