import { findCardNumbers, maskDigits, wholeCardNumber } from '../../core/cardNumbers';
import { FORMS, isWithheld, TRACK } from './forms';
import type { Leaf } from './leaves';
import { findAt, type Find } from './find';
import type { Reading } from './reading';
import { readExpiry } from './times';

const CARD_LINE =
	/(?<![\d-])(?<number>\d{12,19})[ |:;,](?<month>[01]?\d)[ |:;,/-]?(?<year>(?:20)?\d\d)(?:[ |:;,](?<code>\d{3,4}))?(?!\d)/;
const CODE_NAME = /^code$|sec|verif|check|^cv/i;

interface Written {
	leaf: Leaf;
	parts: Partial<Record<'number' | 'month' | 'year' | 'code', string>>;
}

function expiryAt(leaf: Leaf, text: string): Find | undefined {
	const month = readExpiry(text);
	return month ? findAt(leaf, 'expiresOn', month) : undefined;
}

/** The facts of a leaked card, as they stand in the record. */
export class CardFacts {
	/** As the service sent it: whole, or masked. */
	readonly number?: Find;
	/** Its digits, unless the service has masked some. */
	readonly wholeNumber?: string;
	private ownExpiry?: Find;
	/** Track data, or a line such as `number|month|year|code`. */
	private readonly written?: Written;

	constructor(readonly reading: Reading) {
		const named = reading.all('cardNumber').toSorted((a, b) => a.rank - b.rank);
		for (const leaf of [...reading.all('track').map(({ leaf }) => leaf), ...reading.unknown]) {
			const parts = (TRACK.exec(String(leaf.value)) ?? CARD_LINE.exec(String(leaf.value)))?.groups;
			if (parts) this.written ??= { leaf, parts };
		}
		const { written } = this;
		const inLine = written && findAt(written.leaf, 'cardNumber', written.parts.number);
		this.number = named.find(({ text }) => wholeCardNumber(text)) ?? inLine ?? named[0] ?? this.numberByForm;
		this.wholeNumber = this.number && wholeCardNumber(this.number.text);
	}

	/** A made-up or mistyped number fails the Luhn check, and may still be all but the real one. */
	private get numberByForm(): Find | undefined {
		const leaf = this.reading.unknown.find(({ text }) => {
			const digits = wholeCardNumber(text) ?? '';
			return /^[2-6]\d{14}/.test(digits) || findCardNumbers(digits).length > 0;
		});
		return leaf && findAt(leaf, 'cardNumber');
	}

	/** With no more digits than masking shows. */
	get maskedNumber(): string | undefined {
		const { wholeNumber, number } = this;
		return wholeNumber
			? maskDigits(wholeNumber)
			: number && FORMS.cardNumber(number.text)
				? number.text
				: undefined;
	}

	/** Its text is YYYY-MM. */
	get expiry(): Find | undefined {
		return (this.ownExpiry ??= this.findExpiry());
	}

	private findExpiry(): Find | undefined {
		const { reading, written } = this;
		// Three digits may be a spreadsheet's 01/39 or any count, so whatever else names a month comes first.
		const named = reading.best('expiresOn', ({ text }) => !FORMS.few(text));
		const short = reading.best('expiresOn');
		const month = reading.best('month');
		const year = reading.best('year');
		return (
			(named && expiryAt(named.leaf, named.text)) ??
			(month && year && expiryAt(month.leaf, `${month.text}/${year.text}`)) ??
			(written && expiryAt(written.leaf, `${written.parts.month}/${written.parts.year}`)) ??
			(short && expiryAt(short.leaf, short.text))
		);
	}

	/** Beside a card, a bare `code` of three or four digits is its security code. */
	get bareCodes(): Leaf[] {
		return this.reading.unknown.filter(
			(leaf) => CODE_NAME.test(leaf.place.steps.at(-1) ?? '') && FORMS.code(leaf.text),
		);
	}

	/** The fields that are known to be secret by their form alone. */
	get unnamedSecrets(): Leaf[] {
		return [...this.bareCodes, ...[this.written?.leaf, this.number?.leaf].flatMap((leaf) => leaf ?? [])];
	}

	get hasSecurityCode(): boolean {
		const { reading } = this;
		const isSent = ({ text }: Find) => /^(?:\d{2,4}(?:\.0)?|true|yes)$/i.test(text) && !isWithheld(text);
		return (
			reading.all('securityCode').some(isSent) ||
			reading.all('track').some(({ text }) => FORMS.digits(text)) ||
			reading.all('hasCode').some(({ text }) => /^[1ty]/i.test(text)) ||
			this.bareCodes.length > 0 ||
			this.written?.parts.code !== undefined
		);
	}
}
