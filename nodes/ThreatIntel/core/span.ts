export const MASK = '********';

/** Whether the service has hidden some of it already. */
export const isMasked = (text: string): boolean => /\*{3}|•{3}/.test(text);

/** A stretch of text to hide. Without a `replacement` it becomes the mask, which gives away no length. */
export interface Span {
	start: number;
	end: number;
	replacement?: string;
}

/** All finders look at the original text, so that masking one secret cannot hide another from its finder. */
export function hide(text: string, spans: Span[]): string {
	if (spans.length === 0) return text;
	const merged: Span[] = [];
	for (const span of spans.toSorted((a, b) => a.start - b.start)) {
		const last = merged.at(-1);
		if (!last || span.start >= last.end) merged.push(span);
		else if (span.start !== last.start || span.end !== last.end || !span.replacement || !last.replacement) {
			merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
		}
	}
	const parts = merged.map(
		({ start, replacement = MASK }, index) => text.slice(merged[index - 1]?.end ?? 0, start) + replacement,
	);
	return parts.join('') + text.slice(merged.at(-1)?.end);
}
