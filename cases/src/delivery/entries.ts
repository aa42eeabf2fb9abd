import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import { entryType } from '../store/entry';

const OUTCOME_WORDS = {
	done: 'done',
	/** The execution has come to a long Wait, and n8n does not tell how it ends. */
	handedOver: 'handed over',
	parked: 'parked',
	retried: 'retried',
	skipped: 'skipped',
};

export type Outcome = keyof typeof OUTCOME_WORDS;

export interface DeliveryNews {
	name: string;
	outcome: Outcome;
	/** How many items of the case it is about. */
	count: number;
	error?: string;
}

export const DELIVERY = entryType<DeliveryNews>('delivery', ({ name, outcome, count, error }) => {
	const howMany = count > 1 ? ` (${counted(count, 'item')})` : '';
	return `${name}: ${OUTCOME_WORDS[outcome]}${howMany}${error ? `, after this error: ${error}` : ''}`;
});
