import { FIELD_NAMES } from '../assumed';
import type { Fields } from '../fields';
import { joined, type Kind } from './kind';

const EXPIRY_FORMS = [
	/^(?<month>\d\d?) ?[/.|-] ?(?<year>\d\d|20\d\d)$/,
	/^(?<month>\d\d)(?<year>\d\d|20\d\d)$/,
	/^(?<year>20\d\d)[/-](?<month>\d\d?)(?:[/-]\d\d?(?:[T ].*)?)?$/,
];

/** A card is good to the end of its month. */
function endOfValidity(fields: Fields): number | undefined {
	const expiry = fields.text(...FIELD_NAMES.expiry) ?? '';
	const { month, year } = EXPIRY_FORMS.map((form) => form.exec(expiry)?.groups).find(Boolean) ?? {};
	return Number(month) >= 1 && Number(month) <= 12
		? Date.UTC(2000 + (Number(year) % 100), Number(month))
		: undefined;
}

export const card: Kind = {
	subject: { type: 'card' },
	defaultSeverity: 'high',
	fingerprint: { field: 'cardFingerprint' },

	describe({ fields, subject, now }) {
		const isExpired = now >= (endOfValidity(fields) ?? Infinity);
		return {
			headline: isExpired ? 'Leaked card (expired)' : 'Leaked card',
			titleParts: [
				[': ', joined(' ', fields.text('brand'), subject.name)],
				[' from ', fields.text('bankname')],
			],
			summary: 'A payment card was found in leaked data.',
			facts: [
				['Card', subject.name],
				['Expiry', joined(' ', fields.text(...FIELD_NAMES.expiry), isExpired ? '(expired)' : undefined)],
				['Cardholder', fields.text('nameoncard')],
				['Product', joined(' ', ...['brand', 'type', 'level'].map((name) => fields.own([name])?.text))],
				['Bank', fields.text('bankname')],
				['Country', fields.text('countrycode')],
				['Source', fields.text(...FIELD_NAMES.source)],
				['Card ID', fields.text('cardid')],
			],
			nextSteps: [
				'Match the card in your own records.',
				isExpired
					? 'Check whether its successor kept the number, and if so watch or reissue it.'
					: 'Watch the card for fraud, or block and reissue it.',
				'Review its transactions since the leak, and tell the cardholder.',
			],
		};
	},

	ocsf: {
		class: 'dataSecurity',
		attributes: ({ subject }) => ({
			data_security: { category_id: 3, category: 'Financial', data_lifecycle_state_id: 0 },
			resources: [{ uid: subject.id, type: 'Payment card' }],
		}),
	},
};
