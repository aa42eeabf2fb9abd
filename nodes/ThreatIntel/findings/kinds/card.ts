import { cached } from '../../core/remember';
import { EXPIRY } from '../../records/read/fieldNames';
import type { Signal } from '../../records/facts';
import { counted, joined, leakDay, type Kind, type View } from './kind';

const CODE_LEAKED = 'Block and reissue the card: its security code leaked too, so it can be used at once.';
const EXPIRED = 'Check whether its successor kept the number, and if so watch or reissue it.';

const AS_ON_CARD = /^\d\d\/\d\d$/;

/** One list for each, so that its text is rendered once. */
const stepsAround = cached((step) => [
	'Match the card in your own records.',
	step,
	'Review its transactions since the leak, and tell the cardholder.',
]);

function stepsFor(signals: Signal[]): string[] {
	if (signals.includes('expired')) return stepsAround(EXPIRED);
	return stepsAround(
		signals.includes('securityCode') ? CODE_LEAKED : 'Watch the card for fraud, or block and reissue it.',
	);
}

const isExpired = ({ signals }: View) => signals.includes('expired');
const hasLiveCode = (view: View) => view.signals.includes('securityCode') && !isExpired(view);
const cardOf = ({ subject, details, findingId }: View) =>
	joined(' to ', subject.name ?? findingId, details.expiresOn);

export const card: Kind = {
	fingerprint: { field: 'cardFingerprint' },

	describe(view) {
		const { fields, subject, details, signals } = view;
		const written = fields.text(...EXPIRY);
		const expiry = written && AS_ON_CARD.test(written) ? written : (details.expiresOn ?? written);
		return {
			headline: isExpired(view) ? 'Leaked card (expired)' : 'Leaked card',
			titleParts: [
				[': ', joined(' ', fields.text('brand'), subject.name)],
				[' from ', fields.text('bankname')],
			],
			summary: 'A payment card was found in leaked data.',
			facts: [
				['Card', subject.name],
				['Expiry', joined(' ', expiry, isExpired(view) ? '(expired)' : undefined)],
				['Security code', signals.includes('securityCode') ? 'leaked too' : undefined],
				['Cardholder', fields.text('nameoncard')],
				['Product', joined(' ', ...['brand', 'type', 'level'].map((name) => fields.own([name])?.text))],
				['Bank', fields.text('bankname')],
				['Country', fields.text('countrycode')],
				['Source', details.source],
				['Leaked', leakDay(view)],
				['Card ID', fields.text('cardid')],
			],
			nextSteps: stepsFor(signals),
		};
	},

	describeGroup({ lead, members, unlisted = 0 }) {
		const withCode = members.filter(hasLiveCode);
		const expired = members.filter(isExpired);
		const others = members.filter((view) => !hasLiveCode(view) && !isExpired(view));
		const banks = members.map(({ fields }) => fields.text('bankname'));
		const hasOneBank = new Set(banks.filter(Boolean)).size <= 1;
		const orMore = unlisted > 0 && withCode.length === members.length ? ' or more' : '';
		const stepIf = (cards: View[], step: string) => (cards.length > 0 ? [step] : []);
		return {
			headline: counted(members.length + unlisted, 'leaked card'),
			titleParts: [
				[' under BIN ', lead.details.bin],
				[', ', withCode.length > 0 ? `${withCode.length}${orMore} with security code` : undefined],
			],
			summary: 'Payment cards of one BIN were found in leaked data.',
			facts: [['Bank', hasOneBank ? lead.fields.text('bankname') : undefined]],
			lists: [
				['Banks', hasOneBank ? [] : banks],
				['Cards with security code', withCode.map(cardOf)],
				['Cards', others.map(cardOf)],
				['Expired cards', expired.map(cardOf)],
				['Sources', members.map(({ details }) => details.source)],
			],
			nextSteps: [
				'Match the cards in your own records.',
				...stepIf(withCode, 'Block and reissue those whose security code leaked: they can be used at once.'),
				...stepIf(others, 'Watch those without a security code for fraud, or block and reissue them.'),
				...stepIf(expired, 'Check whether the successors of expired cards kept the number.'),
				'Review their transactions since the leak, look for a merchant that they share, and tell the cardholders.',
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
