import { BULLET } from './list';
import { parseText, parseToken, refuse, type Parser } from './parser';

/** Whole, as on a card, in pairs, or in a spreadsheet's thousands. Other gaps may hide a row number or a range. */
const GROUPINGS =
	/^(?:\d+|\d{4}[ -]+\d{2,4}|\d\d(?:[ -]\d\d){2,3}|\d{3}-\d{3}|(?:\d\d[ ,.'])?\d{3}[ ,.']\d{3})$/;
/** What stands for the rest of the card number, perhaps with its last four digits. */
const MASKED_REST = /(?<=\d)[ -]?(?:[x*•●#×]|\.\.\.)[x*•●#×. -]*(?:\d{4})?$/i;

export const parseBin: Parser<string> = (value) => {
	const text = parseToken(typeof value === 'string' ? parseText(value).replace(BULLET, '') || value : value)
		.replace(MASKED_REST, '')
		.replace(/^(\d{6,8})[.,]0+$/, '$1');
	const digits = text.replace(/\D/g, '');
	if (GROUPINGS.test(text) && /^\d{6,8}$/.test(digits)) return digits;

	if (/^\d{6,8} ?(?:-|\/|to|\.\.) ?\d{1,8}$/.test(text))
		refuse('looks like a range of BINs', 'Give each BIN of the range in full.');
	if (/^\d[.,]\d+e\+?\d+$/i.test(text))
		refuse('is not a valid BIN: a spreadsheet may have rounded it', 'Format the column as text.');
	if (/^\d{6,8}(?:[,;] ?\d{6,8})+$/.test(text))
		refuse('holds several BINs', 'Give one BIN here, and an item for each further one.');
	if (/\d{12}/.test(text.replace(/[ -]/g, ''))) {
		refuse(
			'looks like a whole card number, not a BIN',
			'Give only the first 6 to 8 digits. The value was not sent.',
		);
	}
	if (/^\d+[ .)]+\d{6,8}$|^\d{6,8} \d+$/.test(text))
		refuse(
			'has another number beside the BIN, such as a row number',
			'Give only the 6 to 8 digits of the BIN.',
		);
	return refuse('is not a valid BIN', 'Give the first 6 to 8 digits of the card range, such as 411111.');
};
