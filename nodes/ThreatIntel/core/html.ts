/** Markup that is safe to send. Only `markup` makes it, so outside text cannot become it unescaped. */
class Html {
	constructor(readonly text: string) {}
}

export type { Html };

/** What is not `Html` is shown as text. */
export type Content = Html | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = {
	'&': '&amp;',
	'<': '&lt;',
	'>': '&gt;',
	'"': '&quot;',
	"'": '&#39;',
};

/** A direction mark would reorder the text around it. */
const escape = (text: string) => text.replace(/[&<>"']|\p{Bidi_Control}/gu, (found) => ENTITIES[found] ?? '');

function render(content: Content): string {
	if (content instanceof Html) return content.text;
	if (Array.isArray(content)) return content.map(render).join('');
	return content === 0 || content ? escape(String(content)) : '';
}

/** A template whose values are escaped, for text and for attributes in quotes. */
export const markup = (parts: TemplateStringsArray, ...values: Content[]): Html =>
	new Html(parts.map((part, index) => part + render(values[index])).join(''));
