import type { INode, INodeProperties } from 'n8n-workflow';
import { IDENTITIES } from './records/identity';
import type { FindingRules } from './records/rules';

/** All that differs between the nodes' versions. Other files ask for a trait, and never for a number. */
export interface Version extends FindingRules {
	/** Whether the trigger offers Statuses, and remembers what `relisted`, `resolved` and `reopened` need. */
	hasStatuses: boolean;
	/** The zone of a date that is typed or picked without an offset. */
	dateZone: 'utc' | 'workflow';
	dropsWww: boolean;
	/** Whether a Sync that the service broke off fails the node, besides saying so in its report. */
	failsSyncOnOutage: boolean;
	/** What a Sync's report calls an entry that it was unsafe to remove. Saved workflows alert on that word. */
	syncCallsKept: 'refused' | 'kept';
	/** What an event with no target, or a weak Fingerprint Secret, gives. */
	onDoubtfulSetup: 'warning' | 'error';
	/** Whether, with groups for output, a device passes Roles and Minimum Priority whole if any of it does. */
	passesWholeDevices: boolean;
	/** What a list gives an action when it ends before all the records that it announced. */
	onCutOffList: 'warning' | 'error';
	/** Whether Return All is refused past its size limit. */
	refusesHugeResults: boolean;
	/** The defaults of the trigger's options. Zero is no limit. */
	requestsPerHour: number;
	floodLimit: number;
}

const VERSION_1: Version = {
	identity: IDENTITIES.rowId,
	ignoresSpelling: false,
	ocsfTime: 'record',
	hasStatuses: false,
	dateZone: 'utc',
	dropsWww: false,
	failsSyncOnOutage: false,
	syncCallsKept: 'refused',
	onDoubtfulSetup: 'warning',
	onCutOffList: 'warning',
	passesWholeDevices: false,
	refusesHugeResults: false,
	requestsPerHour: 0,
	floodLimit: 0,
};

const VERSION_2: Version = {
	...VERSION_1,
	identity: IDENTITIES.content,
	ocsfTime: 'emission',
	hasStatuses: true,
	dateZone: 'workflow',
	dropsWww: true,
	failsSyncOnOutage: true,
	syncCallsKept: 'kept',
	onDoubtfulSetup: 'error',
	onCutOffList: 'error',
	requestsPerHour: 3000,
	floodLimit: 500,
};

export const VERSIONS = {
	1: VERSION_1,
	2: VERSION_2,
	2.1: { ...VERSION_2, ignoresSpelling: true, passesWholeDevices: true, refusesHugeResults: true },
} satisfies Record<number, Version>;

export const VERSION_NUMBERS = Object.keys(VERSIONS).map(Number);

export const versionOf = ({ typeVersion }: Pick<INode, 'typeVersion'>): Version =>
	VERSIONS[typeVersion as keyof typeof VERSIONS];

/** The parameter, shown only in the versions that have a trait. */
export function onlyWhere(hasTrait: (version: Version) => boolean, field: INodeProperties): INodeProperties {
	const numbers = VERSION_NUMBERS.filter((typeVersion) => hasTrait(versionOf({ typeVersion })));
	const { displayOptions } = field;
	return {
		...field,
		displayOptions: { ...displayOptions, show: { ...displayOptions?.show, '@version': numbers } },
	};
}
