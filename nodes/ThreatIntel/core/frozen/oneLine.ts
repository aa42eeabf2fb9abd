import { maskCardNumbers } from './cardNumbers';

/** Zero-width and direction marks, and halves of characters. */
export const INVISIBLE_MARKS = /[\p{Cf}\p{Cs}]/gu;

export function clip(text: string, maxLength: number): string {
	if (text.length <= maxLength) return text;
	return `${text.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…`;
}

const NEEDS_TIDYING = /[^ -~]|^ | $| {2}/;

/** One visible line. Dropping marks can join the digits of a card number, so those are looked for again. */
export function oneLine(text: string, maxLength: number): string {
	const visible = NEEDS_TIDYING.test(text)
		? text
				.replace(INVISIBLE_MARKS, '')
				.replace(/\s+/g, ' ')
				.replace(/\p{Cc}/gu, '')
				.trim()
		: text;
	return clip(maskCardNumbers(clip(visible, maxLength + 100)), maxLength);
}
