const CLOSING_QUOTES = new Map(
	Object.entries({ '"': '"', "'": "'", '`': '`', '“': '”', '‘': '’', '«': '»', '„': '“' }),
);
/** Every value is asked, and its first character settles nearly all. */
const OPENING = new Set([...CLOSING_QUOTES.keys(), '\\', '='].map((character) => character.charCodeAt(0)));
const MAX_LAYERS = 3;

/** Without the quotes that a dump or a spreadsheet has left around it, also where they are doubled or escaped. */
export function unquote(text: string): string {
	if (!OPENING.has(text.charCodeAt(0))) return text;
	let inner = text.replace(/^=(?=")/, '').replace(/^\\"(.*)\\"$/s, '"$1"');
	let closing: string | undefined;
	for (let layer = 0; layer < MAX_LAYERS && inner.length > 1; layer++) {
		const quote = CLOSING_QUOTES.get(inner.charAt(0));
		if (!quote || !inner.endsWith(quote)) break;
		closing = quote;
		inner = inner.slice(1, -1).trim();
	}
	// In `"kim","secret"` the outer quotes are no pair. An apostrophe within a word ends nothing.
	const isPair = closing && !inner.replace(/(?<=\p{L})['’](?=\p{L})/gu, '').includes(closing);
	return isPair ? inner : text;
}
