import { digitsOf } from '../core/cardNumbers';
import { toIso } from '../core/time';
import { isMasked, MASK } from '../core/span';
import { brief } from './details';
import type { Details } from './facts';
import { isMarkedSecret, MEANINGS, type MaskRules } from './mask/meanings';
import type { Mask } from './mask/mask';
import type { DetailName } from './overrides';
import type { Contents } from './read/contents';
import { hostOf } from './read/forms';
import { mainLoginOf, type MainLogin } from './read/mainLogin';
import type { Find } from './read/find';
import { isMonth, readTime } from './read/times';

export const MAX_LOGINS = 1000;

type Finds = Partial<Record<DetailName | 'password', Find>>;

function cardFinds({ reading, card: { number, wholeNumber, expiry } }: Contents): Finds {
	const digits = wholeNumber ?? number?.text.replace(/[ -]/g, '') ?? '';
	return {
		bin: /^\d{6}/.test(digits) ? number : reading.best('bin'),
		last4: /\d{4}$/.test(digits) ? number : reading.best('last4'),
		expiresOn: expiry,
		source: reading.best('source'),
		leakedAt: reading.best('leakedAt'),
	};
}

const credentialFinds = ({ reading, credential }: Contents, { login }: MainLogin): Finds => ({
	account: login?.account,
	site: login?.site,
	password: login?.passwords[0] ?? login?.hashes[0],
	device: credential.device,
	malware: credential.malware,
	source: reading.best('source'),
	leakedAt: reading.best('leakedAt'),
	victimId: reading.best('victimId'),
});

/** A leak's contents, and what may be shown of them. Each step is taken once, and only when it is asked for. */
export class Leak {
	private ownMask?: Mask;
	private mainLogin?: MainLogin;
	private ownFinds?: Finds;

	constructor(
		readonly contents: Contents,
		readonly rules: MaskRules,
		private readonly maskOf: (contents: Contents, rules: MaskRules) => Mask,
		private readonly watched?: string,
	) {}

	get mask(): Mask {
		return (this.ownMask ??= this.maskOf(this.contents, this.rules));
	}

	get main(): MainLogin {
		const { reading, credential } = this.contents;
		return (this.mainLogin ??= mainLoginOf(reading, credential.logins, this.watched));
	}

	/** Where each fact stands. */
	get finds(): Finds {
		const { contents, rules } = this;
		return (this.ownFinds ??= rules.isCard ? cardFinds(contents) : credentialFinds(contents, this.main));
	}

	/** A find's text, less any secret in it. */
	show(find: Find | undefined): string {
		if (!find) return '';
		if (isMarkedSecret(find.leaf, this.rules.secretFields)) return MASK;
		return this.mask.text(find.text, find.leaf, MEANINGS[find.fact]);
	}

	/** A masked name would put the devices of strangers into one group. */
	device(find: Find | undefined): string | null {
		const name = this.text(find);
		return name && /[^*]/.test(name) ? name : null;
	}

	get details(): Details {
		const { finds } = this;
		const source = this.text(finds.source);
		const leakedAt = this.time(finds.leakedAt);
		if (this.rules.isCard) {
			const digits = (find?: Find) => this.show(find).replace(/[ -]/g, '');
			return {
				bin: /^\d{6}/.exec(digits(finds.bin))?.[0] ?? null,
				last4: /\d{4}$/.exec(digits(finds.last4))?.[0] ?? null,
				expiresOn: digitsOf(this.show(finds.expiresOn)) ? (finds.expiresOn?.text ?? null) : null,
				source,
				leakedAt,
			};
		}
		const { logins } = this.contents.credential;
		const loginOf = ({ account, site }: Finds) => ({ account: this.text(account), site: this.site(site) });
		return {
			account: this.text(finds.account),
			site: this.site(finds.site),
			device: this.device(finds.device),
			malware: this.text(finds.malware),
			source,
			leakedAt,
			victimId: this.text(finds.victimId),
			logins: logins.length > 1 ? logins.slice(0, MAX_LOGINS).map(loginOf) : null,
		};
	}

	private text(find: Find | undefined): string | null {
		return find ? brief(this.show(find)) : null;
	}

	private site(find: Find | undefined): string | null {
		if (!find) return null;
		// A part of a line is masked as a URL, since what follows the colon of a bare host would be taken for a password.
		const text = find.text === find.leaf.text ? find.text : `https://${hostOf(find.text) ?? ''}`;
		const host = hostOf(this.show({ ...find, text }));
		return host && !isMasked(host) ? host : null;
	}

	private time(find: Find | undefined): string | null {
		const text = this.show(find);
		const time = readTime(text);
		if (time !== undefined) return toIso(time);
		return isMonth(text) ? text : null;
	}
}
