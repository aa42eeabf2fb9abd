import type { KindName } from '../core/kinds';

/** From lowest to highest. Stored state holds these positions, so the order must stay. */
export const SEVERITIES = ['unknown', 'info', 'low', 'medium', 'high', 'critical'] as const;

export type Severity = (typeof SEVERITIES)[number];

export const rankOf = (severity: Severity): number => SEVERITIES.indexOf(severity);

/** For a record that carries none. */
export const DEFAULT_SEVERITIES: Record<KindName, Severity> = {
	credential: 'high',
	card: 'high',
	document: 'medium',
	vulnerability: 'unknown',
	cve: 'unknown',
	host: 'info',
	port: 'low',
	subdomain: 'info',
};

const SYNONYMS = new Map<string, Severity>([
	['none', 'info'],
	['informational', 'info'],
	['moderate', 'medium'],
]);

export function severityOfWord(text: string): Severity {
	const word = text.toLowerCase();
	return SYNONYMS.get(word) ?? SEVERITIES.find((severity) => severity === word) ?? 'unknown';
}

/** The qualitative scale of CVSS 3 and 4. */
export function severityOfScore(score: number): Severity {
	if (!(score >= 0 && score <= 10)) return 'unknown';
	if (score >= 9) return 'critical';
	if (score >= 7) return 'high';
	if (score >= 4) return 'medium';
	return score > 0 ? 'low' : 'info';
}
