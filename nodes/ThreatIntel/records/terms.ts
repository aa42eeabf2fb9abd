import { findCardNumbers, wholeCardNumber } from '../core/cardNumbers';
import { names } from './read/names';
import type { Rule, Terms } from './read/vocabulary';
import { MASK_TERMS } from './read/harmlessTerms';

/* The field names that are known beyond the frozen ones. These may grow: no key and no finding's ID depends on them. */

/** Looked up as they are, best first, in lower case and without separators. */
export const FIELD_NAMES = {
	severity: names('severity baseseverity risk risklevel criticality riskscore'),
	device: names('device devicename computername machinename machineid'),
	documentPlace: names('path filepath url'),
};

const WORDS = {
	iban: 'bban',
	routing: 'aba sortcode',
	ssn: 'socialsecurity taxid nationalid',
};

const hasDigits = (text: string) => !text.includes('@') && /(?:\d[ -]?){5}/.test(text);

/** Some services call the card's own number its account number. */
const isOtherNumber = (text: string) =>
	hasDigits(text) && !/^[2-6]\d{14}/.test(wholeCardNumber(text) ?? '') && findCardNumbers(text).length === 0;

const BANK_DETAILS: Rule = {
	fact: 'secret',
	form: hasDigits,
	endings:
		'bank account, bank account number, bank account id, iban, iban number, iban code, routing, routing number, routing code, ssn, ssn number',
};

/** Beside a card, an account that is a number is a bank's. In a credential it may be the login. */
const ACCOUNT_NUMBER: Rule = { fact: 'secret', form: isOtherNumber, endings: 'account, account number' };

const termsWith = (...rules: Rule[]): Terms => ({
	words: { ...MASK_TERMS.words, ...WORDS },
	rules: [...rules, ...MASK_TERMS.rules],
});

export const TERMS = termsWith(BANK_DETAILS);
export const CARD_TERMS = termsWith(BANK_DETAILS, ACCOUNT_NUMBER);
