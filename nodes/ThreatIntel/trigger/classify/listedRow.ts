import { priorityOf } from '../../findings/priority';
import { roleOf } from '../../findings/role';
import { victimSignalsOf } from '../../findings/victimSignals';
import type { Signal } from '../../records/facts';
import { SESSIONS, type Traits } from '../../records/ids/traits';
import type { ParsedRecord } from '../../records/record';
import type { Plan } from '../plan';
import { shortDigest } from '../state/entries';
import { absent, linkOf, packRow, toBits, WIDTHS, type Row } from '../state/rows';

type Rating = Pick<Row, 'signals' | 'isCritical' | 'role'>;

/** A row that gains one of these is news, whatever its priority. */
const NEWS: Signal[] = ['session', 'malware', 'securityCode'];

/**
 * Weights for `distanceTo`. Another rating counts more than one changed fact, and another time or ID more than all
 * the rest together.
 */
const OTHER_RATING = 2;
const OTHER_ORIGIN = 6;

/** The bits of `has`, in the order of a login's circumstances. */
const HAS = { sessions: 1 << SESSIONS, device: 0b00110, infectionDay: 0b10000 };

/** A device and a day together name one infection. */
const namesInfection = (has: number) => (has & HAS.device) !== 0 && (has & HAS.infectionDay) !== 0;

/** Undefined where one of the two is missing. */
const agree = (a: string | undefined, b: string) =>
	a === undefined || a[0] === '-' || b[0] === '-' ? undefined : a === b;

/** A login, card, document or victim that is listed now, as it compares with the rows that were listed before. */
export class ListedRow {
	private readonly start: Pick<Row, 'subject' | 'site' | 'link'>;
	private readonly rating: Rating;
	private whole?: Row;

	constructor(
		private readonly record: ParsedRecord,
		private readonly traits: Traits,
		readonly digest: bigint,
		private readonly salt: string,
		private readonly plan: Pick<Plan, 'keyedHash' | 'organisation'>,
	) {
		const { severity, statedRole } = record;
		const signals =
			record.kindName === 'ransomware' ? victimSignalsOf(record, plan.organisation) : record.signals;
		this.rating = { signals, isCritical: severity === 'critical', role: statedRole };
		this.start = {
			subject: this.partFor('subject', traits.subject),
			site: this.partFor('site', traits.site),
			link: linkOf(digest),
		};
	}

	get head(): string {
		return this.account + this.start.link;
	}

	get account(): string {
		return this.start.subject + this.start.site;
	}

	/** The prefixes under which this row may be stored. It may have had no site then. */
	get formerAccounts(): string[] {
		return [...new Set([this.account, this.start.subject + absent('site')])];
	}

	get row(): Row {
		if (this.whole) return this.whole;
		const { traits, record, plan, salt } = this;
		const secret = traits.secret && plan.keyedHash(salt + traits.subject + traits.secret).toString('base64');
		const { infectionOrigin } = this;
		const has = infectionOrigin ? this.has & ~HAS.sessions : this.has;
		const isDated = record.time !== undefined && !infectionOrigin;
		return (this.whole = {
			has,
			isDated,
			...this.start,
			...this.rating,
			secret: secret?.slice(0, WIDTHS.secret) ?? absent('secret'),
			circumstances: this.circumstancesAs({ has, site: this.start.site }) ?? absent('circumstances'),
			origin: infectionOrigin ?? this.originAs(isDated),
		});
	}

	/** The row without its key's digest, which changes at every read if the record holds a link that is signed anew. */
	get likeness(): string {
		return packRow({ ...this.row, link: absent('link') });
	}

	/** Whether a stored entry of this row holds its time, where an `infectionOrigin` belongs. */
	outdates(old: Row): boolean {
		return old.isDated && namesInfection(old.has) && this.infectionOrigin !== undefined;
	}

	hasOtherSecretThan(old: Row): boolean {
		return this.sameSecretAs(old) === false;
	}

	/**
	 * Whether this may be the old row, edited. No fact may differ, and the two must share a time, an ID, a session or a
	 * secret.
	 */
	mayBeEditOf(old: Row, isRelisted: boolean): boolean {
		const sameSecret = this.sameSecretAs(old);
		const sameCircumstances = agree(this.circumstancesAs(old), old.circumstances);
		const sameOrigin = agree(this.originAs(old.isDated), old.origin);
		if (sameSecret === false) return false;
		if (!old.isDated && namesInfection(old.has)) {
			// The same infection is an edit under any ID. Another day is one only if the ID and all else have stayed.
			const isCorrected =
				this.infectionOrigin === old.origin && (sameSecret ?? (this.has & HAS.sessions) !== 0);
			if (sameCircumstances || isCorrected) return true;
		}
		if (sameCircumstances === false) return false;
		if (sameOrigin || !sameCircumstances) return sameOrigin === true;

		const sharesSessions = (old.has & HAS.sessions) !== 0;
		if (sharesSessions) return true;
		if (sameOrigin === undefined) return sameSecret ?? old.has !== 0;
		// With a new time or ID it is an edit only if it has the same secret, adds nothing, and would not come as
		// relisted.
		return sameSecret === true && !isRelisted && this.row.has === old.has && this.gainsOver(old).length === 0;
	}

	/** Of several rows that may be edits of one, that with its time or ID is nearest, whatever else has changed. */
	distanceTo(old: Row): number {
		const { row } = this;
		const changed = (['site', 'secret', 'circumstances'] as const).filter(
			(field) => old[field] !== row[field],
		);
		const isRerated = packRow({ ...old, ...this.rating }) !== packRow(old);
		return changed.length + (isRerated ? OTHER_RATING : 0) + (old.origin === row.origin ? 0 : OTHER_ORIGIN);
	}

	isRatedLike(old: Row): boolean {
		const { signals, isCritical, role } = this.rating;
		const lacks = (signal: Signal) => signals.includes(signal) && !old.signals.includes(signal);
		return !NEWS.some(lacks) && !lacks('plaintext') && (old.isCritical || !isCritical) && role === old.role;
	}

	/** The signals that are news in it, and its priority if that has risen. */
	gainsOver(old: Row): string[] {
		// A victim rises when an edit ties it to the watchlists. `isRatedLike` ignores that, since watchlists change too.
		if (this.isRatedLike(old) && this.record.kindName !== 'ransomware') return [];
		const signals = NEWS.filter((one) => this.rating.signals.includes(one) && !old.signals.includes(one));
		const priority = this.priorityAs(this.rating);
		return priority < this.priorityAs(old) ? [...signals, priority] : signals;
	}

	/**
	 * Merges the old row into this one, so that a fact which the provider hides for a while is not news when it comes
	 * back.
	 */
	mergedWith(old: Row): string {
		const { row } = this;
		const keepsSecret =
			row.secret === absent('secret') ||
			(old.signals.includes('plaintext') && !row.signals.includes('plaintext'));
		const keepsCircumstances = this.circumstancesAs(old) === undefined && row.site === old.site;
		const isRoleHigher =
			row.role !== old.role && this.priorityAs({ ...old, role: row.role }) < this.priorityAs(old);
		return packRow({
			...row,
			...(keepsSecret && { secret: old.secret }),
			...(keepsCircumstances && { circumstances: old.circumstances, has: old.has }),
			signals: [...old.signals, ...row.signals],
			isCritical: old.isCritical || row.isCritical,
			role: isRoleHigher ? row.role : old.role,
		});
	}

	/** Undefined if either secret is missing, or if one is a password and the other a hash. */
	private sameSecretAs(old: Row): boolean | undefined {
		const areOfOneForm = old.signals.includes('plaintext') === this.rating.signals.includes('plaintext');
		return areOfOneForm ? agree(this.row.secret, old.secret) : undefined;
	}

	/** A digest of only those facts that the other row has, so that facts filled in since make no difference. */
	private circumstancesAs({ has, site }: Pick<Row, 'has' | 'site'>): string | undefined {
		const facts = this.traits.circumstances.filter((_, index) => (has >> index) & 1);
		if (site !== absent('site')) facts.push(this.traits.site);
		return facts.every(Boolean) ? this.partFor('circumstances', JSON.stringify(facts)) : undefined;
	}

	private get has(): number {
		return toBits(this.traits.circumstances.map(Boolean));
	}

	private get rowId(): string {
		return this.record
			.idFields()
			.map(({ text }) => text)
			.join();
	}

	/**
	 * For a row that has an ID and names its infection, a digest of that ID and all its facts but the day. The row stores
	 * this as its origin, and its infection without the sessions as its circumstances. So one of the two still matches
	 * if the day is corrected, and the other if the row is renumbered or its cookies are masked.
	 */
	private get infectionOrigin(): string | undefined {
		const id = namesInfection(this.has) && this.rowId;
		if (!id) return undefined;
		const facts = this.traits.circumstances.filter((_, index) => 1 << index !== HAS.infectionDay);
		return this.partFor('origin', JSON.stringify([id, facts]));
	}

	private originAs(isDated: boolean): string {
		const { record, traits } = this;
		if (isDated) return this.partFor('origin', record.time && String(Math.floor(record.time / 1000)));
		return this.partFor('origin', this.rowId || traits.reference);
	}

	/**
	 * The priority that a rating has under today's watchlists, so that a change of the watchlists does not look like an
	 * edit.
	 */
	private priorityAs({ signals, isCritical, role }: Rating): string {
		const { record, plan } = this;
		const rated = { kindName: record.kindName, severity: isCritical ? 'critical' : 'high' } as const;
		return priorityOf(rated, roleOf(record, plan.organisation, role ?? null), signals).priority;
	}

	private partFor(field: keyof typeof WIDTHS, text: string | undefined | 0): string {
		return text ? shortDigest(this.salt, text, WIDTHS[field]) : absent(field);
	}
}
