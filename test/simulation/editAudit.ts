import { isDeepStrictEqual } from 'node:util';
import { gravityOf, RANKS } from './ranking';
import { hasClearSecret, idFieldOf, secretOf } from './records';

const exceeds = (gravity, others) =>
	gravity.some((value, measure) => others.every((other) => value > other[measure]));

/**
 * What edits may come to. An edited row is silent, unless it is graver than before: then it is one `escalated`.
 * Where nobody could tell an edit from news, a repeat is allowed and counted.
 */
export class EditAudit {
	readonly excused = { repeatedUnread: 0, repeatedUntellable: 0 };
	/** By serial number: the gravity of the editions that a baseline or a filter has taken in silence. */
	private readonly silenced = new Map();
	/** By target: when a poll last could not read its list whole. */
	private readonly troubledAt = new Map();
	private readonly brokenOff = new Set();

	/** `announced` gives the items so far of a serial number. */
	constructor(
		private readonly service,
		private readonly announced,
	) {}

	noteSilenced(kind, record) {
		const { serial } = record;
		this.silenced.set(serial, { ...this.silenced.get(serial), [record.edition]: gravityOf(kind, record) });
	}

	/** A scan that was broken off goes on in the next poll, and may then meet a row both before and after its edit. */
	notePoll(target, isTroubled, { startedAt, endedAt, isDiscarded }) {
		// What a discarded poll has finished is done again.
		if (isDiscarded && !isTroubled) return;
		if (this.brokenOff.delete(target)) this.troubledAt.set(target, startedAt);
		if (!isTroubled) return;
		this.troubledAt.set(target, endedAt);
		this.brokenOff.add(target);
	}

	/** Whether a row that was known may come again after its edit. `targets` have listed it. */
	excuses(kind, { serial, edition }, targets, mayBeUnread) {
		const editions = this.service.editions.get(serial);
		// Of two editions that one poll has read, the later may come first.
		const { created_at, madeAt } =
			editions[Math.max(edition, ...this.announced(serial).map(({ record }) => record.edition))];
		const idField = idFieldOf(kind);
		const keepsId = editions.every((one) => one[idField] && one[idField] === editions[0][idField]);
		// Under another ID, a session that it did not have may be a second theft.
		const mayBeSecondTheft = editions[0][idField] && !editions[0].cookies && editions[edition].cookies;
		const hasNothingLasting =
			!created_at && !keepsId && (!editions.every(hasClearSecret) || mayBeSecondTheft);
		// Two rows that have both been masked may have been the very same text.
		const wasMasked = (row) => !this.service.editions.get(row).every(hasClearSecret);
		const hasDouble = this.doublesOf(kind, serial).some(
			(other) => !this.isOtherLeak(editions[edition], other) || [serial, other].every(wasMasked),
		);
		// While it was gone, a copy may have passed for its edit.
		const mayBeReplaced = this.service.hasLeft(serial) && this.service.familyOf(serial).length > 1;
		// A corrected day shows as an edit only while the ID, the password and the infection's other facts stay.
		const hasChanged = (field) => editions.some((one) => !isDeepStrictEqual(one[field], editions[0][field]));
		const mayBeSecondInfection =
			hasChanged('infected_at') && ['id', 'password', 'cookies', 'malware_family'].some(hasChanged);
		if (hasNothingLasting || hasDouble || mayBeReplaced || mayBeSecondInfection)
			this.excused.repeatedUntellable++;
		else if (mayBeUnread || targets.some((target) => this.troubledAt.get(target) >= madeAt))
			this.excused.repeatedUnread++;
		else return false;
		return true;
	}

	/** Two lists that are read in one poll can meet a row before and after an edit, and each escalate what it met. */
	excusesSecondEscalation({ serial, target, record }, pollStartedAt) {
		const isExcused = this.announced(serial).some(
			(other) =>
				other.status === 'escalated' &&
				other.at === pollStartedAt &&
				other.target !== target &&
				other.record.edition !== record.edition,
		);
		if (isExcused) this.excused.repeatedUnread++;
		return isExcused;
	}

	/** Whether an `escalated` item is worse than all items before it, or with none than its row once was. */
	isGraver(kind, escalation, earlier) {
		const { record } = escalation;
		const measuresOf = (item) => [
			RANKS.indexOf(item.rank),
			-item.priority[1],
			...gravityOf(kind, item.record),
		];
		// Editions that came as rows of their own are each judged by themselves.
		const isAbove = (items) => exceeds(measuresOf(escalation), items.map(measuresOf));
		const escalations = earlier.filter(({ status }) => status === 'escalated');
		if (earlier.some((item) => item.isExcused && isAbove([item, ...escalations]))) return true;
		const ofFirstRow = earlier.filter(({ isExcused }) => !isExcused);
		if (ofFirstRow.length > 0) return isAbove(ofFirstRow);
		const rows = [record.serial, ...this.doublesOf(kind, record.serial)];
		return (
			rows.some((serial) =>
				this.service.severities.get(serial).some((severity) => severity !== record.severity),
			) ||
			this.editionsOf(rows).some((edition) => exceeds(gravityOf(kind, record), [gravityOf(kind, edition)]))
		);
	}

	/** Whether a row that the trigger knows is now graver than anything that it has emitted or silenced of it. */
	isOwedEscalation(kind, record) {
		const { serial } = record;
		const shown = [
			...this.announced(serial).map((item) => item.record),
			...this.editionsOf(this.doublesOf(kind, serial)),
		];
		const known = [
			...shown.map((one) => gravityOf(kind, one)),
			...Object.values(this.silenced.get(serial) ?? {}),
		];
		return known.length > 0 && exceeds(gravityOf(kind, record), known);
	}

	/** Whether a row is, for all that the service has shown, an edit of another: one that left, or came again in its place. */
	mayBeEditOfAnother(kind, record, wasEditedInBaseline) {
		const hasTradedPlaces = (serial) =>
			this.announced(serial).some(({ status, record: { edition } }) => edition > 0 && status !== 'escalated');
		const hasSameId = (serial) =>
			this.service.records.get(serial)[idFieldOf(kind)] === record[idFieldOf(kind)];
		const { service } = this;
		// A copy shares the secret of a row that has left, and differs as a renumbered edit does if either was edited.
		const replacesEdited = (serial) =>
			serial !== record.serial &&
			service.hasLeft(serial) &&
			service.records.get(serial).edition + record.edition > 0;
		// A row that came again after its edit leaves a former self, from which an undated copy differs in nothing.
		const leftItsPlace = (serial) => !record.created_at && hasTradedPlaces(serial);
		return (
			service.familyOf(record.serial).some((serial) => replacesEdited(serial) || leftItsPlace(serial)) ||
			this.doublesOf(kind, record.serial).some(
				(serial) =>
					!this.isOtherLeak(record, serial) &&
					(service.hasLeft(serial) ||
						hasTradedPlaces(serial) ||
						hasSameId(serial) ||
						wasEditedInBaseline(serial)),
			)
		);
	}

	/** Another clear password, or another device. */
	private isOtherLeak(record, serial) {
		const [own, other] = [record.serial, serial].map((one) => this.service.editions.get(one));
		const wasSeenInClear =
			other.every(hasClearSecret) || this.announced(serial).some((item) => hasClearSecret(item.record));
		const hasOtherSecret = secretOf(record) !== this.service.secrets.get(serial);
		const devices = [own[0].computer_name, other[0].computer_name];
		return (
			(hasClearSecret(record) && wasSeenInClear && hasOtherSecret) ||
			(devices.every(Boolean) && devices[0] !== devices[1])
		);
	}

	/** The other rows of its account or card with nothing but their contents to tell the two from one that was edited. */
	private doublesOf(kind, serial) {
		const { records, secrets, editions } = this.service;
		const idField = idFieldOf(kind);
		const subjectOf = (row) => row.email ?? secrets.get(row.serial) ?? row.serial;
		const lacksMark = (row) => !row.created_at && !editions.get(row.serial)[0][idField];
		const own = records.get(serial);
		// Times are compared to the second.
		const originOf = (row) => row.created_at?.slice(0, 19) ?? row[idField];
		const isDouble = (other) =>
			originOf(own) === originOf(other) ||
			(!own.created_at && editions.get(serial)[0][idField] === editions.get(other.serial)[0][idField]) ||
			(own.infected_at && own.computer_name === other.computer_name) ||
			[own, other].some(lacksMark) ||
			(own.cookies && isDeepStrictEqual(own.cookies, other.cookies));
		return [...records.values()]
			.filter((other) => other !== own && subjectOf(other) === subjectOf(own) && isDouble(other))
			.map((other) => other.serial);
	}

	private editionsOf(serials) {
		return serials.flatMap((serial) => this.service.editions.get(serial));
	}
}
