import type { JsonRecord } from '../core/json';
import type { KindName } from '../core/kinds';
import { MASK } from '../core/span';
import { oneLine } from '../core/text';
import type { Field } from './identity/reader/fields';
import { leakMasks, type LeakMasks } from './mask';
import { isMarkedSecret, MEANINGS, unknownLeaves, type LeakRules } from './mask/meanings';
import type { FindingRules } from './rules';
import { Contents, FOR_DISPLAY, FOR_IDENTITY } from './identity/reader/contents';
import {
	cardDetails,
	cardFinds,
	credentialDetails,
	credentialFinds,
	MAX_DETAIL_LENGTH,
	type Finds,
	type Show,
} from './details';
import type { Details, Signal } from './facts';
import { leavesOf, type Leaf } from './identity/reader/leaves';
import type { Overrides } from './identity/overrides';
import { readTime } from './identity/reader/times';
import { best, exactTextOf, type Find } from './identity/reader/reading';
import { mainLoginOf, type MainLogin } from './roles';

interface LeakOptions {
	rules: FindingRules;
	overrides: Overrides;
	domain?: string;
}

export const fieldOf = ({ leaf, text }: Find): Field => ({ path: leaf.place.path, text, raw: text });

/** A credential or a card. Each step is taken once, and only when it is asked for. */
export class Leak {
	private cache: {
		leaves?: Leaf[];
		contents?: Contents;
		identity?: Contents;
		masks?: LeakMasks;
		main?: MainLogin;
		finds?: Finds;
	} = {};

	constructor(
		private readonly kind: KindName,
		private readonly record: JsonRecord,
		private readonly options: LeakOptions,
	) {}

	/** Drops what was worked out on the way, which a long list of records would keep alive. */
	release(): void {
		this.cache = {};
	}

	private get leaves(): Leaf[] {
		return (this.cache.leaves ??= leavesOf(this.record));
	}

	get contents(): Contents {
		return (this.cache.contents ??= new Contents(
			this.record,
			FOR_DISPLAY,
			this.options.overrides,
			this.leaves,
		));
	}

	/** As the pinned terms read it. */
	get identity(): Contents {
		return (this.cache.identity ??= new Contents(
			this.record,
			FOR_IDENTITY,
			this.options.overrides,
			this.leaves,
		));
	}

	get maskRules(): LeakRules {
		const { secrets, shown } = this.options.overrides;
		return { isLeak: true, isCard: this.kind === 'card', secretFields: secrets, shownFields: shown };
	}

	get masks(): LeakMasks {
		return (this.cache.masks ??= leakMasks(this.contents, this.maskRules, this.options.rules.masking));
	}

	readonly show: Show = ({ fact, text, leaf }) => {
		if (isMarkedSecret(leaf, this.options.overrides.secrets)) return MASK;
		return this.masks.shown.text(text, leaf.place, MEANINGS[fact]);
	};

	get main(): MainLogin {
		const { reading, credential } = this.contents;
		return (this.cache.main ??= mainLoginOf(reading, credential.logins, this.options.domain));
	}

	/** Where each fact stands. */
	get finds(): Finds {
		const { contents } = this;
		return (this.cache.finds ??=
			this.kind === 'card'
				? cardFinds(contents.card)
				: credentialFinds(contents.credential, this.main.login));
	}

	get fields(): Partial<Record<keyof Finds, Pick<Field, 'path'>>> {
		const fields = Object.entries(this.finds).map(([name, find]) => [name, find && fieldOf(find)]);
		const [, second] = this.kind === 'card' ? [] : this.contents.credential.logins;
		const inLogin = (second?.passwords[0] ?? second?.site)?.leaf.place.path;
		return { ...Object.fromEntries(fields), logins: inLogin && { path: inLogin.replace(/\.[^.]*$/, '') } };
	}

	get foundTime(): Field | undefined {
		const found = best(
			this.contents.reading.all('foundAt').filter(({ text }) => readTime(text) !== undefined),
		);
		return found && fieldOf(found);
	}

	/** Where an override names a time that only this reading can reach, such as a labelled one. */
	get pointedTime(): Field | undefined {
		const found = this.contents.reading.all('foundAt').find(({ rank }) => rank < 0);
		return found && fieldOf(found);
	}

	get cardName(): string | undefined {
		const { number } = this.contents.card;
		return number && oneLine(this.show(number), MAX_DETAIL_LENGTH);
	}

	get details(): Details {
		if (this.kind === 'card') return cardDetails(this.finds, this.show);
		return credentialDetails(this.finds, this.contents.credential.logins, this.show);
	}

	get signals(): Signal[] {
		if (this.kind === 'card') return this.contents.card.hasSecurityCode ? ['securityCode'] : [];
		return this.contents.credential.signals;
	}

	/** The card's digits or the main login's password, unless the service withheld them. */
	get secret(): string | undefined {
		if (this.kind === 'card') return this.contents.card.wholeNumber;
		const password = this.main.login?.passwords.find(
			(find) => this.contents.credential.formOf(find) !== 'withheld',
		);
		return password && exactTextOf(password);
	}

	get unknown(): Leaf[] {
		return unknownLeaves(this.contents, this.maskRules);
	}
}
