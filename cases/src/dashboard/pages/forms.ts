import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { randomKey } from '../../digest';
import { lastDaysFor } from '../actions/fields';
import type { Call } from '../call';
import { pageOf } from '../query';
import { link } from './parts';

/** Enter in a checkbox presses a form's first button. Outside a dialog, this one does nothing. */
const IDLE_BUTTON = markup`<button class="skip" formmethod="dialog" tabindex="-1" aria-hidden="true"></button>`;

const flag = (isSet: boolean, attribute: Html) => isSet && attribute;

export const hidden = (name: string, value: string) =>
	markup`<input type="hidden" name="${name}" value="${value}">`;

export const field = (label: string, control: Html, hint?: Content) =>
	markup`<label class="field"><span>${label}</span>${control}${hint && markup`<small>${hint}</small>`}</label>`;

export function choice(
	type: 'radio' | 'checkbox',
	name: string,
	value: string,
	isChosen: boolean,
	label: Content,
) {
	const flags = [flag(isChosen, markup` checked`), flag(type === 'radio', markup` required`)];
	return markup`<label class="choice"><input type="${type}" name="${name}" value="${value}"${flags}><span>${label}</span></label>`;
}

export function select(name: string, options: Array<[value: string, label: string]>, chosen = ''): Html {
	const optionOf = ([value, label]: [string, string]) =>
		markup`<option value="${value}"${flag(value === chosen, markup` selected`)}>${label}</option>`;
	return markup`<select name="${name}">${options.map(optionOf)}</select>`;
}

export const button = (name: string, value: string, text: string, { isPrimary = false } = {}) =>
	markup`<button class="${isPrimary && 'primary'}" name="${name}" value="${value}">${text}</button>`;

export const submit = (text: string) => markup`<button class="primary">${text}</button>`;

/** A form whose fields become the address of `page`. */
export const queryForm = ({ visitKey }: Call, page: string, style: string, ...fields: Content[]) =>
	markup`<form class="${style}">${fields}${hidden('page', page)}${hidden('visit', visitKey)}</form>`;

/** A form that changes something. If it was refused, its fields come back as they were typed. */
export class Form {
	private readonly typed: URLSearchParams;

	constructor(
		private readonly call: Call,
		private readonly action: string,
	) {
		const typed = new URLSearchParams(call.result?.typed);
		this.typed = typed.get('action') === action ? typed : new URLSearchParams();
	}

	valueOf(name: string): string | null {
		return this.typed.get(name);
	}

	around(content: Content, { hasOneButton = true } = {}): Html {
		const address = this.call.addressOf(pageOf(this.call.query));
		return markup`<form method="post" action="${address}">${!hasOneButton && IDLE_BUTTON}
			${hidden('action', this.action)}${hidden('formId', randomKey())}${content}</form>`;
	}

	/** A row's value may go on with what was shown of it, so a tick is recognised by its first word. */
	checkbox(value: string, label: string): Html {
		const [id] = value.split(' ');
		const isTicked =
			this.call.query.has('tick') || this.typed.getAll('item').some((item) => item.split(' ')[0] === id);
		return markup`<input type="checkbox" name="item" value="${value}" aria-label="${label}"${flag(isTicked, markup` checked`)}>`;
	}

	/** A row's first cell, with its checkbox. */
	tickable(value: string, label: string, cell: Content): Html {
		return markup`<span class="ticked">${this.checkbox(value, label)}${cell}</span>`;
	}

	/** No script runs, so it is a link to the same page with every row ticked. */
	tickAll(): Html {
		const isTicked = this.call.query.has('tick');
		const page = { ...pageOf(this.call.query), tick: !isTicked && 'all' };
		return link(this.call, page, isTicked ? 'Tick none' : 'Tick all on this page');
	}

	/** It has no `maxlength`, with which a browser would cut pasted text without a word. */
	text(label: string, hint?: string): Html {
		const typed = this.valueOf('text');
		const anchor = flag(typed !== null, markup` id="typed"`);
		return field(label, markup`<textarea name="text" rows="3" required${anchor}>${typed}</textarea>`, hint);
	}

	lastDay(hint: string): Html {
		const { earliest, latest } = lastDaysFor(this.call);
		const input = markup`<input type="date" name="lastDay" min="${earliest}" max="${latest}" value="${this.valueOf('lastDay')}">`;
		return field('Last day', input, hint);
	}
}
